package migrate

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"coding-agent/engine/internal/describe"
	"coding-agent/engine/internal/draft"
	"coding-agent/engine/internal/sqltext"
	"coding-agent/internal/textenc"
	"coding-agent/protocol"
)

// Dir is the folder of the migrations, inside the output folder.
const Dir = "migrations"

const (
	// header opens each of our up files, and is followed by the fingerprint of the schema that it leads to.
	header = "-- coding-agent migration, format 1, to schema "
	// held starts each line that waits for the user. A file with none is settled.
	held = "-- HELD "
	// question follows held, and is a comment once that is gone.
	question = "-- Question on "

	heldNotice = `-- The lines below could lose data or fail on existing rows, so they do not run, and
-- "coding-agent check" fails while any line starts with "-- HELD". Settle them before you apply
-- this file: remove that mark to run a line, or delete the line, or write your own SQL in its place.
`
	downNotice = `-- Undoing this migration could lose data, or depends on how it was settled, so this file fails
-- and changes nothing. To undo it, delete the SELECT, and remove the "-- HELD" marks from what should run.
SELECT * FROM read_this_down_file_before_you_run_it;
`
	downHint = "-- Undoes the migration of the same number.\n"
)

// folder is what Dir holds, and what is to be added to it.
type folder struct {
	// last is the highest number, and width how many digits it is written with.
	last  uint64
	width int
	// leadsTo is the fingerprint in the last of our files, or empty where there is none.
	leadsTo string
	// ours is that file's number.
	ours  uint64
	added []draft.File
}

func readFolder(files []draft.File) *folder {
	f := &folder{width: 6}
	for _, file := range files {
		digits, number, ok := numberOf(file.Path)
		if !ok {
			continue
		}
		if number >= f.last {
			f.last, f.width = number, len(digits)
		}
		if _, rest, found := strings.Cut(textOf(file), header); found && number >= f.ours {
			line, _, _ := strings.Cut(rest, "\n")
			f.ours, f.leadsTo = number, strings.TrimSpace(line)
		}
	}
	return f
}

func numberOf(file string) (digits string, number uint64, ok bool) {
	digits, _, cut := strings.Cut(path.Base(file), "_")
	number, err := strconv.ParseUint(digits, 10, 63)
	return digits, number, cut && err == nil && path.Dir(file) == Dir
}

func textOf(file draft.File) string {
	if text, err := textenc.Decode(file.Content); err == nil {
		return text
	}
	return string(file.Content) // our marks are ASCII, so they can still be found
}

// endsElsewhere reports whether the last migration is known to lead to another schema. One of the user's own could lead anywhere.
func (f *folder) endsElsewhere(s Schema) bool {
	return f.leadsTo != "" && f.ours == f.last && !strings.HasSuffix(f.leadsTo, "-"+s.sqlHash())
}

// FallShort reports whether the last of the files is known to lead to another schema than this one.
func FallShort(existing []draft.File, s Schema) bool { return readFolder(existing).endsElsewhere(s) }

// Started reports whether any of the files is a migration that Next wrote.
func Started(existing []draft.File) bool { return readFolder(existing).leadsTo != "" }

func (f *folder) add(title string, to Schema, up, down steps) {
	f.last++
	name := fmt.Sprintf("%s/%0*d_%s", Dir, f.width, f.last, title)
	upText := header + to.fingerprint() + "\n-- For " + sqltext.For(to.Dialect).Product + ". This file is yours to edit: it is never rewritten.\n" + script(up.live)
	if len(up.risks) > 0 {
		upText += "\n" + heldNotice + hold(up.risks, up.held)
	}
	downText := downHint + script(down.live)
	if len(up.risks)+len(down.risks) > 0 && !down.empty() {
		downText = downNotice + hold(down.risks, append(down.live, down.held...))
	}
	f.added = append(f.added, draft.File{Path: name + ".up.sql", Content: []byte(upText)}, draft.File{Path: name + ".down.sql", Content: []byte(downText)})
}

func script(statements []string) string {
	if len(statements) == 0 {
		return ""
	}
	return "\n" + strings.Join(statements, ";\n") + ";\n"
}

func hold(risks []risk, statements []string) string {
	var text strings.Builder
	for _, r := range risks {
		text.WriteString("\n" + question + describe.Printable(r.subject+": "+r.question))
	}
	text.WriteString(script(statements))
	// A default may hold a line break, and PostgreSQL ends a comment at either kind.
	return strings.NewReplacer("\n", "\n"+held, "\r", "\r"+held).Replace(strings.TrimSuffix(text.String(), "\n")) + "\n"
}

// Unsettled returns a question for each risk that an up file still holds. File and Line are the migration's.
func Unsettled(files []draft.File) []protocol.Note {
	var notes []protocol.Note
	for _, file := range files {
		if _, number, ok := numberOf(file.Path); ok && strings.HasSuffix(file.Path, ".up.sql") {
			notes = append(notes, unsettledIn(file, fmt.Sprintf("migration %d", number))...)
		}
	}
	return notes
}

func unsettledIn(file draft.File, name string) []protocol.Note {
	var notes []protocol.Note
	ask := func(subject, message string, line int) {
		notes = append(notes, protocol.Note{
			Kind: protocol.Question, Subject: subject, Message: "In " + name + ": " + message, File: file.Path, Line: line,
			Hint: fmt.Sprintf(`In %s, remove "-- HELD" from each line that should run and delete the other held lines, before you apply it.`, file.Path),
		})
	}
	first := 0
	for i, line := range strings.Split(textOf(file), "\n") {
		rest, isHeld := strings.CutPrefix(strings.TrimSpace(line), held)
		if isHeld && first == 0 {
			first = i + 1
		}
		if asked, isQuestion := strings.CutPrefix(rest, question); isHeld && isQuestion {
			subject, message, _ := strings.Cut(asked, ": ")
			ask(name+" "+subject, message, i+1)
		}
	}
	if first > 0 && len(notes) == 0 {
		ask(name, "Some of its statements are still held. Should they run?", first)
	}
	return notes
}
