package spec

import (
	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

type note struct {
	Statement
	role    role
	subject *subject
	about   *declaration
}

var ruleVerbs = lex.NewSet("must")

func (r *reader) addNote(kind role, text string, line int) {
	r.spec.Constraints = append(r.spec.Constraints, Statement{text, r.at(line)})
}
func (r *reader) noteIfRule(*md.Block)                {}
func (r *reader) ruleItem(b *md.Block)                { r.addNote(roleRules, b.Text, b.Line) }
func (r *reader) sentences(*md.Block)                 {}
func (r *reader) fence(*md.Block)                     {}
func (r *reader) enumList([]md.Block) bool            { return false }
func (r *reader) modelTable(*columns, *md.Block) bool { return false }
func (r *reader) ruleTable(*columns, []md.Row)        {}
func (m *model) inherit()                             {}
func (m *model) applyNotes()                          {}
func isTableConstraint(string) bool                   { return false }
func isRelationSentence(string) bool                  { return false }
