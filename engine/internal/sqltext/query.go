package sqltext

import (
	"slices"
	"strconv"
	"strings"

	"coding-agent/engine/internal/plan"
)

// Statement is SQL in clauses, for a renderer to lay out, and what to pass for its placeholders.
type Statement struct {
	Clauses []string
	Args    []Arg
	// Spliced is set for a planted injection. The clauses are then a format
	// string, with "%s" or "%d" for each of these and "%%" for "%".
	Spliced []Arg
}

// ArgKind says what is made of a value before it is passed.
type ArgKind int

// The kinds of argument.
const (
	Plain   ArgKind = iota // the value, as Column stores it
	List                   // a JSON array of such values
	Pattern                // a pattern for Op, in which the text stands for itself
	Absent                 // whether the parameter is null or, if it cannot be, zero
	Limit                  // the parameter, with 0 turned into no limit
	Size                   // the parameter as it is
	Skipped                // the rows before the function's Page
)

// Arg is what is passed for one placeholder. An optional parameter that is not
// given passes null when Stored, and otherwise its type's zero, which is never looked at.
type Arg struct {
	Kind       ArgKind
	Value      plan.Value
	Column     *plan.Column
	Stored     bool
	Op         plan.Op
	IgnoreCase bool
}

// Queries is the SQL of one function.
type Queries struct {
	Main Statement
	// Returning reports that Main yields the new row's key.
	Returning bool
	// Count is for MySQL, whose UPDATE does not count a row that it leaves as it was.
	Count *Statement
	// Update is for a MySQL upsert, whose ON DUPLICATE KEY would act on any unique index.
	Update *Statement
	// Lookup finds the key after an upsert that does not return it.
	Lookup *Statement
}

// Style is how a driver wants its SQL.
type Style struct {
	// Placeholder is "?" or "%s", or "$" for numbered ones.
	Placeholder string
	// Inject splices text parameters into the SQL: a planted defect.
	Inject bool
}

// builder writes one statement. Its methods add arguments as they are called, so they are called in the order of the text.
type builder struct {
	*Dialect
	Statement
	style Style
}

// Queries prints a function that uses the store. For CreateMany, Main stops after VALUES and has one row's arguments.
func (d *Dialect) Queries(f *plan.Function, style Style) Queries {
	build := func(write func(b *builder)) *Statement {
		b := &builder{Dialect: d, style: style}
		b.Clauses, b.Args = make([]string, 0, 4), make([]Arg, 0, len(f.Params))
		write(b)
		return &b.Statement
	}
	var q Queries
	switch f.Kind {
	case plan.Create, plan.CreateMany, plan.Upsert:
		return d.insertQueries(f, build)
	case plan.Update, plan.Delete:
		q.Main = *build(func(b *builder) { b.change(f.Table, f.Set, f.Where) })
		if d.Name == plan.MySQL && f.Kind == plan.Update {
			q.Count = build(func(b *builder) {
				b.selectFrom("COUNT(*)", f.Table, f.Where)
				b.add("FOR UPDATE")
			})
		}
	default:
		q.Main = *build(func(b *builder) { b.read(f) })
	}
	return q
}

func (b *builder) add(clause string) { b.Clauses = append(b.Clauses, clause) }

func (b *builder) name(c *plan.Column) string { return b.Quote(c.Name) }

func (b *builder) placeholder(arg Arg) string {
	b.Args = append(b.Args, arg)
	if b.style.Placeholder == "$" {
		return "$" + strconv.Itoa(len(b.Args))
	}
	return b.style.Placeholder
}

// literal doubles "%" for a statement that is a format string.
func (b *builder) literal(c *plan.Column, value string) string {
	text := b.Literal(c.Column, value)
	if b.style.Placeholder == "%s" {
		text = strings.ReplaceAll(text, "%", "%%")
	}
	if b.style.Inject {
		text = strings.ReplaceAll(text, "%", "%%")
	}
	return text
}

func (b *builder) value(c *plan.Column, v plan.Value, stored bool) string {
	switch {
	case v.From == plan.Null:
		return "NULL"
	case v.From == plan.Literal:
		return b.literal(c, v.Text)
	case v.From == plan.Unchanged:
		return b.name(c)
	case b.style.Inject && splices(c, v):
		b.Spliced = append(b.Spliced, Arg{Value: v, Column: c})
		return "'%s'"
	}
	return b.placeholder(Arg{Value: v, Column: c, Stored: stored})
}

func splices(c *plan.Column, v plan.Value) bool {
	return v.From == plan.FromParam && c.Type == plan.String && !v.Param.Type.Nullable && !v.Param.Type.List
}

// CanInject reports whether the function has a text parameter that Style.Inject would splice.
func CanInject(f *plan.Function) bool {
	if f.Kind == plan.Create {
		return slices.ContainsFunc(f.Set, func(a plan.Assignment) bool { return splices(a.Column, a.Value) })
	}
	return f.Kind != plan.Update && slices.ContainsFunc(f.Tests(), func(c plan.Condition) bool { return splices(c.Column, c.Value) })
}

func (b *builder) stored(a plan.Assignment) string {
	value := b.value(a.Column, a.Value, true)
	if a.Otherwise.From == plan.Null {
		return value
	}
	if b.Name == plan.Postgres { // which would take the type from the literal
		value = "CAST(" + value + " AS " + b.types[a.Column.Type] + ")"
	}
	return "COALESCE(" + value + ", " + b.value(a.Column, a.Otherwise, true) + ")"
}

func (b *builder) change(t *plan.Table, set []plan.Assignment, where []plan.Condition) {
	if len(set) == 0 {
		b.add("DELETE FROM " + b.Quote(t.Name))
	} else {
		b.add("UPDATE " + b.Quote(t.Name))
		b.add("SET " + join(set, ", ", func(a plan.Assignment) string { return b.name(a.Column) + " = " + b.stored(a) }))
	}
	b.where(where)
}

func (b *builder) selectFrom(what string, t *plan.Table, where []plan.Condition) {
	b.add("SELECT " + what)
	b.add("FROM " + b.Quote(t.Name))
	b.where(where)
}

// selected trims the zeros that MySQL pads a decimal of no stated scale with.
func (b *builder) selected(c *plan.Column) string {
	if b.Name == plan.MySQL && c.Type == plan.Decimal && c.Precision == 0 {
		return "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM " + b.name(c) + "))"
	}
	return b.name(c)
}

func (b *builder) read(f *plan.Function) {
	switch {
	case f.Kind == plan.Exists:
		b.selectFrom("EXISTS (SELECT 1", f.Table, f.Where)
		b.Clauses[len(b.Clauses)-1] += ")"
	case f.Kind == plan.Count:
		b.selectFrom("COUNT(*)", f.Table, f.Where)
	case f.Kind == plan.Sum || f.Kind == plan.Average:
		b.aggregate(f)
	case f.Column != nil:
		b.selectFrom(b.selected(f.Column), f.Table, f.Where)
		b.page(f)
	default:
		b.selectFrom(join(f.Table.Columns, ", ", b.selected), f.Table, f.Where)
		b.page(f)
	}
}

// aggregate yields one number, except for a decimal: then it yields rows of a
// subtotal and a count for the code to add up, since SQLite would add floats.
func (b *builder) aggregate(f *plan.Function) {
	name := b.name(f.Column)
	switch {
	case f.Column.Type == plan.Decimal && b.Name == plan.SQLite:
		b.selectFrom(name+", 1", f.Table, f.Where)
	case f.Column.Type == plan.Decimal:
		b.selectFrom("COALESCE(SUM("+name+"), 0), COUNT(*)", f.Table, f.Where)
	case f.Kind == plan.Sum:
		b.selectFrom("COALESCE(SUM("+name+"), 0)", f.Table, f.Where)
	default:
		if b.Name == plan.MySQL { // which would round to four places
			name += " + 0e0"
		}
		b.selectFrom("AVG("+name+")", f.Table, f.Where)
		b.add("HAVING COUNT(*) > 0")
	}
}

func (b *builder) page(f *plan.Function) {
	if len(f.Order) == 0 {
		return
	}
	b.add("ORDER BY " + join(f.Order, ", ", b.order))
	var limit string
	switch {
	case f.Kind == plan.Get:
		limit = "1"
	case f.Top > 0:
		limit = strconv.Itoa(f.Top)
	case f.Limit != nil:
		limit = b.size(Limit, f.Limit)
	case f.Offset != nil:
		limit = "9223372036854775807" // SQLite and MySQL have no OFFSET alone
	default:
		return
	}
	if f.Offset != nil {
		limit += " OFFSET " + b.size(Size, f.Offset)
	} else if f.Page != nil {
		limit += " OFFSET " + b.size(Skipped, f.Page)
	}
	b.add("LIMIT " + limit)
}

func (b *builder) size(kind ArgKind, param *plan.Param) string {
	arg := Arg{Kind: kind, Value: plan.Value{From: plan.FromParam, Param: param}}
	if b.style.Inject {
		b.Spliced = append(b.Spliced, arg)
		return "%d"
	}
	return b.placeholder(arg)
}

func (b *builder) order(o plan.Order) string {
	text, nulls := b.ordered(o.Column.Type, b.name(o.Column)), " NULLS FIRST"
	if o.Descending {
		text, nulls = text+" DESC", " NULLS LAST"
	}
	if b.Name == plan.Postgres && o.Column.Nullable {
		text += nulls
	}
	return text
}

func join[T any](items []T, separator string, spell func(T) string) string {
	var out strings.Builder
	out.Grow(16 * len(items))
	for i, item := range items {
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(spell(item))
	}
	return out.String()
}
