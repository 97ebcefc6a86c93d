package plan

import (
	"slices"
	"strings"
)

// addsClause reports whether the word at i starts a part of the sentence that the function does
// nothing about. It goes by the sentence's shape, since no list holds every verb of every trade.
func (d *doubter) addsClause(i int) bool {
	return i > 0 && (d.addsVerb(i) || d.addsParticiple(i) || d.addsEntity(i) || d.narrowsUntested(i) || d.narrowsAllRows(i))
}

// describesItself reports whether a further verb, by the start of its forms, only tells what any such function does.
func (d *doubter) describesItself(i int) bool {
	f, term := d.f, d.terms[i]
	isFormOf := func(stems ...string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(term, stem) })
	}
	v, _ := cutVerb(d.terms[i:])
	switch {
	case v.reads(), v != noVerb && v.suits(f.Kind), verbOfWord(term) != noVerb && verbOfWord(term).suits(f.Kind):
		return true
	case isFormOf("return", "giv", "hand", "report", "tell", "say", "yield", "obtain", "receiv", "leav", "using", "taking", "provid", "specify", "pass", "includ", "count"):
		return true
	case isFormOf("keep", "preserv"):
		return f.Kind == Delete && len(f.Set) > 0 || f.Kind != Delete && mentions(d.terms[i:], "rest", "other", "others", "unchanged", "its id", "its key")
	case isFormOf("persist", "stor", "sav", "writ"):
		return f.Writes()
	case isFormOf("assign", "generat", "default", "stamp", "refresh", "touch", "record", "sett"):
		return d.storeMakesValue(d.terms[i:])
	case isFormOf("replac", "overwrit", "chang", "insert"):
		return f.Kind == Upsert || f.Kind == Update
	case isFormOf("skip"):
		return f.Offset != nil || f.Table.Deleted != nil && slices.Contains(d.terms[i:], "deleted")
	}
	// These are held against the function's tests and order elsewhere.
	return !f.Inserts() && isFormOf("start", "begin", "end", "contain", "match", "ignor", "filter", "sort", "order", "pag", "ascend", "descend", "limit", "search", "look", "show", "exclud", "cascad")
}

// storeMakesValue reports whether the terms speak of a value that the function does store.
func (d *doubter) storeMakesValue(terms []string) bool {
	const times vocabulary = " time timestamp timestamps date when "
	f := d.f
	return f.Writes() && slices.ContainsFunc(f.Table.Columns, func(c *Column) bool {
		stamped := c.Auto == OnChange || f.Inserts() && c.Auto == OnCreate || f.Kind == Delete && c == f.Table.Deleted
		made := stamped || f.Inserts() && (c.Serial || c.Auto == RandomID || c.Default != nil)
		given := f.Assigned(c) != nil && !strings.HasPrefix(terms[0], "generat")
		return (made || given) && c.mentionedIn(terms) || stamped && times.hasAny(terms)
	})
}

// addsVerb finds the "refund" of "cancel an order and refund the buyer".
func (d *doubter) addsVerb(i int) bool {
	const (
		joints  vocabulary = " and but "
		objects vocabulary = " a an the its their it them all any every "
		others  vocabulary = " optionally maybe possibly perhaps whether how if when then only not no thus so has have whose which "
	)
	term, next := d.terms[i], d.at(i+1)
	if !joints.has(d.at(i-1)) || isHan(term) || grammar.has(term) && term != "record" || others.has(term) || comparing.has(term) || slices.Contains(d.own, term) {
		return false
	}
	unused := slices.ContainsFunc(d.f.Table.Columns, func(c *Column) bool { return only(c.terms) == next && !d.uses(c) })
	foreign := !d.namesData(term) && d.f.Writes() && (unused || d.namesForeignField(next))
	return (objects.has(next) || foreign || arithmetic.has(term)) && !d.describesItself(i)
}

func (d *doubter) namesForeignField(term string) bool {
	return d.f.Table.column(term) == nil && !slices.Contains(d.own, term) &&
		slices.ContainsFunc(d.Tables, func(t *Table) bool { return t.column(term) != nil })
}

// addsParticiple finds "…, reducing the stock" and "… after checking the password".
func (d *doubter) addsParticiple(i int) bool {
	const (
		leads vocabulary = " , after before while "
		nouns vocabulary = " nothing anything everything something string during existing missing pending remaining according depending "
	)
	term := d.terms[i]
	return strings.HasSuffix(term, "ing") && leads.has(d.at(i-1)) && d.at(i+1) != pause && d.at(i+1) != "and" && d.at(i+1) != "or" && !nouns.has(term) &&
		!d.namesData(term) && !slices.Contains(d.own, term) && !d.describesItself(i)
}

// addsEntity finds "an order with its lines", where the function never reaches the lines.
func (d *doubter) addsEntity(i int) bool {
	const (
		links   vocabulary = " with including include includes plus "
		fillers vocabulary = " its their all no any the of related associated "
	)
	if !links.has(d.terms[i]) {
		return false
	}
	rest := d.terms[i+1:]
	for len(rest) > 0 && fillers.has(rest[0]) {
		rest = rest[1:]
	}
	t, size := d.relativeAt(rest)
	if t == nil || d.reaches(t) || size < len(rest) && d.f.Table.column(rest[:size+1]...) != nil || d.f.Table.column(rest[:size]...) != nil {
		return false
	}
	cascades := slices.ContainsFunc(t.linksTo(d.f.Table), func(c *Column) bool { return c.References != nil && c.References.OnDelete == "cascade" })
	return d.f.Kind != Delete || len(d.f.Set) > 0 || !cascades || d.at(i+1) == "no"
}

// relativeAt returns the other table that the terms start with, and the length of its name. A child may go without its parent's name.
func (d *doubter) relativeAt(terms []string) (*Table, int) {
	for size := min(len(terms), d.entities.longest); size > 0; size-- {
		for _, name := range [][]string{terms[:size], append(termsOf(d.f.Table.Entity), terms[:size]...)} {
			if t := d.tableNamed(name); t != nil && t != d.f.Table {
				return t, size
			}
		}
	}
	return nil, 0
}

// reaches reports whether the function tests a row of the table, or stores or tests a reference to one.
func (d *doubter) reaches(t *Table) bool {
	return slices.ContainsFunc(d.f.Table.linksTo(t), d.uses) ||
		d.tested(func(c Condition) bool { return c.Column.Table == t || c.Column.Link != nil && c.Column.Link.Table == t })
}

// narrowsUntested finds "out of stock", "per status" and "who ordered", where the function tests no such thing.
func (d *doubter) narrowsUntested(i int) bool {
	const (
		relatives  vocabulary = " that which who whose where "
		qualifiers vocabulary = " per each in on low high no zero "
		present    vocabulary = " exist exists stored saved registered there have has "
	)
	f, term := d.f, d.terms[i]
	if f.Inserts() || f.ByKey {
		return false
	}
	if relatives.has(term) {
		return len(d.tests) == 0 && !f.sorts() && d.tableNamed([]string{d.at(i - 1)}) == f.Table && !present.hasAny(d.terms[i:]) && !slices.Contains(d.terms[i:], "deleted")
	}
	if !qualifiers.has(d.at(i-1)) && (i < 2 || !d.starts(i-2, "out of")) || slices.Contains(d.own, term) || term == "total" || term == "order" || term == "page" || term == "pages" {
		return false
	}
	c := f.Table.column(term)
	if c == nil && (d.at(i-1) == "per" || d.at(i-1) == "each") {
		c = f.Table.column(term, "id")
	}
	return c != nil && !c.IsKey() && !d.uses(c)
}

// narrowsAllRows finds a word beside the entity, as in "products available" and "best-selling
// products", where the function reads every row in key order: nothing that it does can explain one.
func (d *doubter) narrowsAllRows(i int) bool {
	const (
		whole vocabulary = " many several multiple some through over up out back down off whole stored saved known registered total overall altogether " +
			"there we you exist exists do does has have so then now currently per page pages batches batch chunks order offset limit keyset cursor sum average using starting without including "
		places vocabulary = " by from in "
	)
	f, term := d.f, d.terms[i]
	if f.Writes() || len(d.tests) > 0 || f.sorts() || grammar.has(term) && term != "user" || whole.has(term) || paging.has(term) || sorting.has(term) || slices.Contains(d.own, term) {
		return false
	}
	if t := d.tableNamed([]string{term}); t != nil {
		// "A customer's orders" and "the orders of a customer" are not all the orders.
		owns := d.at(i+1) == "s" || d.at(i+1) == "of" && d.endsEntity(i+2) || slices.Contains(d.terms[:i], "of") && d.at(i+1) == pause
		return owns && t != f.Table && len(f.Table.linksTo(t)) > 0
	}
	if v, _ := cutVerb(d.terms[i:]); v != noVerb || verbOfWord(term) != noVerb || term == "user" || d.namesData(term) || comparing.has(term) || conditions.has(term) || term[0] <= '9' {
		return false
	}
	verbBefore := slices.ContainsFunc(d.terms[:i], func(term string) bool { v, _ := cutVerb([]string{term}); return v != noVerb })
	return !isHan(term) && (d.endsEntity(i-1) && isPlural(d.at(i-1)) || places.has(d.at(i-1)) && d.endsEntity(i-2)) && i > 1 && term != "that" && term != "which" ||
		verbBefore && d.tableNamed([]string{d.at(i + 1)}) == f.Table
}

// endsEntity reports whether the name of the function's entity ends at i.
func (d *doubter) endsEntity(i int) bool {
	return slices.ContainsFunc(d.entityMentions(d.terms), func(m mention) bool { return m.table == d.f.Table && m.end == i+1 })
}
