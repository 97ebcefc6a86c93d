package plan

import "slices"

// verb is a family of words that ask for the same thing.
type verb int

const (
	noVerb verb = iota
	verbCreate
	verbUpsert
	verbGet
	verbList
	verbSearch // as verbList, but text is matched in part
	verbCount
	verbExists
	verbAggregate
	verbUpdate
	verbMark
	verbDelete
	verbPurge
	verbRestore
	verbLink
	verbUnlink
)

// verbPhrases is in the order of trying: "create or update" before "create".
var verbPhrases = []struct {
	verb    verb
	phrases []string
}{
	{verbUpsert, []string{"upsert", "create or update", "insert or update", "add or update", "update or create", "save or update"}},
	{verbCreate, []string{"create", "add", "insert", "make", "new", "register", "save", "store"}},
	{verbGet, []string{"get", "fetch", "read", "load", "retrieve", "lookup", "look up", "show", "view", "display"}},
	{verbList, []string{"list", "find", "query", "select", "filter", "browse"}},
	{verbSearch, []string{"search"}},
	{verbCount, []string{"count", "num", "number of"}},
	{verbExists, []string{"exists", "exist", "has"}},
	{verbUpdate, []string{"update", "edit", "modify", "change", "set", "patch"}},
	{verbMark, []string{"mark"}},
	{verbPurge, []string{"purge", "hard delete", "force delete", "permanently delete"}},
	{verbDelete, []string{"delete", "remove", "destroy", "del", "erase"}},
	{verbRestore, []string{"restore", "undelete"}},
	{verbLink, []string{"link", "attach", "assign", "associate"}},
	{verbUnlink, []string{"unlink", "detach", "unassign", "dissociate"}},
}

// cutVerb removes a verb from the start of the terms.
func cutVerb(terms []string) (verb, []string) {
	for _, family := range verbPhrases {
		if rest, ok := cut(terms, family.phrases...); ok {
			return family.verb, rest
		}
	}
	return noVerb, terms
}

func aggregateNamed(term string) string {
	switch term {
	case "sum", "total":
		return "sum"
	case "avg", "average", "mean":
		return "avg"
	case "min", "minimum", "lowest":
		return "min"
	case "max", "maximum", "highest":
		return "max"
	}
	return ""
}

// reading is one way to take a name: a verb, and the terms around it.
type reading struct {
	verb      verb
	aggregate string
	rest      []string
}

// readings returns each way to find a verb in a name, the likeliest first. The
// verb may stand anywhere ("user_create"), and "get" gives way to another ("get_user_count").
func readings(terms []string) []reading {
	var found []reading
	for i := range terms {
		v, after := cutVerb(terms[i:])
		aggregate := aggregateNamed(terms[i])
		if aggregate != "" {
			v, after = verbAggregate, terms[i+1:]
		}
		if v == noVerb {
			continue
		}
		before := terms[:i]
		if slices.Contains(before, "by") && v != verbExists {
			break // the rest are criteria
		}
		if v == verbCount || v == verbExists || v == verbAggregate {
			before, _ = cut(before, "get", "find", "fetch", "check if", "check", "does", "do", "is", "calculate", "compute")
		}
		if len(before) > 0 {
			after = slices.Concat(before, after)
		}
		found = append(found, reading{v, aggregate, after})
	}
	return found
}

func (v verb) reads() bool { return v >= verbGet && v <= verbAggregate }

func (v verb) returnsRows() bool { return v == verbGet || v == verbList || v == verbSearch }

func (v verb) inserts() bool { return v == verbCreate || v == verbUpsert }
