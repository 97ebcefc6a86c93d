package spec

import (
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
)

var (
	notStored = lex.NewSet("not stored|not persisted|never stored|never persisted|in-memory only|in memory only|non-persistent|" +
		"not a table|not a database|not a separate table|no table of its own|view model|不存储|不储存|不持久化|非持久化|不入库|不落库|" +
		"不建表|不单独建表|不独立建|不单独存储|视图模型|非数据库表|非资料表")
	takeObjects = lex.NewSet("不存储|不储存|不单独存储")
	// selfWords may stand before those, in a clause about the entity itself.
	selfWords    = lex.NewSet("it|is|are|they|this|these|the|a|an|and|but|so|which|that|entity|model|object|type|data|value|kept|held|stored|exists|lives|only|itself|computed|derived")
	selfEndings  = lex.NewSet("实体|对象|物件|模型|数据|资料|它|但|且|并|而")
	viewHeadings = lex.NewSet("views|database views|materialized views|视图")
)

// saysNotStored tells "It is not stored" from "Its password is not stored".
func saysNotStored(text, name string) bool {
	folded, name := lex.Fold(lex.Narrow(lex.Plain(text))), lex.Fold(name)
	_, start, end := notStored.Find(folded)
	if start < 0 {
		return false
	}
	before := folded[strings.LastIndexAny(folded[:start], ".,;:(")+1 : start]
	for _, mark := range []string{"。", " - ", "—", "–"} {
		before = lastOf(strings.Split(before, mark))
	}
	before = strings.TrimSpace(strings.Replace(before, name, "", 1))
	if !lex.HasWide(folded[start:end]) {
		return !slices.ContainsFunc(strings.Fields(before), func(word string) bool { return !selfWords.Get(word) && word != "s" })
	}
	after := lex.Ident(folded[end:])
	_, ending := selfEndings.Suffix(before)
	hasObject := after != "" && takeObjects.Get(folded[start:end]) && !strings.ContainsAny(after[:min(len(after), 3)], "到于在至")
	return !hasObject && (before == "" || ending < len(before) || strings.HasSuffix(folded[:end], "模型"))
}

// noteIfUnstored looks through what is said of an entity before its fields.
func (r *reader) noteIfUnstored(text string) {
	s := r.scope()
	if owner := s.subject; owner != nil && owner.name != "" && len(owner.declarations) == 0 && (s.role == roleEntity || s.role == roleDescription) {
		owner.unstored = owner.unstored || saysNotStored(text, owner.name)
	}
}

func (s *subject) isUnstored() bool {
	title := lex.Fold(s.title)
	return s.unstored || notStored.In(title) || saysNotStored(s.description, s.name) ||
		strings.HasSuffix(title, "(view)") || s.outer != nil && viewHeadings.Get(lex.Fold(s.outer.title))
}
