package trial

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"coding-agent/engine/internal/plan"
)

// made stands for a value that the store makes at run time. It sorts after every sample.
const made = "\uffff"

// model is a database in memory, which says what a call should do without any SQL.
type model struct {
	tables map[*plan.Table][]Row
	f      *plan.Function
	args   []plan.Datum
}

func (m *model) arg(param *plan.Param) plan.Datum { return m.args[slices.Index(m.f.Params, param)] }

func (m *model) value(c *plan.Column, v plan.Value) plan.Datum {
	switch v.From {
	case plan.FromParam:
		return m.arg(v.Param)
	case plan.FromRow:
		return Row(m.arg(v.Param).Items).at(c)
	case plan.Literal:
		return plan.Datum{Text: v.Text}
	case plan.Now, plan.NewUUID:
		return plan.Datum{Text: made}
	}
	return plan.Datum{Null: true}
}

func compare(c *plan.Column, a, b plan.Datum) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return -1
	case b.Null:
		return 1
	case (c.Type == plan.Int || c.Type == plan.Float || c.Type == plan.Decimal) && a.Text != made && b.Text != made:
		return plan.Number(a.Text).Cmp(plan.Number(b.Text))
	}
	return strings.Compare(a.Text, b.Text)
}

func (m *model) all(conditions []plan.Condition, row Row) bool {
	return !slices.ContainsFunc(conditions, func(c plan.Condition) bool { return !m.holds(c, row) })
}

func (m *model) holds(c plan.Condition, row Row) bool {
	switch {
	case c.Unless != nil && m.arg(c.Unless).Null:
		return true
	case c.Op == plan.AllOf:
		return m.all(c.Parts, row)
	case c.Op == plan.AnyOf:
		return slices.ContainsFunc(c.Parts, func(part plan.Condition) bool { return m.holds(part, row) })
	case c.Op == plan.IsNull:
		return row.at(c.Column).Null != c.Not
	case row.at(c.Column).Null:
		return false
	case c.Op == plan.Through:
		return slices.ContainsFunc(m.tables[c.Inner.Table], func(other Row) bool {
			return compare(c.Column, row.at(c.Column), other.at(c.Inner)) == 0 && m.all(c.Parts, other)
		})
	}
	return passes(c, row.at(c.Column), m.value(c.Column, c.Value)) != c.Not
}

func passes(c plan.Condition, cell, operand plan.Datum) bool {
	if c.IgnoreCase {
		cell.Text, operand.Text = strings.ToLower(cell.Text), strings.ToLower(operand.Text)
	}
	switch c.Op {
	case plan.In:
		return slices.ContainsFunc(operand.Items, func(item plan.Datum) bool { return compare(c.Column, cell, item) == 0 })
	case plan.Contains:
		return strings.Contains(cell.Text, operand.Text)
	case plan.StartsWith:
		return strings.HasPrefix(cell.Text, operand.Text)
	case plan.EndsWith:
		return strings.HasSuffix(cell.Text, operand.Text)
	}
	order := compare(c.Column, cell, operand)
	return order == 0 && c.Op != plan.Less && c.Op != plan.Greater ||
		order < 0 && (c.Op == plan.Less || c.Op == plan.LessOrEqual) ||
		order > 0 && (c.Op == plan.Greater || c.Op == plan.GreaterOrEqual)
}

func sortRows(rows []Row, order []plan.Order) {
	slices.SortStableFunc(rows, func(a, b Row) int {
		for _, o := range order {
			if result := compare(o.Column, a.at(o.Column), b.at(o.Column)); result != 0 && o.Descending {
				return -result
			} else if result != 0 {
				return result
			}
		}
		return 0
	})
}

func (m *model) matching() []Row {
	return slices.DeleteFunc(slices.Clone(m.tables[m.f.Table]), func(row Row) bool { return !m.all(m.f.Where, row) })
}

func count(n int) *plan.Datum { return &plan.Datum{Text: strconv.Itoa(n)} }

// read returns what a function that changes nothing should return.
func (m *model) read() (*plan.Datum, plan.Failure) {
	f, rows := m.f, m.matching()
	sortRows(rows, f.Order)
	results := make([]plan.Datum, len(rows))
	for i, row := range rows {
		if results[i] = (plan.Datum{Items: row}); f.Column != nil {
			results[i] = row.at(f.Column)
		}
	}
	switch {
	case f.Kind == plan.Count:
		return count(len(rows)), plan.NoFailure
	case f.Kind == plan.Exists:
		return &plan.Datum{Text: strconv.FormatBool(len(rows) > 0)}, plan.NoFailure
	case f.Kind == plan.ListRows:
		return &plan.Datum{Items: m.page(results)}, plan.NoFailure
	case len(rows) == 0 && f.Kind != plan.Sum:
		return nil, plan.NotFound
	case f.Kind == plan.Get:
		return &results[0], plan.NoFailure
	}
	return m.total(results), plan.NoFailure
}

func (m *model) page(results []plan.Datum) []plan.Datum {
	size := func(param *plan.Param) int {
		if param == nil {
			return 0
		}
		n, _ := strconv.Atoi(m.arg(param).Text) // the suite wrote it
		return n
	}
	limit := max(m.f.Top, size(m.f.Limit))
	results = results[min(len(results), size(m.f.Offset)+max(size(m.f.Page)-1, 0)*limit):]
	if limit > 0 {
		results = results[:min(len(results), limit)]
	}
	return results
}

func (m *model) total(values []plan.Datum) *plan.Datum {
	total := new(big.Rat)
	for _, value := range values {
		total.Add(total, plan.Number(value.Text))
	}
	if m.f.Kind == plan.Average {
		_, places := m.f.Column.Digits()
		total = plan.Number(total.Quo(total, big.NewRat(int64(len(values)), 1)).FloatString(places))
	}
	text, _ := plan.Canonical(m.f.Result, plan.FormatNumber(total, 0))
	return &plan.Datum{Text: text}
}

// write applies a function that changes rows, unless it should fail, and returns its result.
func (m *model) write() (*plan.Datum, plan.Failure) {
	f := m.f
	rows := slices.Clone(m.tables[f.Table])
	var result *plan.Datum
	switch f.Kind {
	case plan.CreateMany:
		items := m.args[0].Items
		for _, item := range items {
			single := model{tables: m.tables, f: f, args: []plan.Datum{item}}
			rows = append(rows, single.newRow(len(rows)))
		}
		result = count(len(items))
	case plan.Create, plan.Upsert:
		rows, result = m.insert(rows)
	default:
		n := len(m.matching())
		if f.ByKey && n == 0 {
			return nil, plan.NotFound
		}
		if rows = m.change(rows); !f.ByKey {
			result = count(n)
		}
	}
	if duplicates(f.Table, rows) || slices.ContainsFunc(rows, m.dangles) {
		return nil, plan.Conflict
	}
	m.tables[f.Table] = rows
	return result, plan.NoFailure
}

func (m *model) newRow(existing int) Row {
	row := make(Row, len(m.f.Table.Columns))
	for i, c := range m.f.Table.Columns {
		switch {
		case c.Serial:
			row[i] = *count(existing + 1)
		case c.Default != nil:
			row[i].Text = *c.Default
		default:
			row[i].Null = true
		}
	}
	return m.assigned(row, true)
}

func (m *model) assigned(row Row, isNew bool) Row {
	row = slices.Clone(row)
	for _, a := range m.f.Set {
		value := m.value(a.Column, a.Value)
		if value.Null {
			value = m.value(a.Column, a.Otherwise)
		}
		if (isNew || !a.OnlyNew) && (!value.Null || a.Otherwise.From != plan.Unchanged) {
			row[slices.Index(m.f.Table.Columns, a.Column)] = value
		}
	}
	return row
}

func (m *model) insert(rows []Row) ([]Row, *plan.Datum) {
	t, row := m.f.Table, m.newRow(len(rows))
	if i := slices.IndexFunc(rows, func(old Row) bool { return m.f.Kind == plan.Upsert && agree(m.f.Conflict, old, row) }); i >= 0 {
		row = m.assigned(rows[i], false)
		rows[i] = row
	} else {
		rows = append(rows, row)
	}
	key := plan.Datum{}
	for _, c := range t.Key {
		if row.at(c).Text == made {
			return rows, nil
		}
		key.Items = append(key.Items, row.at(c))
	}
	if len(t.Key) == 1 {
		key = key.Items[0]
	}
	return rows, &key
}

func (m *model) change(rows []Row) []Row {
	var kept []Row
	for _, row := range rows {
		switch {
		case !m.all(m.f.Where, row):
			kept = append(kept, row)
		case len(m.f.Set) > 0:
			kept = append(kept, m.assigned(row, false))
		}
	}
	return kept
}

// dangles reports whether the row breaks a foreign key.
func (m *model) dangles(row Row) bool {
	return slices.ContainsFunc(m.f.Table.Columns, func(c *plan.Column) bool {
		return c.References != nil && !row.at(c).Null &&
			!slices.ContainsFunc(m.tables[c.Link.Table], func(parent Row) bool { return compare(c, row.at(c), parent.at(c.Link)) == 0 })
	})
}
