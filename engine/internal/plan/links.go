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

// linkTarget returns the table that a column's name points to, as "dock_id" and "home_dock_id" do.
func (p *planner) linkTarget(c *Column) *Table {
	if len(c.terms) < 2 || last(c.terms) != "id" {
		return nil
	}
	role := c.terms[:len(c.terms)-1]
	if len(role) == 1 && role[0] == "parent" && p.tableNamed(role) == nil {
		return c.Table
	}
	for i := range role {
		if t := p.tableNamed(role[i:]); t != nil && (t != c.Table || i > 0 && role[0] == "parent") {
			return t
		}
	}
	return nil
}

// addJoinTables makes the table for each many-to-many relation that has none.
func (p *planner) addJoinTables() {
	for _, t := range slices.Clone(p.Tables) {
		for _, relation := range t.source.Relations {
			other := p.tableNamed(termsOf(relation.Entity))
			if relation.Kind != spec.ManyToMany || other == nil {
				continue
			}
			if join := cmp.Or(p.tableNamed(termsOf(relation.Through)), p.statedJoinTable(t, other)); join != nil {
				join.joins = true
			} else if other == t || len(t.Key) > 1 || len(other.Key) > 1 {
				p.askAboutRelation(t, relation, "it has no join table")
			} else {
				p.addJoinTable(t, other, relation)
			}
		}
	}
}

func (p *planner) statedJoinTable(a, b *Table) *Table {
	for _, t := range p.Tables {
		refersTo := func(target *Table) bool {
			return slices.ContainsFunc(t.Columns, func(c *Column) bool { return p.referredTable(c) == target })
		}
		if t != a && t != b && refersTo(a) && refersTo(b) {
			return t
		}
	}
	return nil
}

func (p *planner) addJoinTable(a, b *Table, relation spec.Relation) {
	e := &spec.Entity{Name: a.Entity + words.Title(b.Entity), Table: cmp.Or(relation.Through, words.Snake(a.Singular()+" "+b.Plural())), Pos: relation.Pos}
	for _, t := range []*Table{a, b} {
		e.Fields = append(e.Fields, spec.Field{
			Name: words.Snake(t.Entity) + "_id", PrimaryKey: true, Pos: relation.Pos,
			References: &spec.Reference{Entity: t.Entity, OnDelete: spec.Cascade},
		})
	}
	join := p.addTable(e)
	p.addSpareNames(join)
	p.chooseKey(join)
	p.Note(protocol.Decision, join.Entity, relation.Pos, fmt.Sprintf("%s and %s are joined through a new table, %s, whose rows go when either side is deleted.", a.Entity, b.Entity, join.Name),
		"Define the join table to choose its name and fields.")
}

func (p *planner) referredTable(c *Column) *Table {
	if stated := c.source.References; stated != nil && stated.Entity != "" {
		return p.tableNamed(termsOf(stated.Entity))
	}
	return p.linkTarget(c)
}

func (p *planner) linkTables() {
	for _, t := range p.Tables {
		for _, c := range t.Columns {
			p.link(c)
		}
	}
	for _, t := range p.Tables {
		for _, relation := range t.source.Relations {
			p.applyRelation(t, relation)
		}
	}
}

// link sets Link, and References too where the spec states the reference.
func (p *planner) link(c *Column) {
	stated, target := c.source.References, p.referredTable(c)
	if stated == nil {
		soleKey := len(c.Table.Key) == 1 && c.IsKey()
		if target != nil && len(target.Key) == 1 && (target != c.Table || !soleKey) && !c.source.Generated {
			c.Link = target.Key[0]
		}
		return
	}
	switch {
	case target == nil && stated.Entity == "":
		p.askAboutLink(c, "it is a foreign key to no named table")
	case target == nil:
		p.askAboutLink(c, fmt.Sprintf("it refers to %s, which the spec does not define", quote(stated.Entity)))
	case stated.Field != "" && target.field(stated.Field) == nil:
		p.askAboutLink(c, fmt.Sprintf("%s has no field %s", target.Entity, quote(stated.Field)))
	case stated.Field == "" && len(target.Key) > 1:
		p.askAboutLink(c, fmt.Sprintf("the key of %s has several fields", target.Entity))
	default:
		if to := cmp.Or(target.field(stated.Field), target.Key[0]); to != c {
			c.Link = to
			c.enforce(stated.OnDelete)
		}
	}
}

func (c *Column) enforce(onDelete spec.Action) {
	if c.References == nil {
		c.References = &protocol.Reference{Table: c.Link.Table.Name, Column: c.Link.Name}
	}
	if onDelete != spec.Restrict && c.References.OnDelete == "" {
		c.References.OnDelete = string(onDelete)
	}
}

func (p *planner) askAboutLink(c *Column, reason string) {
	c.Link, c.References = nil, nil
	p.Note(protocol.Question, about.Reference.Of(c.subject()), c.Pos, fmt.Sprintf("The reference in %s is not enforced: %s.", c.subject(), reason),
		"Define the table, and name its key as in `references docks(id)`.")
}

// applyRelation enforces the link that a relation such as "has many" speaks of.
func (p *planner) applyRelation(t *Table, relation spec.Relation) {
	other := p.tableNamed(termsOf(relation.Entity))
	if other == nil {
		p.askAboutRelation(t, relation, "the spec does not define "+quote(relation.Entity))
		return
	}
	var links []*Column
	switch relation.Kind {
	case spec.BelongsTo:
		links = t.linksTo(other)
	case spec.HasMany:
		links = other.linksTo(t)
	case spec.HasOne:
		if links = other.linksTo(t); len(links) == 0 {
			links, relation.OnDelete = t.linksTo(other), ""
		}
	case spec.ManyToMany:
		join := cmp.Or(p.tableNamed(termsOf(relation.Through)), p.statedJoinTable(t, other))
		if join == nil {
			return
		}
		links = append(join.linksTo(t), join.linksTo(other)...)
	}
	if len(links) == 0 && (relation.Kind != spec.HasMany || p.statedJoinTable(t, other) == nil) {
		p.askAboutRelation(t, relation, "no field holds it")
	}
	for _, c := range links {
		c.enforce(relation.OnDelete)
	}
}

func (t *Table) linksTo(other *Table) []*Column {
	return filter(t.links(), func(c *Column) bool { return c.Link.Table == other })
}

func (p *planner) askAboutRelation(t *Table, relation spec.Relation, reason string) {
	p.Note(protocol.Question, t.Entity+" relation "+relation.Entity, relation.Pos, fmt.Sprintf("The relation of %s to %s is not stored: %s.", t.Entity, quote(relation.Entity), reason),
		"Add a field that refers to the other table, as in `dock_id: references docks(id)`.")
}

// enforceLinks drops the links that the types or keys rule out, and indexes the rest.
func (p *planner) enforceLinks() {
	for _, t := range p.Tables {
		var unenforced []string
		for _, c := range t.links() {
			if p.checkLink(c); c.Link == nil {
				continue
			}
			c.Link.Table.referrers = append(c.Link.Table.referrers, c)
			p.addIndex(t, "", []*Column{c}, false, c.Pos)
			if c.References == nil {
				unenforced = append(unenforced, c.Field+" to "+c.Link.Table.Entity)
			}
		}
		if len(unenforced) > 0 {
			p.Note(protocol.Decision, about.Links.Of(t.Entity), t.Pos, fmt.Sprintf("By their names, fields of %s refer to other tables (%s). They are indexed and can be followed, but no foreign key is enforced.", t.Entity, List(unenforced, "and")),
				"Mark a field `FK`, or write `references docks(id)`, to enforce it.")
		}
		t.joins = t.joins || t.onlyPairs()
	}
}

func (p *planner) checkLink(c *Column) {
	const devices vocabulary = " con prn aux nul com lpt "
	target := c.Link
	if c.is(String, UUID) && target.is(String, UUID, Enum) {
		c.Type, c.Values, c.Labels = target.Type, target.Values, target.Labels
		if c.MinLength, c.MaxLength = target.MinLength, target.MaxLength; c.Default != nil && !c.Allows(*c.Default) {
			c.Default = nil
		}
		c.Required = c.Required && c.Type == String
	}
	switch {
	case c.References == nil && c.Type != target.Type:
		c.Link = nil
	case c.References == nil:
	case c.Type != target.Type || c.Precision != target.Precision || c.Scale != target.Scale:
		p.askAboutLink(c, fmt.Sprintf("it is of type %s, and %s of type %s", c.Type, target.subject(), target.Type))
	case p.Dialect == MySQL && devices.has(trimDigits(strings.ToLower(target.Table.Name))):
		p.askAboutLink(c, "MariaDB cannot refer to a table named like a Windows device")
	case !target.Table.identifiedBy([]*Column{target}):
		p.askAboutLink(c, target.subject()+" is not unique")
	case c.References.OnDelete == string(spec.SetNull) && (c.source.Required || c.IsKey()):
		c.References.OnDelete = ""
		p.dropRule(c, "SET NULL", "it may not be null")
	case c.References.OnDelete == string(spec.SetNull):
		c.Nullable = true
	}
	if c.References != nil && c.References.OnDelete != "" && target.Table.Deleted != nil {
		p.Note(protocol.Limitation, c.subject()+" on delete", c.Pos, fmt.Sprintf("The ON DELETE rule of %s acts only when a row of %s is removed, not when it is marked as deleted.", c.subject(), target.Table.Entity),
			fmt.Sprintf("Add `hard_delete_%s(id)`, or delete the dependent rows in the same transaction.", words.Snake(target.Table.Entity)))
	}
}

// onlyPairs reports whether the table is a join table: two links that are unique together, or little else.
func (t *Table) onlyPairs() bool {
	links := t.links()
	if len(links) != 2 {
		return false
	}
	return t.identifiedBy(links) || sameSet(t.Writable(), links)
}
