package plan

import (
	"slices"
	"strings"
)

// vocabulary is a set of words, with a space before and after each. The sets are
// small, and a constant costs nothing at start-up.
type vocabulary string

func (v vocabulary) has(term string) bool {
	for rest := string(v); term != ""; {
		i := strings.Index(rest, term)
		if i < 0 {
			break
		}
		if i > 0 && rest[i-1] == ' ' && rest[i+len(term)] == ' ' {
			return true
		}
		rest = rest[i+1:]
	}
	return false
}

func (v vocabulary) hasAny(terms []string) bool { return slices.ContainsFunc(terms, v.has) }

// without returns the terms that are not in the vocabulary.
func (v vocabulary) without(terms []string) []string {
	return filter(terms, func(term string) bool { return !v.has(term) })
}

// The words of prose. A list that is part of several is written once, and a list that one function needs stands in it.

// Words that add nothing.
const (
	determiners vocabulary = " a an the all any each every one single individual specific given new existing of "
	// storeWords say only that the thing is stored.
	storeWords vocabulary = " record records row rows details in from to system database store table "
	// trailing is what may follow the entity.
	trailing = storeWords + ", feature of the a an "
	// grammar says nothing of which rows or values are meant.
	grammar = determiners + storeWords + ", its it their this that these those for into on at by with and or as is are be been s specified " +
		"user users id ids key primary return returns returned returning result value values list "
	// preamble is what may stand before the verb: "the system must allow users to".
	preamble vocabulary = " the a an system app application service api it we i as user users caller callers client clients people " +
		"must shall should will can may be able ability to allow allows let lets enable enables permit support supports provide provides want need would like way , "
	// boundaries end a noun phrase, so that "task" in "task comments" is not taken for the object.
	boundaries vocabulary = " , by with in from to for of on at and or if when unless only that which so using via after before without as into but " +
		"whose where while then must sorted ordered filtered "
)

// Words that deny or restrict.
const (
	negations vocabulary = " not no never without "
	// hedges change what the verb after them means.
	hedges = negations + "cannot prevent prevents nor t "

	exceptions vocabulary = " not never cannot only unless except "
	// conditions restrict the operation that they stand beside.
	conditions = exceptions + "if when while whenever excluding exclude without provided otherwise until "

	refusals vocabulary = " reject rejects validate validates unique "
	// musts ask that an operation refuse something.
	musts = refusals + "refuse refuses validated duplicate duplicates fail fails most least "
	// limiting words make a requirement a rule for other operations.
	limiting = exceptions + refusals + softly + "no prevent prevents enforce enforces ensure limit limited maximum minimum max exceed " +
		"require requires required automatically cascade "
	// absence speaks of a row that is not there, which every function deals with.
	absence vocabulary = " exist exists missing absent none found such "
)

// Words that ask for more than a plain operation.
const (
	effects vocabulary = " send sends sent notify notifies hashed hashing encrypt encrypts encrypted cached emit trim trimmed lowercase lowercased " +
		"normalise normalize normalised normalized also automatically locking optimistic random randomly shuffled rounded masked redacted grouped " +
		"ranked relevance median bcrypt argon salted logged audited delta csv transitions "
	// maybeEffects are nouns too, so they count only after one of beforeVerbs.
	maybeEffects vocabulary = " hash hashes log logs audit cache publish email "
	beforeVerbs  vocabulary = " and then must should "
	arithmetic   vocabulary = " toggle toggles flip increment increments decrement increase increases decrease decreases deduct subtract raise reduce append "
	sorting      vocabulary = " sorted sort ordered newest oldest latest earliest alphabetical alphabetically ascending descending desc asc recent highest lowest cheapest "
	comparing    vocabulary = " than before after above below under between within since ago "
	matching     vocabulary = " fuzzy substring containing contains prefix suffix "
	paging       vocabulary = " paged paginated pagination paging "
	// softly and forGood are the two manners of deletion.
	softly  vocabulary = " soft logical logically "
	forGood vocabulary = " hard permanently permanent physically "
)
