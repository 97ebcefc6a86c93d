package hooks

import (
	"context"
	"errors"
	"strings"
	"testing"

	"coding-agent/internal/agent/tool"
	"coding-agent/internal/agent/userfile"
)

func TestWhatAPreHookPrints(t *testing.T) {
	for printed, want := range map[string]string{
		"":                                   "",
		"checked, {all} fine":                "",
		`{}`:                                 "",
		`{"decision":"approve"}`:             "",
		`{"path":"a"}`:                       `{"path":"a"}`,
		`{"tool_input":{"n":1}}`:             `{"n":1}`,
		`{"path":`:                           "printed something that starts as JSON and is not",
		`{"continue":false}`:                 "refused it: it gave no reason",
		`{"decision":"block","reason":"no"}`: "refused it: no",
		`{"hookSpecificOutput":{"permissionDecision":"deny"}}`: "refused it: it gave no reason",
		`{"hookSpecificOutput":{"updatedInput":{"n":2}}}`:      `{"n":2}`,
	} {
		input, err := changedInput(printed)
		got := string(input)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %q", printed, got)
		}
	}
}

func TestABadHookCostsOnlyItself(t *testing.T) {
	hooks, problems := Parse(&userfile.File{Name: "f", Text: `
{"PreToolUse": [],
 "stop": "true",
 "pre_tool_use": [{"match": "bash"},
   {"command": "true", "timeout": "soon"},
   {"command": "true", "match": ["bash"]},
   {"command": "true", "matcher": "edit_file|writ"}]}`})
	if len(hooks) != 1 || !hooks[0].Matches("edit_file") || hooks[0].Matches("write_file") || len(problems) != 5 {
		t.Fatalf("got %v, %v", hooks, problems)
	}
	for i, problem := range problems {
		if !strings.HasPrefix(problem.Error(), "f:"+string(rune('2'+i))+": ") {
			t.Errorf("problem %d is %v", i, problem)
		}
	}
}

func TestMatchAsPeopleWriteIt(t *testing.T) {
	for _, match := range []string{"write_file", " bash | write_file ", "Edit|Write", "ｗrite_file", "write.*", "WRITE_FILE"} {
		hooks, _ := Parse(&userfile.File{Text: `{"pre_tool_use": [{"command": "true", "match": "` + match + `"}]}`})
		if !hooks[0].Matches("write_file") || hooks[0].Matches("mcp__a__write_file") || hooks[0].Matches("read_file") {
			t.Errorf("%q matches the wrong tools", match)
		}
	}
}

func TestAChangedScriptBlocksTheCall(t *testing.T) {
	hooks, _ := Parse(&userfile.File{Text: `{"pre_tool_use": [{"command": "true"}]}`})
	changed := errors.New("changed")
	runner := Runner{Verify: func() error { return changed }}
	if _, err := runner.before(context.Background(), hooks[0], tool.Call{Tool: "bash"}); !errors.Is(err, changed) {
		t.Errorf("got %v", err)
	}
}
