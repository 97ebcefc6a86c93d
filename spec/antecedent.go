package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
)

// tableMention is the table that a requirement named last, which "the table" then stands for.
type tableMention struct {
	name    string
	defined bool // the requirement is the one that creates it
	in      *Requirement
}

var (
	tableWords  = lex.NewSet("table|row|it|表")
	defineVerbs = lex.NewSet("provide|provides|define|defines|create|creates|maintain|maintains|创建|新建")
)

// quotedTable finds the last name in "a `boats` table" or "a `boats` SQLite table".
func quotedTable(text string) (name string) {
	for _, span := range lex.CodeSpans(text) {
		after := strings.TrimLeft(text[span.End:], " ")
		if kind := lex.Word(after); kind != "" && lex.IsUpper(kind[0]) {
			after = strings.TrimLeft(after[len(kind):], " ")
		}
		if lex.IsWord(span.Code) && (lex.Word(after) == "table" || strings.HasPrefix(after, "表")) {
			name = span.Code
		}
	}
	return name
}

// definesTable is true of "SHALL create a `boats` table", but not of "SHALL create a row in the `boats` table".
func definesTable(text string) bool {
	name := quotedTable(text)
	if name == "" {
		return false
	}
	before := lex.Fold(text[:max(strings.LastIndex(text, "`"+name+"`"), 0)])
	_, start, end := defineVerbs.Find(before)
	return start >= 0 && !negations.In(before) && !aboutAColumn.In(before[end:])
}

// mentionedTable also finds the name in "boats 表", which needs no backticks to stand out.
func mentionedTable(text string) string {
	if name := quotedTable(text); name != "" || !lex.HasWide(text) {
		return name
	}
	if name := tableNamedIn(text); name != strings.ToUpper(name) && !databaseNames.Get(lex.Fold(name)) {
		return name
	}
	return ""
}

func (r *reader) rememberTable(text string) {
	if name, q := mentionedTable(text), r.scope().requirement; name != "" && q != nil {
		r.tableNamed = tableMention{name, definesTable(text) || r.tableNamed.defined && r.tableInHand(name) != "", q}
	}
}

// tableInHand returns the table last named in this requirement, if owner is empty or another spelling of it.
func (r *reader) tableInHand(owner string) string {
	if t := r.tableNamed; t.in != nil && t.in == r.scope().requirement && (owner == "" || entityKey(owner) == entityKey(t.name) || t.defined && entityKey(owner) == entityKey(lastWord(t.name))) {
		return t.name
	}
	return ""
}
