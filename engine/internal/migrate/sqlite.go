package migrate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"coding-agent/engine/internal/plan"
)

// writeForSQLite alters a table in place where SQLite can, and rebuilds it otherwise.
func (w *writer) writeForSQLite() {
	var rebuilt, altered []*pair
	for _, p := range w.pairs {
		if w.needsRebuild(p) {
			rebuilt = append(rebuilt, p)
		} else {
			altered = append(altered, p)
		}
	}
	w.dropIndexes()
	for _, p := range w.pairs {
		w.rename(p)
	}
	for _, p := range altered {
		w.extend(p)
	}
	w.create(w.added)
	if len(rebuilt) > 0 {
		w.rebuild(rebuilt)
	}
	checksFrom := len(w.written)
	for _, p := range w.pairs {
		w.checkRows(p)
	}
	checks := len(w.written) > checksFrom
	for _, p := range altered {
		for _, was := range p.droppedColumns() {
			w.alter(p.new, "DROP COLUMN %s", w.Quote(was.Name))
		}
	}
	for _, t := range w.dropped {
		w.add("DROP TABLE %s", w.Quote(t.Name))
	}
	// A savepoint is a transaction whether or not the tool that runs the file has begun one.
	if len(rebuilt) > 0 || checks || len(w.dropped) > 1 {
		w.written = slices.Concat([]string{"SAVEPOINT migration", "PRAGMA defer_foreign_keys = ON"}, w.written, []string{"RELEASE migration"})
	}
}

func (w *writer) needsRebuild(p *pair) bool {
	for _, now := range p.new.Columns {
		was, existed := p.source[now.Name]
		was.Name, was.References = now.Name, w.follow(was.References)
		switch {
		case !existed && (now.Serial || now.DefaultNow || needsFilling(now) || now.References != nil && !startsNull(now)):
			return true
		case !existed:
		case w.ColumnDefinition(p.new, was) != w.ColumnDefinition(p.new, now), w.CheckConstraint(p.new, was) != w.CheckConstraint(p.new, now),
			!reflect.DeepEqual(was.References, now.References):
			return true
		}
	}
	return p.keyChanges() || slices.ContainsFunc(p.droppedColumns(), func(was column) bool {
		return was.References != nil || w.CheckConstraint(p.old, was) != ""
	})
}

// extend adds columns and indexes, and respells the values whose column keeps its SQL type.
func (w *writer) extend(p *pair) {
	for _, now := range p.new.Columns {
		name := w.Quote(now.Name)
		if was, existed := p.source[now.Name]; existed {
			if value := sqliteConversion(name, was, now); value != name {
				w.add("UPDATE %s SET %s = %s", w.Quote(p.new.Name), name, value)
			}
			continue
		}
		definition := strings.TrimSpace(w.ColumnDefinition(p.new, now) + " " + w.CheckConstraint(p.new, now))
		if now.References != nil {
			definition += " " + strings.Replace(w.ForeignKey(p.new, now), " FOREIGN KEY ("+name+")", "", 1)
		}
		w.alter(p.new, "ADD COLUMN %s", definition)
	}
	w.addIndexes(p)
}

// sqliteConversion spells a stored value as the generated code would, since values are matched by their text.
// What it cannot convert it leaves for checkRows to refuse: SQLite's own casts would turn it into 0 or NULL.
func sqliteConversion(value string, was, now column) string {
	fromText := isText(was) || was.Type == plan.Time || was.Type == plan.Date
	switch {
	case now.Type == plan.Decimal && (was.Type != plan.Decimal || was.Scale != now.Scale):
		bare := fmt.Sprintf("(CASE WHEN instr(%[1]s, '.') THEN rtrim(%[1]s, '0') ELSE %[1]s || '.' END)", value)
		if now.Scale == 0 {
			return fmt.Sprintf("rtrim(%s, '.')", bare)
		}
		return fmt.Sprintf("%[1]s || substr('%s', 1 + length(%[1]s) - instr(%[1]s, '.'))", bare, strings.Repeat("0", now.Scale))
	case was.Type == now.Type:
	case now.Type == plan.Time && fromText:
		return fmt.Sprintf("COALESCE(strftime('%%Y-%%m-%%d %%H:%%M:%%f000', %[1]s), %[1]s)", value)
	case now.Type == plan.Date && fromText:
		return fmt.Sprintf("COALESCE(date(%[1]s), %[1]s)", value)
	case now.Type == plan.UUID:
		return "lower(" + value + ")"
	case now.Type == plan.Bytes:
		return "CAST(" + value + " AS BLOB)"
	case was.Type == plan.Bytes:
		return "CAST(" + value + " AS TEXT)"
	}
	return value
}

// checkRows fails the migration on a value that the other databases would refuse, and SQLite stores anyway.
func (w *writer) checkRows(p *pair) {
	linked := false
	for _, now := range p.new.Columns {
		was, existed := p.source[now.Name]
		if test := sqliteMisfit(w.Quote(now.Name), was, now); existed && test != "" {
			w.guard(fmt.Sprintf("%s.%s holds a value that does not fit its new type", p.new.Name, now.Name),
				fmt.Sprintf("SELECT 1 FROM %s WHERE %s IS NOT NULL AND (%s)", w.Quote(p.new.Name), w.Quote(now.Name), test))
		}
		if ref, old := now.References, w.follow(was.References); ref != nil && (existed || !startsNull(now)) {
			linked = linked || old == nil || old.Table != ref.Table || old.Column != ref.Column
		}
	}
	if linked {
		w.guard(p.new.Name+" refers to a row that does not exist", fmt.Sprintf("SELECT 1 FROM pragma_foreign_key_check('%s')", p.new.Name))
	}
}

// sqliteMisfit returns the test for a converted value that is none of the new column's, or "" where there can be none.
func sqliteMisfit(value string, was, now column) string {
	format := ""
	switch {
	case now.Type == plan.String && now.MaxLength > 0 && now.MaxLength < longest(was):
		format = fmt.Sprintf("length(%%[1]s) > %d", now.MaxLength)
	case now.Type == plan.Decimal && (was.Type != plan.Decimal || losesDigits(was, now)):
		whole, fraction := digits(now)
		format = fmt.Sprintf("ltrim(%%[1]s, '-') GLOB '*[^0-9.]*' OR %%[1]s NOT GLOB '*[0-9]*' OR instr(ltrim(%%[1]s, '-0') || '.', '.') > %d OR length(%%[1]s) - instr(%%[1]s || '.', '.') > %d", whole+1, fraction)
	case was.Type == now.Type:
	default:
		format = map[string]string{
			plan.Int: "typeof(%[1]s) <> 'integer'", plan.Float: "typeof(%[1]s) <> 'real'", plan.Bool: "%[1]s NOT IN (0, 1)",
			plan.Time: "%[1]s NOT GLOB '????-??-?? ??:??:??.??????'", plan.Date: "%[1]s NOT GLOB '????-??-??'",
			plan.UUID: "%[1]s NOT GLOB '????????-????-????-????-????????????'", plan.JSON: "NOT json_valid(%[1]s)",
		}[now.Type]
	}
	if format == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// guard fails with the message if the query finds a row. Outside a trigger, only a constraint can raise an error.
func (w *writer) guard(message, query string) {
	w.add(`CREATE TEMP TABLE "migration guard" (found CONSTRAINT %s CHECK (found IS NULL))`, w.Quote(message))
	w.add(`INSERT INTO "migration guard" %s`, query)
	w.add(`DROP TABLE "migration guard"`)
}
