package plan

import (
	"slices"
	"strings"

	"coding-agent/spec"
)

// mapEndpoint reads "/boats", "/boats/{id}", "/docks/{id}/boats" and "/boat/list".
func (p *planner) mapEndpoint(r *Requirement) mapping {
	segments := strings.FieldsFunc(r.Endpoint.Path, func(r rune) bool { return r == '/' })
	isParam := func(segment string) bool { return strings.HasPrefix(segment, "{") }
	const prefixes vocabulary = " api rest v "
	for len(segments) > 0 && prefixes.has(trimDigits(strings.ToLower(segments[0]))) {
		segments = segments[1:]
	}
	if len(segments) == 0 || isParam(segments[0]) || p.tableNamed(termsOf(segments[0])) == nil {
		return mapping{}
	}
	t, rest := p.tableNamed(termsOf(segments[0])), segments[1:]
	namesKey := func(segment string) bool {
		c := p.ownColumn(t, termsOf(segment))
		return isParam(segment) && c != nil && sameSet(t.Key, []*Column{c})
	}
	var f func() *Function
	method := r.Endpoint.Method
	kind := routeKind(method, rest, namesKey)
	if kind != "" {
		f = func() *Function { return p.standard(t, kind) }
	} else if len(rest) == 2 && method == "GET" && namesKey(rest[0]) && !isParam(rest[1]) && p.tableNamed(termsOf(rest[1])) != nil {
		kind, f = ListRows, func() *Function { return p.children(p.tableNamed(termsOf(rest[1])), termsOf(segments[0])) }
	}
	about := sentence(r.Text)
	if v, _ := cutVerb(about); f == nil || v != noVerb && !v.suits(kind) {
		return mapping{}
	}
	return mapping{[]*Function{f()}, r.Endpoint.Query != "" || method == "PATCH" || p.saysMoreThanItsRoute(about, r.Endpoint)}
}

func routeKind(method string, rest []string, namesKey func(string) bool) Kind {
	byKey := len(rest) > 0 && namesKey(last(rest))
	if byKey {
		rest = rest[:len(rest)-1]
	}
	if len(rest) == 0 {
		if byKey {
			return map[string]Kind{"GET": Get, "PUT": Update, "PATCH": Update, "DELETE": Delete}[method]
		}
		return map[string]Kind{"GET": ListRows, "POST": Create}[method]
	}
	// A verb in the path outweighs the method: some APIs POST everything.
	if v, more := cutVerb(termsOf(rest[0])); len(rest) == 1 && len(more) == 0 && !strings.HasPrefix(rest[0], "{") && rest[0] != "new" && rest[0] != "edit" {
		kind := map[verb]Kind{verbCreate: Create, verbGet: Get, verbList: ListRows, verbCount: Count, verbUpdate: Update, verbDelete: Delete}[v]
		if method == "POST" || method == "GET" && v.reads() || kind == routeKind(method, []string{"{}"}, func(string) bool { return true }) {
			return kind
		}
	}
	return ""
}

func (v verb) suits(kind Kind) bool {
	switch kind {
	case Create, CreateMany:
		return v == verbCreate
	case Upsert:
		return v.inserts() || v == verbUpdate
	case Update:
		return v == verbUpdate || v == verbMark || v == verbRestore
	case Delete:
		return v == verbDelete || v == verbPurge
	}
	return v.reads()
}

// saysMoreThanItsRoute reports whether an endpoint's description has a word beyond verb, entities and key.
func (p *planner) saysMoreThanItsRoute(about []string, endpoint *spec.Endpoint) bool {
	const plain vocabulary = " by id its for list return returns "
	_, about = cutVerb(about)
	inPath := mapSlice(p.entityMentions(termsOf(endpoint.Path)), func(m mention) *Table { return m.table })
	accounted := make([]bool, len(about))
	for _, m := range p.entityMentions(about) {
		for i := m.start; i < m.end && slices.Contains(inPath, m.table); i++ {
			accounted[i] = true
		}
	}
	for i, term := range about {
		if !accounted[i] && !plain.has(term) && !determiners.has(term) && !trailing.has(term) {
			return true
		}
	}
	return false
}
