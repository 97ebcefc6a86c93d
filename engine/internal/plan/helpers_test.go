package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"coding-agent/engine/internal/draft"
	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/sqltext"
	"coding-agent/spec"
)

func build(t *testing.T, markdown string) *plan.Plan {
	t.Helper()
	parsed, err := spec.Parse(spec.Source{Name: "spec.md", Data: []byte(markdown)})
	if err != nil {
		t.Fatal(err)
	}
	return plan.Build(parsed, draft.Options{Profile: "clean"})
}

// meaning shows a function as its SQL, with each parameter's name for its placeholder and * for all columns.
func meaning(f *plan.Function) string {
	if f.Kind == plan.Stub || f.Kind == plan.LoadConfig {
		return strings.TrimSpace(string(f.Kind) + " " + f.Reason)
	}
	statement := sqltext.For(plan.SQLite).Queries(f, sqltext.Style{Placeholder: "?"}).Main
	text := strings.ReplaceAll(strings.Join(statement.Clauses, " "), `"`, "")
	var all []string
	for _, c := range f.Table.Columns {
		all = append(all, c.Name)
	}
	text = strings.Replace(text, "SELECT "+strings.Join(all, ", "), "SELECT *", 1)
	for _, arg := range statement.Args {
		name := map[plan.Source]string{plan.Now: "now", plan.NewUUID: "uuid"}[arg.Value.From]
		if arg.Value.Param != nil {
			name = arg.Value.Param.Name
		}
		if arg.Kind == sqltext.Absent {
			name = "no_" + name
		}
		text = strings.Replace(text, "?", ":"+name, 1)
	}
	result := f.Result.Name
	if f.Result.List {
		result = "[]" + result
	}
	return strings.TrimSuffix(fmt.Sprintf("%s → %s", text, result), " → ")
}

// wantNote fails unless a note of the kind holds the text.
func wantNote(t *testing.T, p *plan.Plan, kind, text string) {
	t.Helper()
	var all []string
	for _, note := range p.Notes {
		if string(note.Kind) == kind && strings.Contains(note.Message, text) && note.Hint != "" && note.Line > 0 {
			return
		}
		all = append(all, string(note.Kind)+": "+note.Message)
	}
	t.Errorf("no %s says %q among\n%s", kind, text, strings.Join(all, "\n"))
}
