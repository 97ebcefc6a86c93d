package spec

import (
	"cmp"
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
)

var relationWords = lex.NewTable(func() map[RelationKind]string {
	return map[RelationKind]string{
		BelongsTo: "belongs to|belong to|many-to-one|many to one|n:1|*:1|多对一|属于",
		HasOne:    "has one|has exactly one|one-to-one|one to one|1:1|一对一",
		HasMany: "has many|have many|has multiple|have multiple|has zero or more|one-to-many|one to many|1:n|1:m|1:*|1:many|" +
			"(1)--(n)|一对多|有多个|包含多个|拥有多个",
		ManyToMany: "many-to-many|many to many|m:n|n:m|n:n|m:m|(n)--(n)|(n)--(m)|(m)--(n)|多对多",
	}
})

var (
	throughWords = lex.NewSet("via|through|通过|透过")
	// limitWords mark a sentence that says more than a relation can hold.
	limitWords = lex.NewSet("must|cannot|only|at most|at least|up to|max|unless|if|when|不能|必须|最多|至少|只能")
)

func isRelationSentence(text string) bool {
	return relationWords.In(plainCardinalities(lex.Fold(lex.Narrow(text))))
}

// plainCardinalities spells "(1) ←→ (N)" as "(1)--(n)", padded to the same size.
func plainCardinalities(folded string) string {
	out := []byte(folded)
	for i := 0; i+3 < len(folded); i++ {
		if folded[i] != '(' || folded[i+2] != ')' || strings.IndexByte("1nm*", folded[i+1]) < 0 {
			continue
		}
		rest := strings.TrimLeft(folded[i+3:], " -─—<>←→↔")
		if gap := len(folded) - len(rest) - i - 3; gap >= 2 && len(rest) > 2 && rest[0] == '(' && rest[2] == ')' {
			copy(out[i:], folded[i:i+3]+"--"+strings.Replace(rest[:3], "*", "n", 1)+strings.Repeat(" ", gap-2))
		}
	}
	return string(out)
}

// applyRelations reads "has many Boats (cascade delete)" and "Dock 1:N Boat". It reports whether that is all the text says.
func (m *model) applyRelations(e *entity, text string, n note) bool {
	text = lex.Shorten(strings.ReplaceAll(text, "`", ""), longestMentionText)
	folded := plainCardinalities(lex.Fold(text))
	kind, start, end := relationWords.Find(folded)
	if start < 0 || negations.In(folded[:start]) {
		return false
	}
	mentions := m.mentions(text)
	take := func(limit int) []mention {
		count := 0
		for count < len(mentions) && mentions[count].start < limit {
			count++
		}
		taken := mentions[:count]
		mentions = mentions[count:]
		return taken
	}
	before := take(start)
	if len(before) >= 2 && before[0].entity != before[1].entity && !strings.HasPrefix(folded[start:], "ha") && !strings.HasPrefix(folded[start:], "bel") { // "Dock → Boat: one-to-many"
		before[0].Relations = append(before[0].Relations, Relation{Kind: kind, Entity: before[1].Name, OnDelete: actionIn(folded), Pos: n.Pos})
		return !limitWords.In(folded)
	}
	from, all := e, true
	if len(before) > 0 {
		from = before[len(before)-1].entity
	}
	if from == nil || len(before) == 0 && text[start] == '(' {
		return false
	}
	for start >= 0 {
		nextKind, next, nextEnd := relationWords.Find(folded[end:])
		stop := len(folded)
		if next >= 0 {
			next, nextEnd = next+end, nextEnd+end
			stop = next
		}
		targets := take(stop)
		if len(targets) == 0 && e != nil && from != e && len(before) == 1 && strings.ContainsAny(text[:start], ":(") { // "Boat: many-to-one"
			from, targets = e, before
		}
		relations := relationsTo(kind, targets, folded[:stop], end, n.Pos)
		from.Relations, all = append(from.Relations, relations...), all && (len(relations) > 0 || kind == ManyToMany)
		kind, start, end = nextKind, next, nextEnd
	}
	return all && !limitWords.In(folded)
}

// relationsTo links the entities that are listed straight after the relation's words, which end at offset from.
func relationsTo(kind RelationKind, targets []mention, folded string, from int, pos Pos) []Relation {
	through, action := "", actionIn(folded[from:])
	if _, _, end := throughWords.Find(folded[from:]); end >= 0 && kind == ManyToMany {
		if i := slices.IndexFunc(targets, func(t mention) bool { return t.start >= from+end }); i >= 0 {
			through, targets = targets[i].Name, targets[:i]
		}
	}
	var relations []Relation
	for _, target := range targets {
		if gap := folded[min(from, target.start):target.start]; len(gap) > 28 || len(relations) > 0 && strings.Trim(strings.ReplaceAll(gap, "and", ""), " ,和") != "" {
			break
		}
		relations, from = append(relations, Relation{Kind: kind, Entity: target.Name, Through: through, OnDelete: action, Pos: pos}), min(target.end, len(folded))
	}
	return relations
}

var actionWords = lex.NewTable(func() map[Action]string {
	return map[Action]string{
		Cascade:  "cascade|cascades|cascading|级联删除",
		SetNull:  "set null|set_null|setnull",
		Restrict: "restrict",
	}
})

func actionIn(folded string) Action {
	action, start, _ := actionWords.Find(folded)
	if start < 0 || negations.In(folded[max(0, start-12):start]) || strings.HasSuffix(folded[:start], "update ") {
		return ""
	}
	return action
}

// relate records a relation whose two ends are named outright, as in a diagram or a table.
func (r *reader) relate(from string, relation Relation) {
	relation.Kind = cmp.Or(relation.Kind, HasMany)
	r.declare(&declaration{naming: named(from), pos: relation.Pos, adds: true, relations: []Relation{relation}}, nil)
}
