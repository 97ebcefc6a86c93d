package prompt

import (
	"strings"

	"coding-agent/internal/model"
)

const noteOpen, noteClose = "<agent-note>\n", "\n</agent-note>"

// Note is a message from the program, which has to travel in the user's role.
func Note(text string) model.Message { return model.UserText(noteOpen + text + noteClose) }

// NoteText returns what a Note says.
func NoteText(m model.Message) (text string, isNote bool) {
	text, isNote = strings.CutPrefix(m.Text, noteOpen)
	return strings.TrimSuffix(text, noteClose), isNote && m.Role == model.User
}

// IsRequest reports whether a message is the user's own words.
func IsRequest(m model.Message) bool {
	return m.Role == model.User && len(m.Results) == 0 && !strings.HasPrefix(m.Text, noteOpen)
}
