package plan

import (
	"cmp"
	"errors"
	"slices"

	"coding-agent/internal/words"
	"coding-agent/spec"
)

// WholeName is the key, in a requirement's Meanings, of the entity that its function's name leaves out.
const WholeName = "entity"

// unboundError is a reason for a stub that the meaning of one word or parameter could remove.
type unboundError struct {
	error
	word string
}

func unboundIn(reason error) string {
	unbound, _ := errors.AsType[unboundError](reason)
	return unbound.word
}

// noun returns the word that stands where a name's entity would, as "members" does in "list_active_members_by_town".
func (p *planner) noun(terms []string) string {
	const after vocabulary = " by where whose having for of in with order ordered sorted "
	const others vocabulary = " all one many "
	if end := slices.IndexFunc(terms, after.has); end >= 0 {
		terms = terms[:end]
	}
	terms = others.without(terms)
	if len(p.Tables) == 0 {
		return ""
	}
	if len(terms) == 0 || slices.ContainsFunc(p.Tables, func(t *Table) bool { return t.column(last(terms)) != nil }) {
		return WholeName
	}
	return last(terms)
}

// meantTerms returns the terms of a function's name, with each word that was given a meaning replaced by it.
func (p *planner) meantTerms(r *Requirement) []string {
	terms := termsOf(r.Function)
	if len(r.Meanings) == 0 {
		return terms
	}
	_, rest := cutVerb(terms)
	meant := slices.Clone(terms[:len(terms)-len(rest)])
	if p.tableNamed(termsOf(r.Meanings[WholeName])) != nil {
		meant = append(meant, termsOf(r.Meanings[WholeName])...)
	}
	return append(meant, p.replaceWords(r.Requirement, rest)...)
}

// meantParam returns the terms of a parameter's name, or of the name that it stands for.
func (p *planner) meantParam(r *spec.Requirement, name string) []string {
	if len(r.Meanings) == 0 {
		return termsOf(name)
	}
	if meaning := r.Meanings[name]; meaning != "" {
		return termsOf(meaning)
	}
	return p.replaceWords(r, termsOf(name))
}

func (p *planner) replaceWords(r *spec.Requirement, terms []string) (meant []string) {
	for _, term := range terms {
		meaning := termsOf(cmp.Or(r.Meanings[term], r.Meanings[words.Plural(term)]))
		if len(meaning) == 0 || p.tableNamed([]string{term}) != nil {
			meaning = []string{term}
		}
		meant = append(meant, meaning...)
		if p.tableNamed(meaning) != nil && isPlural(term) && !isPlural(last(meant)) {
			meant[len(meant)-1] = words.Plural(last(meant))
		}
	}
	return meant
}
