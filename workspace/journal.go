package workspace

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
)

const (
	journalName   = ".coding-agent-tmp"
	journalHeader = "coding-agent journal 1\n"
)

// journal holds, by path, the fingerprints of the files that unfinished commits
// were putting in place. No manifest lists those files, so without it the next
// run would take them for the user's.
type journal map[string][]string

func fingerprint(content []byte) string {
	return strconv.Itoa(len(content)) + "-" + strconv.FormatUint(uint64(crc32.ChecksumIEEE(content)), 16)
}

func (j journal) wrote(name string, content []byte) bool {
	return j[name] != nil && slices.Contains(j[name], fingerprint(content))
}

// readJournal returns nothing for a run that was killed before it changed any file.
func (f *Folder) readJournal() journal {
	content, err := f.ReadFile(journalName)
	if err != nil { // the first release kept it in a folder of that name
		content, _ = f.ReadFile(journalName + "/journal")
	}
	entries, ok := strings.CutPrefix(string(content), journalHeader)
	if !ok {
		return nil
	}
	j := journal{}
	for line := range strings.Lines(entries) {
		line, whole := strings.CutSuffix(line, "\n")
		if mark, name, ok := strings.Cut(line, " "); ok && whole && pathProblem(name) == "" {
			j[name] = append(j[name], mark)
		}
	}
	return j
}

// with returns the journal's text, with the coming writes added.
func (j journal) with(writes []write) []byte {
	text := []byte(journalHeader)
	for name, marks := range j {
		for _, mark := range marks {
			text = fmt.Appendf(text, "%s %s\n", mark, name)
		}
	}
	for _, w := range writes {
		if !w.merged { // the next run must still take those for the user's
			text = fmt.Appendf(text, "%s %s\n", w.now, w.Path)
		}
	}
	return text
}

// Interrupted reports whether the last commit was killed, and so may have moved only some files into place.
func (f *Folder) Interrupted() bool { return f.readJournal() != nil }

// Unfinished reports whether a file with this content was put in place by a commit that was killed.
func (f *Folder) Unfinished(name string, content []byte) bool {
	return f.readJournal().wrote(name, content)
}
