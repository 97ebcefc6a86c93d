package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

var keyTalk = lex.NewSet("primary key|composite key|pk|主键")

// keyLine notes the names in "Primary key: (boat_id, crew_id)", which may be all that is said of a join table.
func (r *reader) keyLine(b *md.Block) {
	s := r.scope()
	if s.subject == nil || s.subject.keyFields != nil || len(s.subject.declarations) > 0 || s.role != roleKey && s.role != roleEntity {
		return
	}
	text := lex.Narrow(lex.Plain(b.Text))
	if folded := lex.Fold(text); s.role != roleKey && !keyTalk.In(folded) || negations.In(folded) || uniqueWords.In(folded) {
		return
	}
	if open := strings.IndexByte(text, '('); open >= 0 {
		text, _, _ = lex.Group(text[open:])
	}
	if names := lex.Split(text, ",+"); len(names) > 1 && allIdentifiers(names) {
		for _, name := range names {
			f := newField(name, r.at(b.Line))
			f.PrimaryKey = true
			s.subject.keyFields = append(s.subject.keyFields, f)
		}
	}
}
