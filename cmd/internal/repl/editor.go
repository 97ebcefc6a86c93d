package repl

import (
	"context"
	"os"
	"path"
	"strings"
	"unicode"

	"github.com/reeflective/readline"
	"golang.org/x/term"

	"coding-agent/internal/agent/permission"
	"coding-agent/internal/agent/prompt"
	"coding-agent/internal/agent/tool"
	"coding-agent/internal/model"
	"coding-agent/internal/termsafe"
)

var errInterrupt = readline.ErrInterrupt

// Interactive reports whether there is a person to ask.
func Interactive() bool {
	return isTerminal(os.Stdin) && isTerminal(os.Stdout) && isTerminal(os.Stderr)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) } //nolint:gosec // a descriptor fits

// editor has a second shell, so that answers stay out of the history.
type editor struct{ requests, answers *readline.Shell }

func newEditor(complete func(before string) (word string, choices []string), history []model.Message) *editor {
	e := &editor{readline.NewShell(), readline.NewShell()}
	_ = e.requests.Config.Set("enable-bracketed-paste", true)
	for name, value := range map[string]bool{"convert-meta": false, "input-meta": true, "output-meta": true} {
		_ = e.requests.Config.Set(name, value)
	}
	earlier := readline.NewInMemoryHistory()
	for _, m := range history {
		if line, _, _ := strings.Cut(m.Text, "\n\nThe file "); prompt.IsRequest(m) {
			_, _ = earlier.Write(termsafe.Text(line))
		}
	}
	e.requests.History.Add("requests", earlier)
	e.requests.Completer = func(line []rune, cursor int) readline.Completions {
		word, choices := complete(string(line[:cursor]))
		completions := readline.CompleteValues(choices...).NoSpace('/')
		completions.PREFIX = word
		return completions
	}
	return e
}

func (e *editor) request(planning bool) (string, error) {
	label := "> "
	if planning {
		label = "plan> "
	}
	e.requests.Prompt.Primary(func() string { return label })
	return e.requests.Readline()
}

// confirm wants Enter after the answer, so that a word typed ahead cannot allow anything.
func (c *Chat) confirm(_ context.Context, call tool.Call, action tool.Action, why permission.Decision) permission.Answer {
	defer c.screen.question(call, action, why)()
	label := "Allow? [y/n] "
	if why.Always != nil {
		label = "Allow? [y/n/a] "
	}
	c.editor.answers.Prompt.Primary(func() string { return label })
	for {
		line, err := c.editor.answers.Readline()
		switch line = strings.ToLower(strings.TrimSpace(line)); {
		case err != nil:
			c.cancel()
			return permission.No
		case line == "y" || line == "yes":
			return permission.Yes
		case line == "n" || line == "no":
			return permission.No
		case why.Always != nil && (line == "a" || line == "always"):
			return permission.Always
		}
	}
}

// complete offers commands at the start of a line, and after @ the paths that may be read.
func (c *Chat) complete(before string) (word string, choices []string) {
	if strings.HasPrefix(before, "/") && !strings.Contains(before, " ") {
		for _, command := range c.commands() {
			choices = append(choices, command.name)
		}
		return before, choices
	}
	at := strings.LastIndexByte(before, '@')
	if at < 0 || strings.ContainsFunc(before[at:], unicode.IsSpace) {
		return "", nil
	}
	dir, _ := path.Split(before[at+1:])
	entries, _ := os.ReadDir("./" + dir)
	for _, entry := range entries {
		name := dir + entry.Name()
		if name != termsafe.Text(name) || strings.ContainsFunc(name, unicode.IsSpace) || c.policy.Read(name).Verdict == permission.Deny {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		choices = append(choices, "@"+name)
	}
	return before[at:], choices
}
