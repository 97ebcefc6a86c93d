package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"coding-agent/engine/internal/about"
	"coding-agent/protocol"
)

// notes returns the spec's notes and the engine's, each once and with its id.
func (r *run) notes() []protocol.Note { return r.notesWith(r.draft.Notes) }

func (r *run) notesWith(drafted []protocol.Note) []protocol.Note {
	notes := []protocol.Note{}
	if r.spec.ModuleGenerated && r.Options.Module == "" {
		notes = append(notes, protocol.Note{
			Kind: protocol.Decision, Subject: about.ModuleName,
			Message: fmt.Sprintf("The spec names no module, so it is called %s.", r.spec.Module),
			Hint:    fmt.Sprintf("Add a section \"## Module\" that holds `%s`, or another name.", r.spec.Module),
			File:    r.Sources[0].Name, Line: 1,
		})
	}
	for _, q := range r.spec.Questions {
		notes = append(notes, protocol.Note{Kind: protocol.Question, Subject: q.Subject, Message: q.Message, Hint: q.Hint, File: q.File, Line: q.Line})
	}
	notes = append(notes, drafted...)
	if len(r.Options.ExtraConstraints) > 0 && r.draft != nil && r.byTemplate() {
		notes = append(notes, protocol.Note{
			Kind: protocol.Limitation, Subject: "extra_constraints",
			Message: "Templates cannot follow extra_constraints, so nothing enforces: " + strings.Join(r.Options.ExtraConstraints, "; "),
			Hint:    "Use a model engine, or state them in the spec as rules of fields.",
		})
	}
	seen := make(map[protocol.Note]bool, len(notes))
	notes = slices.DeleteFunc(notes, func(note protocol.Note) bool {
		note.Choices = nil
		repeated := seen[note]
		seen[note] = true
		return repeated
	})
	assignIDs(notes)
	return notes
}

// assignIDs tells apart notes of one kind and subject by their words, not their order:
// settling one must not hand its id, and so its answer, to the next.
func assignIDs(notes []protocol.Note) {
	counts := make(map[string]int, len(notes))
	for i, note := range notes {
		notes[i].ID = string(note.Kind) + "-" + slug(note.Subject)
		counts[notes[i].ID]++
	}
	taken := make(map[string]bool, len(notes))
	for i, note := range notes {
		base := note.ID
		if counts[base] > 1 {
			// Without digits, since a message may cite a line.
			sum := sha256.Sum256([]byte(note.Subject + "\n" + strings.Join(strings.FieldsFunc(note.Message, unicode.IsDigit), "")))
			base += fmt.Sprintf("-%x", sum[:2])
		}
		id := base
		for n := 2; taken[id]; n++ {
			id = fmt.Sprintf("%s-%d", base, n)
		}
		notes[i].ID, taken[id] = id, true
	}
}

// slug makes a subject safe to type in a shell, and to write between brackets in Markdown.
func slug(subject string) string {
	words := strings.FieldsFunc(strings.ToLower(subject), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	})
	const longest = 60
	letters := []rune(strings.Join(words, "-"))
	return cmp.Or(strings.Trim(string(letters[:min(len(letters), longest)]), "-."), "spec")
}

// withoutPaths returns notes as a manifest holds them, the same wherever the spec was read from.
func (r *run) withoutPaths(notes []protocol.Note) []protocol.Note {
	notes = slices.Clone(notes)
	for i, note := range notes {
		if notes[i].File = ""; len(r.Sources) > 1 && note.File != "" {
			notes[i].File = filepath.Base(note.File)
		}
	}
	return notes
}

func openQuestions(notes []protocol.Note) []string {
	open := []string{}
	for _, note := range notes {
		if note.Kind != protocol.Decision {
			open = append(open, note.String())
		}
	}
	return open
}
