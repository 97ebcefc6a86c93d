package plan

import (
	"fmt"
	"slices"
)

// conditions are the words with which prose restricts an operation.
const conditions vocabulary = " only unless if when except excluding exclude without provided otherwise never cannot not until "

// compareWithProse marks a derived function as partial where its requirement's
// words ask for something that its signature does not. It can miss; it is one more net, not a proof.
func (p *planner) compareWithProse(r *Requirement, f *Function) {
	const hint = "Say it in the signature (by_<field>, order_by_<field>), state it on a field, or move it to a requirement of its own."
	texts := []string{r.Text}
	for _, detail := range r.Details {
		texts = append(texts, detail.Text)
	}
	for _, text := range texts {
		if text == "" {
			continue
		}
		if word := p.unmetWord(sentence(text), f); word != "" {
			p.fallShort(r, fmt.Sprintf("%s is derived from its signature alone, and %s asks for more (%s)", f.Name, quote(text), word), hint)
		}
	}
}

// unmetWord returns a word of the prose that the function does nothing about, or "".
func (p *planner) unmetWord(terms []string, f *Function) string {
	const (
		effects vocabulary = " send sends sent notify notifies hashed hashing encrypt encrypts encrypted cached emit trim trimmed lowercase lowercased normalise normalize normalised normalized also then automatically "
		// These are nouns too, so they count only where a verb would stand.
		maybeEffects vocabulary = " hash hashes log logs audit cache publish email "
		beforeVerbs  vocabulary = " and must should "
		sorting      vocabulary = " sorted sort ordered newest oldest latest earliest alphabetical alphabetically ascending descending desc asc recent highest lowest cheapest "
		paging       vocabulary = " paged paginated pagination "
		musts        vocabulary = " reject rejects refuse refuses validate validates validated unique duplicate duplicates fail fails most least "
	)
	own := termsOf(f.Name)
	for i, term := range terms {
		unmet := false
		switch {
		case slices.ContainsFunc(own, func(word string) bool { return stem([]string{word}) == stem([]string{term}) }), p.namesData(f, term) && !f.statesMore(terms, i):
		case f.statesMore(terms, i), effects.has(term), maybeEffects.has(term) && i > 0 && beforeVerbs.has(terms[i-1]):
			unmet = true
		case sorting.has(term):
			unmet = f.Kind == ListRows && !f.sorts() && !mentions(terms[i:], "sorted by id", "ordered by id", "sorted by key", "ordered by key")
		case paging.has(term):
			unmet = f.Limit == nil
		case term == "soft" || term == "logical" || term == "logically":
			unmet = f.Kind == Delete && len(f.Set) == 0
		case term == "insensitive" || term == "insensitively":
			unmet = !slices.ContainsFunc(f.Tests(), func(c Condition) bool { return c.IgnoreCase })
		case conditions.has(term) || musts.has(term):
			unmet = !f.explains(terms, i)
		case term == "and" && f.Writes() && i+1 < len(terms):
			v, _ := cutVerb(terms[i+1:])
			unmet = v != noVerb && !v.reads() && !v.suits(f.Kind) && !p.namesData(f, terms[i+1]) || terms[i+1] == "its" || terms[i+1] == "their" || terms[i+1] == "all"
			unmet = unmet && !(f.Kind == Delete && f.Table.cascades() && v == noVerb)
		}
		if unmet {
			return quote(term)
		}
	}
	return ""
}

// namesData reports whether the word is part of the name of an entity or of one of the function's fields.
func (p *planner) namesData(f *Function, term string) bool {
	return p.tableNamed([]string{term}) != nil || f.Table != nil && slices.ContainsFunc(f.Table.Columns, func(c *Column) bool { return slices.Contains(c.terms, term) })
}

// statesMore reports whether the word is an adjective, such as "active", that the function does not test or set.
func (f *Function) statesMore(terms []string, i int) bool {
	if f.Table == nil || terms[i] == "deleted" || len(terms[i]) == 1 || i+1 == len(terms) {
		return false
	}
	state, ok := f.Table.state(terms[i : i+1])
	if !ok || terms[i] == "new" && f.Inserts() || i == 0 && verbOfWord(terms[i]) != noVerb {
		return false
	}
	if f.Inserts() && state.Column.Default != nil && *state.Column.Default == state.Value.Text {
		return false
	}
	return f.Assigned(state.Column) == nil && !slices.ContainsFunc(f.Tests(), func(c Condition) bool { return c.Column == state.Column })
}

// sorts reports whether the order is more than the key's.
func (f *Function) sorts() bool {
	return slices.ContainsFunc(f.Order, func(o Order) bool { return o.Descending || !o.Column.IsKey() })
}

func (t *Table) cascades() bool {
	return t.Deleted == nil && slices.ContainsFunc(t.referrers, func(c *Column) bool { return c.References != nil && c.References.OnDelete == "cascade" })
}

// explains reports whether the restricting word at i only describes what the function does anyway.
func (f *Function) explains(terms []string, i int) bool {
	const absence vocabulary = " exist exists missing absent none found such "
	if f.Table == nil {
		return absence.hasAny(terms)
	}
	tests := filter(f.Tests(), func(c Condition) bool { return c.Column != f.Table.Deleted })
	tested := func(is func(c Condition) bool) bool { return slices.ContainsFunc(tests, is) }
	clause := terms[i:]
	clause = clause[:slices.Index(clause, pause)]
	named := filter(f.Table.Columns, func(c *Column) bool { return c.mentionedIn(clause) })
	allTested := len(named) > 0 && !slices.ContainsFunc(named, func(c *Column) bool { return !tested(func(test Condition) bool { return test.Column == c }) })
	switch term := terms[i]; {
	case term == "unique" || term == "duplicate" || term == "duplicates":
		return len(f.Table.UniqueSets()) > 1 || f.ByKey
	case term == "most" || term == "least":
		return f.Limit != nil || f.Top > 0 || f.sorts() || tested(func(c Condition) bool { return c.Op.Orders() })
	case absence.hasAny(clause) && len(named) == 0, term == "if" && (f.Kind == Exists || f.Kind == Upsert):
		return true
	case slices.Contains(clause, "deleted") && f.Table.Deleted != nil:
		return true
	case term == "if" || term == "when":
		return allTested && !f.ByKey || tested(func(c Condition) bool { return c.Unless != nil }) && mentions(clause, "given", "provided", "set", "supplied")
	case term == "only" && f.Kind == Update && !slices.Contains(clause, "if") && !slices.Contains(clause, "when"):
		return len(named) > 0 && !slices.ContainsFunc(named, func(c *Column) bool { return f.Assigned(c) == nil })
	case term == "only":
		return allTested && !f.ByKey
	case term == "not" || term == "without" || term == "except" || term == "excluding" || term == "never":
		return tested(func(c Condition) bool { return c.Not || c.Op == IsNull || c.Value.Text == "false" })
	case term == "until":
		return tested(func(c Condition) bool { return c.Op.Orders() })
	}
	return false
}
