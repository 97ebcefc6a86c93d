package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"coding-agent/engine/internal/about"
	"coding-agent/internal/words"
	"coding-agent/protocol"
	"coding-agent/spec"
)

// planTables works in passes, because a column can take its type from another table's key.
func (p *planner) planTables() {
	for i := range p.spec.Entities {
		p.addTable(&p.spec.Entities[i])
	}
	for _, t := range p.Tables {
		p.addSpareNames(t)
	}
	for _, t := range p.Tables {
		p.chooseKey(t)
	}
	p.addJoinTables()
	p.linkTables()
	typesInSignatures := p.typesInSignatures()
	for _, t := range p.Tables {
		p.inferTypes(t, typesInSignatures)
	}
	for _, t := range p.Tables {
		for _, c := range t.Columns {
			p.applyRules(c)
		}
		p.findManagedColumns(t)
		p.findSecrets(t)
		p.addStatedIndexes(t)
	}
	p.enforceLinks()
	p.orderTables()
	p.noteRequired()
}

func (p *planner) addTable(e *spec.Entity) *Table {
	t := &Table{Entity: cmp.Or(e.Name, e.Table), Description: e.Description, Pos: e.Pos, source: e}
	if words.Flat(t.Entity) == "" {
		t.Entity = "Record"
	}
	wanted := sqlName(e.Table, "records")
	// SQLite refuses these names, and PostgreSQL would find its own catalogue first.
	if lower := strings.ToLower(wanted); strings.HasPrefix(lower, "sqlite_") || strings.HasPrefix(lower, "pg_") {
		wanted = "t_" + wanted
	}
	if t.Name = p.sqlNames.claim(wanted); t.Name != e.Table {
		p.Note(protocol.Decision, t.Entity+" table", t.Pos, fmt.Sprintf("The table of %s is named %s, since %s is taken or no valid name.", t.Entity, t.Name, quote(e.Table)), "Give the table another name.")
	}
	taken := nameSet{}
	if p.Dialect == Postgres {
		taken = nameSet{"xmin": true, "xmax": true, "cmin": true, "cmax": true, "ctid": true, "tableoid": true}
	}
	var renamed []string
	for i := range e.Fields {
		c := t.newColumn(&e.Fields[i], taken)
		t.Columns = append(t.Columns, c)
		if c.Name != cmp.Or(c.source.Column, c.Field) {
			renamed = append(renamed, fmt.Sprintf("%s is stored as %s", quote(c.Field), c.Name))
		}
	}
	if len(renamed) > 0 {
		p.Note(protocol.Decision, t.Entity+" columns", t.Pos, fmt.Sprintf("In %s, %s.", t.Entity, List(renamed, "and")), "Write each field as a distinct identifier to choose its column's name.")
	}
	terms := termsOf(t.Entity)
	p.entities.add(stem(terms), len(terms), t)
	p.Tables = append(p.Tables, t)
	return t
}

func (t *Table) newColumn(f *spec.Field, taken nameSet) *Column {
	c := &Column{Table: t, Field: f.Name, Description: f.Description, Pos: f.Pos, source: f, terms: termsOf(f.Name)}
	c.Name = taken.claim(sqlName(cmp.Or(f.Column, f.Name), "field"))
	c.Type, c.Nullable = string(f.Type), f.Nullable
	t.columns.add(strings.Join(c.terms, ""), len(c.terms), c)
	return c
}

// addSpareNames lets a table be called by its SQL name, with or without a prefix, and by its aliases.
func (p *planner) addSpareNames(t *Table) {
	const prefixes vocabulary = " t tb tbl sys "
	for _, name := range append([]string{t.Name}, t.source.Aliases...) {
		terms := termsOf(name)
		p.entities.addSpare(stem(terms), len(terms), t)
		if len(terms) > 1 && prefixes.has(terms[0]) {
			p.entities.addSpare(stem(terms[1:]), len(terms), t)
		}
		if len(terms) > 1 && last(terms) == "table" {
			p.entities.addSpare(stem(terms[:len(terms)-1]), len(terms), t)
		}
	}
	for _, c := range t.Columns {
		if c.source.Column != "" {
			terms := termsOf(c.Name)
			t.columns.addSpare(strings.Join(terms, ""), len(terms), c)
		}
	}
}

// tableNamed finds a table by any of its names, singular or plural.
func (p *planner) tableNamed(terms []string) *Table { return p.entities.byKey[stem(terms)] }

// column finds a column by its name in any case style.
func (t *Table) column(terms ...string) *Column { return t.columns.byKey[strings.Join(terms, "")] }

// field prefers the exact spelling, which tells "user_id" from "userID".
func (t *Table) field(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Field == name }); i >= 0 {
		return t.Columns[i]
	}
	return t.column(termsOf(name)...)
}

func (p *planner) chooseKey(t *Table) {
	t.Key = filter(t.Columns, func(c *Column) bool { return c.source.PrimaryKey })
	if len(t.Key) == 0 {
		p.inferKey(t)
	}
	for _, c := range t.Key {
		c.Nullable = false
	}
}

func (p *planner) inferKey(t *Table) {
	const hint = "Mark the key's field or fields as `primary key`."
	key := cmp.Or(t.column("id"), t.column(append(termsOf(t.Entity), "id")...), t.column("uuid"), t.column("unique", "identifier"), t.column("unique", "id"), t.column("identifier"))
	for _, alias := range t.source.Aliases {
		key = cmp.Or(key, t.column(append(termsOf(alias), "id")...))
	}
	refers := func(c *Column) bool { return c.source.References != nil || p.linkTarget(c) != nil }
	switch {
	case key != nil:
		t.Key = []*Column{key}
	case len(t.Columns) == 2 && refers(t.Columns[0]) && refers(t.Columns[1]):
		t.Key = slices.Clone(t.Columns)
	default:
		taken := nameSet{}
		for _, c := range t.Columns {
			taken.claim(c.Name)
		}
		added := &spec.Field{Name: taken.claim("id"), Type: spec.Int, PrimaryKey: true, Generated: true, Pos: t.Pos}
		t.Key = []*Column{t.newColumn(added, nameSet{})}
		t.Columns = slices.Insert(t.Columns, 0, t.Key[0])
		p.Note(protocol.Decision, about.Key.Of(t.Entity), t.Pos, fmt.Sprintf("%s has no key, so it gets %s, numbered by the database.", t.Entity, added.Name), hint)
		return
	}
	p.Note(protocol.Decision, about.Key.Of(t.Entity), t.Pos, fmt.Sprintf("The key of %s is taken to be %s.", t.Entity, List(fieldNames(t.Key), "and")), hint)
}

func (p *planner) addStatedIndexes(t *Table) {
	for _, c := range t.Columns {
		if c.source.Unique {
			p.addIndex(t, "", []*Column{c}, true, c.Pos)
		}
	}
	for _, index := range t.source.Indexes {
		columns := mapSlice(index.Fields, t.field)
		if i := slices.Index(columns, nil); i >= 0 {
			p.Note(protocol.Question, t.Entity+" index "+strings.Join(index.Fields, " "), index.Pos,
				fmt.Sprintf("An index of %s names %s, which is no field, so it is left out.", t.Entity, quote(index.Fields[i])), "Add the field, or correct the index.")
			continue
		}
		p.addIndex(t, index.Name, columns, index.Unique, index.Pos)
	}
}

// addIndex adds nothing where the key or another index serves already.
func (p *planner) addIndex(t *Table, name string, listed []*Column, unique bool, at spec.Pos) {
	var columns []*Column
	for _, c := range listed {
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	serves := func(other Index) bool {
		if unique {
			return other.Unique && sameSet(other.Columns, columns)
		}
		return len(other.Columns) >= len(columns) && slices.Equal(other.Columns[:len(columns)], columns)
	}
	if serves(Index{Columns: t.Key, Unique: true}) || slices.ContainsFunc(t.Indexes, serves) || len(columns) == 0 {
		return
	}
	joined := strings.Join(columnNames(columns), "_")
	if slices.ContainsFunc(columns, func(c *Column) bool { return c.Type == JSON }) {
		p.Note(protocol.Limitation, t.Entity+" index "+joined, at, fmt.Sprintf("The index or unique rule on %s of %s is left out: JSON cannot be indexed.", List(fieldNames(columns), "and"), t.Entity), "Keep the indexed part in a field of its own.")
		return
	}
	suffix := "_idx"
	if unique {
		suffix = "_key"
	}
	t.Indexes = append(t.Indexes, Index{Name: p.sqlNames.claim(sqlName(name, t.Name+"_"+joined+suffix)), Columns: columns, Unique: unique})
}

func (p *planner) noteRequired() {
	for _, t := range p.Tables {
		if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Required && c.Type == String && c.source.MinLength == 0 }); i >= 0 {
			c := t.Columns[i]
			p.Note(protocol.Decision, "required text", c.Pos, fmt.Sprintf("Text that is required or NOT NULL, such as %s, is refused when it is empty.", c.subject()), "Give the field a default of \"\" to allow empty text.")
			return
		}
	}
}
