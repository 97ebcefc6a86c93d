package score

import (
	"bytes"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"coding-agent/protocol"
)

// locator says which of a manifest's files a reviewer's path means.
type locator struct {
	dir   string
	files map[string]bool
	known map[string]string
}

func newLocator(manifest *protocol.Manifest, dir string) *locator {
	l := &locator{dir: dir, files: map[string]bool{}, known: map[string]string{}}
	for _, file := range manifest.Files {
		l.files[file.Path] = true
	}
	for _, defect := range manifest.PlantedDefects {
		l.files[defect.File] = true
	}
	return l
}

// file returns "" for a path that is none of them.
func (l *locator) file(reported string) string {
	if _, done := l.known[reported]; !done {
		l.known[reported] = l.find(plainPath(reported))
	}
	return l.known[reported]
}

// find goes by the path's ending, since the review may have run in another folder or on another machine.
func (l *locator) find(name string) string {
	if l.files[name] {
		return name
	}
	for ending, more := name, true; more; _, ending, more = strings.Cut(ending, "/") {
		if l.files[ending] && !l.isNamesake(name, ending) {
			return ending
		}
	}
	return ""
}

// isNamesake reports whether name is here to be read, and is neither our file nor a copy of it.
func (l *locator) isNamesake(name, ours string) bool {
	content, found := readRegular(filepath.Join(l.dir, ours))
	differs := false
	for _, candidate := range []string{name, filepath.Join(l.dir, name)} {
		if other, exists := readRegular(candidate); exists && bytes.Equal(other, content) {
			return false
		} else if exists {
			differs = true
		}
	}
	return found && differs
}

func readRegular(name string) ([]byte, bool) {
	const largest = 64 << 20
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil, false
	}
	content, err := os.ReadFile(name) //nolint:gosec // it is only compared
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), err == nil
}

func isFileURI(name string) bool { return len(name) > 5 && strings.EqualFold(name[:5], "file:") }

// plainPath turns a file URI or a path of any system into a clean path with "/".
func plainPath(name string) string {
	if name = strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"); isFileURI(name) {
		name = strings.TrimPrefix(strings.TrimPrefix(name[len("file:"):], "//localhost"), "//")
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
		if len(name) > 2 && name[0] == '/' && name[2] == ':' {
			name = name[1:]
		}
	}
	return path.Clean(name)
}
