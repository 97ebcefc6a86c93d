package plan

import (
	"slices"

	"coding-agent/internal/words"
)

// hop leads from a row to the rows of another table in which inner equals its outer.
type hop struct{ outer, inner *Column }

// target is a column of a table, or of a table related to it.
type target struct {
	path   []hop
	column *Column
	// plural reports that it was named in the plural, as in "ids".
	plural bool
	// byRelation reports that only the relation was named, as in "author" for "author_id".
	byRelation bool
}

func (t target) same(other target) bool {
	return t.column == other.column && slices.Equal(t.path, other.path)
}

// toMany reports whether the path can lead to several rows.
func (t target) toMany() bool {
	return slices.ContainsFunc(t.path, func(h hop) bool { return h.inner.Link == h.outer })
}

// reach turns a test of the target's column into a test of the first table's row.
func (t target) reach(test Condition) Condition {
	for _, h := range slices.Backward(t.path) {
		unless := test.Unless
		test.Unless = nil
		test = Condition{Op: Through, Column: h.outer, Inner: h.inner, Parts: h.inner.Table.skipDeleted([]Condition{test}), Unless: unless}
	}
	return test
}

// resolve finds what all of the terms together name, seen from a table.
func (p *planner) resolve(t *Table, terms []string) (target, bool) {
	if len(terms) == 0 {
		return target{}, false
	}
	if found, ok := p.resolveExactly(t, terms); ok || !isPlural(last(terms)) {
		return found, ok
	}
	found, ok := p.resolveExactly(t, append(slices.Clone(terms[:len(terms)-1]), words.Singular(last(terms))))
	found.plural = true
	return found, ok
}

func (p *planner) resolveExactly(t *Table, terms []string) (target, bool) {
	if c := p.ownColumn(t, terms); c != nil {
		return target{column: c}, true
	}
	for split := len(terms); split > 0; split-- {
		path := p.pathTo(t, terms[:split])
		if path == nil {
			continue
		}
		end := path[len(path)-1]
		c := end.inner
		if split < len(terms) {
			c = p.ownColumn(end.inner.Table, terms[split:])
		} else if end.outer.Link != end.inner {
			c = p.ownColumn(end.inner.Table, []string{"id"})
		}
		switch {
		case c == nil:
		case c == end.inner && end.outer.Link == c:
			return target{path: path[:len(path)-1], column: end.outer, byRelation: split == len(terms), plural: isPlural(last(terms))}, true
		default:
			return target{path: path, column: c, byRelation: split == len(terms)}, true
		}
	}
	return target{}, false
}

// ownColumn finds a column by its name, with or without its entity's name before it.
func (p *planner) ownColumn(t *Table, terms []string) *Column {
	if c := t.column(terms...); c != nil {
		return c
	}
	if rest, ok := cut(terms, "id", "pk", "key", "primary key"); ok && len(rest) == 0 && len(t.Key) == 1 {
		return t.Key[0]
	}
	for _, suffix := range []string{"at", "on", "date", "time"} {
		if c := t.column(append(slices.Clip(terms), suffix)...); c != nil && c.is(Time, Date) {
			return c
		}
	}
	if c := t.column(append([]string{"is"}, terms...)...); c != nil {
		return c
	}
	for split := 1; split < len(terms) && split <= p.entities.longest; split++ {
		if p.tableNamed(terms[:split]) == t {
			return p.ownColumn(t, terms[split:])
		}
	}
	if c := t.column(append(termsOf(t.Entity), terms...)...); c != nil {
		return c
	}
	return nil
}

// pathTo finds the one way from a table to the related table that the terms name.
func (p *planner) pathTo(t *Table, terms []string) []hop {
	if c := t.column(append(slices.Clip(terms), "id")...); c != nil && c.Link != nil {
		return []hop{{c, c.Link}}
	}
	other := p.tableNamed(terms)
	if other == nil || other == t {
		return nil
	}
	if links := t.linksTo(other); len(links) > 0 {
		return only(mapSlice(links, func(c *Column) []hop { return []hop{{c, c.Link}} }))
	}
	var paths [][]hop
	for _, near := range t.referrers {
		if near.Table == other {
			paths = append(paths, []hop{{near.Link, near}})
		}
		for _, far := range near.Table.linksTo(other) {
			if near.Table.joins {
				paths = append(paths, []hop{{near.Link, near}, {far, far.Link}})
			}
		}
	}
	return only(paths)
}

// only returns the item if there is exactly one.
func only[T any](items []T) (item T) {
	if len(items) == 1 {
		item = items[0]
	}
	return item
}

// mention is a run of terms that names a table.
type mention struct {
	table      *Table
	start, end int
}

// entityMentions returns every mention of a table, the longest first.
func (p *planner) entityMentions(terms []string) []mention {
	var found []mention
	for size := min(p.entities.longest, len(terms)); size > 0; size-- {
		for start := 0; start+size <= len(terms); start++ {
			if t := p.tableNamed(terms[start : start+size]); t != nil {
				found = append(found, mention{t, start, start + size})
			}
		}
	}
	return found
}

// state reads an adjective as a test: "active" and "unread" for a flag, "published" for an enum's value.
func (t *Table) state(terms []string) (Condition, bool) {
	if len(terms) == 1 && terms[0] == "deleted" && t.Deleted != nil {
		return t.deletionTest(true), true
	}
	var found []Condition
	for _, c := range t.Columns {
		if value, ok := c.valueNamed(terms); ok && len(c.Values) > 0 {
			found = append(found, Condition{Op: Equal, Column: c, Value: value})
		}
	}
	if c := t.flag(terms); c != nil {
		found = append(found, Condition{Op: Equal, Column: c, Value: literal("true")})
	}
	if c := t.flag(unnegated(terms)); c != nil && len(found) == 0 {
		found = append(found, Condition{Op: Equal, Column: c, Value: literal("false")})
	}
	return only(found), len(found) == 1
}

func (t *Table) flag(terms []string) *Column {
	for _, c := range []*Column{t.column(terms...), t.column(append([]string{"is"}, terms...)...)} {
		if c != nil && c.Type == Bool && len(terms) > 0 {
			return c
		}
	}
	return nil
}

func unnegated(terms []string) []string {
	if rest, ok := cut(terms, "not", "non"); ok {
		return rest
	}
	// "in" negates few words: "invalid" and "inactive", but not "invaluable" or "inflammable".
	const negatedByIn vocabulary = " inactive invalid incomplete invisible ineligible "
	if word := only(terms); len(word) > 2 && (word[:2] == "un" || negatedByIn.has(word)) {
		return []string{word[2:]}
	}
	return nil
}

// valueNamed finds the enum value that the terms spell.
func (c *Column) valueNamed(terms []string) (Value, bool) {
	var found []Value
	for i, label := range c.Labels {
		if slices.Equal(termsOf(label), terms) {
			found = append(found, literal(c.Values[i]))
		}
	}
	return only(found), len(found) == 1
}
