// Package prompt fills in the agent's prompts, which are in templates/prompts/agent.
package prompt

import (
	"runtime"
	"strings"
	"sync"
	"text/template"

	"coding-agent/internal/agent/memory"
	"coding-agent/internal/model"
	"coding-agent/templates"
)

var parsed = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templates.FS, "prompts/agent/*.tmpl"))
})

// Render fills in the named prompt. The templates are built in, so a failure is a mistake in the program, and panics.
func Render(name string, data any) string {
	var text strings.Builder
	if err := parsed().ExecuteTemplate(&text, name+".tmpl", data); err != nil {
		panic(err)
	}
	// A checkout on Windows may have given the embedded files CRLF.
	return strings.TrimSpace(strings.ReplaceAll(text.String(), "\r\n", "\n"))
}

// Setting is what a conversation's system prompt says about its surroundings.
type Setting struct {
	Dir    string
	Memory []memory.File
	// Extra comes last.
	Extra string
}

// System is the system prompt of a conversation with a person. It holds no date, so that it caches.
func System(s Setting) string {
	return Render("system", struct {
		Setting
		OS string
	}{s, runtime.GOOS})
}

const noteOpen, noteClose = "<agent-note>\n", "\n</agent-note>"

// Note is a message from the program, which has to travel in the user's role.
func Note(text string) model.Message { return model.UserText(noteOpen + text + noteClose) }

// IsRequest reports whether a message is the user's own words.
func IsRequest(m model.Message) bool {
	return m.Role == model.User && len(m.Results) == 0 && !strings.HasPrefix(m.Text, noteOpen)
}
