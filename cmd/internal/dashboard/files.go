package dashboard

import (
	"slices"
	"strconv"
	"strings"
)

// fileChange sums up what has been done to one file.
type fileChange struct {
	Name    string `json:"name"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Note stands in where there is no diff to count.
	Note string `json:"note,omitempty"`
	// Row is the last change to it.
	Row int `json:"row"`
}

// noteChanges reads the preview of a call that succeeded.
func (b *Board) noteChanges(r *row, preview string) {
	for _, change := range changesIn(preview) {
		change.Row = r.ID
		b.noteFile(change)
	}
}

func (b *Board) noteFile(change fileChange) {
	change.Name, change.Note = b.line(change.Name), b.line(change.Note)
	switch at := slices.IndexFunc(b.files, func(f fileChange) bool { return f.Name == change.Name }); {
	case at >= 0:
		change.Added += b.files[at].Added
		change.Removed += b.files[at].Removed
		b.files[at] = change
	case len(b.files) < maxFiles:
		b.files = append(b.files, change)
	default:
		b.totals.MoreFiles++
	}
}

// changesIn reads a unified diff, or the generate tool's list. It counts its way through
// each hunk, since a removed "-- comment" looks like the start of another file.
func changesIn(preview string) (changes []fileChange) {
	from, before, after := "", 0, 0
	for line := range strings.SplitSeq(preview, "\n") {
		mark, rest, _ := strings.Cut(line, " ")
		switch inHunk := before > 0 || after > 0; {
		case inHunk && strings.HasPrefix(line, "+"):
			after--
			changes[len(changes)-1].Added++
		case inHunk && strings.HasPrefix(line, "-"):
			before--
			changes[len(changes)-1].Removed++
		case inHunk && mark == "":
			before, after = before-1, after-1
		case mark == "---":
			from = strings.TrimPrefix(rest, "a/")
		case line == "+++ /dev/null":
			changes = append(changes, fileChange{Name: from, Note: "removed"})
		case mark == "+++":
			changes = append(changes, fileChange{Name: strings.TrimPrefix(rest, "b/")})
		case mark == "@@" && changes != nil:
			old, now, _ := strings.Cut(rest, " ")
			before, after = hunkLength(old), hunkLength(now)
		case strings.HasPrefix(line, "may write "):
			changes = append(changes, fileChange{Name: strings.TrimPrefix(line, "may write "), Note: "by generate"})
		}
	}
	return changes
}

// hunkLength reads the 7 in "-3,7". A range with no length has one line.
func hunkLength(text string) int {
	text, _, _ = strings.Cut(text, " ")
	_, length, _ := strings.Cut(text, ",")
	if n, err := strconv.Atoi(length); err == nil {
		return n
	}
	return 1
}
