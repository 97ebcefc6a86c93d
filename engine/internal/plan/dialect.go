package plan

import (
	"fmt"
	"slices"

	"coding-agent/engine/internal/about"
	"coding-agent/engine/internal/clip"
	"coding-agent/protocol"
)

// The SQL dialects.
const (
	SQLite   = "sqlite"
	Postgres = "postgres"
	MySQL    = "mysql"
)

// MySQLKeyLength is the most characters that MySQL is given for indexed text of no stated length.
const MySQLKeyLength = 255

func dialectNamed(term string) string {
	switch term {
	case "sqlite", "sqlite3":
		return SQLite
	case "postgres", "postgresql", "postgre", "pg", "pgsql", "pgx", "supabase":
		return Postgres
	case "mysql", "mariadb", "innodb":
		return MySQL
	}
	return ""
}

// dialectsIn returns the dialects that the text names, and does not rule out, in order.
func dialectsIn(text string) []string {
	var found []string
	terms := termsOf(text)
	for i := 0; i < len(terms); i++ {
		start, dialect := i, dialectNamed(trimDigits(terms[i]))
		// "MySQL" and "SQLite" fall apart at their capitals.
		if dialect == "" && i+1 < len(terms) {
			if dialect = dialectNamed(trimDigits(terms[i] + terms[i+1])); dialect != "" {
				i++
			}
		}
		if dialect != "" && !slices.Contains(found, dialect) && !negations.hasAny(terms[max(0, start-2):start]) {
			found = append(found, dialect)
		}
	}
	return found
}

func trimDigits(term string) string {
	for term != "" && term[len(term)-1] >= '0' && term[len(term)-1] <= '9' {
		term = term[:len(term)-1]
	}
	return term
}

func (p *planner) chooseDialect(option string) {
	const hint = "Name SQLite, PostgreSQL or MySQL under a Storage heading, or pass --dialect."
	storage := p.spec.Storage
	named := dialectsIn(storage.Text)
	switch {
	case option != "":
		p.Dialect = option
	case len(named) > 0:
		p.Dialect = named[0]
		if len(named) > 1 {
			p.Note(protocol.Decision, about.Storage, storage.Pos, fmt.Sprintf("The storage names %s; the SQL is for the first.", List(named, "and")), hint)
		}
	default:
		p.Dialect = SQLite
		if len(p.spec.Entities) == 0 {
			return
		}
		if storage.Text == "" {
			p.Note(protocol.Decision, about.Storage, p.spec.Entities[0].Pos, "The spec names no storage, so the SQL is for SQLite.", hint)
		} else {
			p.Note(protocol.Limitation, about.Storage, storage.Pos, fmt.Sprintf("The storage %s is not supported, so the SQL is for SQLite.", quote(storage.Text)), hint)
		}
	}
}

// reportDialectLimits names the few places where this dialect holds less than the others.
func (p *planner) reportDialectLimits() {
	p.reportWideTables()
	switch p.Dialect {
	case SQLite:
		p.limitColumns("decimal order", p.roughlyOrderedDecimals(),
			"SQLite stores, adds and matches decimals exactly, but compares and sorts %s by the first 15 digits only.",
			"State a precision of at most 15, as in DECIMAL(12,2).")
	case MySQL:
		p.limitColumns("indexed text", p.unboundedKeyText(),
			"MySQL cannot make a key of text of any length, so %s hold at most "+fmt.Sprint(MySQLKeyLength)+" characters.",
			"State a maximum length, as in VARCHAR(120).")
	}
}

func (p *planner) reportWideTables() {
	name, most := "SQLite", 2000
	switch p.Dialect {
	case Postgres:
		name, most = "PostgreSQL", 1600
	case MySQL:
		name, most = "MySQL", 1017
	}
	for _, t := range p.Tables {
		if len(t.Columns) > most {
			p.Note(protocol.Limitation, t.Entity+" columns", t.Pos,
				fmt.Sprintf("%s has %d fields, and %s cannot create a table of more than %d.", t.Entity, len(t.Columns), name, most),
				"Split the entity, or keep some of its fields in one of type json.")
		}
	}
}

func (p *planner) limitColumns(subject string, columns []*Column, format, hint string) {
	if len(columns) > 0 {
		p.Note(protocol.Limitation, subject, columns[0].Pos, fmt.Sprintf(format, someOf(mapSlice(columns, (*Column).subject))), hint)
	}
}

func (p *planner) roughlyOrderedDecimals() []*Column {
	const exactDigits = 15
	var columns []*Column
	seen := map[*Column]bool{}
	add := func(c *Column) {
		if c.Type == Decimal && (c.Precision == 0 || c.Precision > exactDigits) && !seen[c] {
			seen[c], columns = true, append(columns, c)
		}
	}
	for _, f := range p.Functions {
		for _, order := range f.Order {
			add(order.Column)
		}
		for _, test := range f.Tests() {
			if test.Op.Orders() {
				add(test.Column)
			}
		}
	}
	return columns
}

func (p *planner) unboundedKeyText() []*Column {
	var columns []*Column
	for _, t := range p.Tables {
		columns = append(columns, filter(t.Columns, func(c *Column) bool {
			return c.Type == String && c.MaxLength == 0 && t.IsUnique(c)
		})...)
	}
	return columns
}

// Orders reports whether the test depends on the order of values.
func (op Op) Orders() bool { return op >= Less && op <= GreaterOrEqual }

// Matches reports whether the test looks for a piece of text.
func (op Op) Matches() bool { return op >= Contains && op <= EndsWith }

// someOf lists the first few items and counts the rest.
func someOf(items []string) string {
	const most = 8
	return List(clip.Items(items, most, "%d more"), "and")
}
