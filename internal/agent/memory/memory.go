// Package memory finds the standing instructions that people leave for agents.
package memory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"coding-agent/internal/realpath"
	"coding-agent/internal/sandbox"
	"coding-agent/internal/textenc"
)

// maxBytes bounds one file, since it is sent with every request.
const maxBytes = 128 << 10

// File is one file of instructions.
type File struct {
	Path, Text string
}

// Load returns ~/.claude/CLAUDE.md, then each AGENTS.md and CLAUDE.md from the
// repository's root down to dir, so that the nearest comes last. Outside a
// repository it looks in dir alone. Each problem is a file that was left out.
func Load(dir, home string) (files []File, problems []error) {
	add := func(path, root string) {
		text, err := read(path, root)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			problems = append(problems, fmt.Errorf("%s is left out of the prompt: %w", path, err))
		case text != "" && !slices.ContainsFunc(files, func(f File) bool { return f.Text == text }):
			files = append(files, File{path, text})
		}
	}
	if home != "" {
		add(filepath.Join(home, ".claude", "CLAUDE.md"), "")
	}
	dir, err := realpath.Of(dir)
	if err != nil {
		return files, append(problems, fmt.Errorf("cannot look for AGENTS.md: %w", err))
	}
	folders := fromRoot(dir)
	for _, folder := range folders {
		add(filepath.Join(folder, "AGENTS.md"), folders[0])
		add(filepath.Join(folder, "CLAUDE.md"), folders[0])
	}
	return files, problems
}

func fromRoot(dir string) []string {
	var folders []string
	for at := dir; ; at = filepath.Dir(at) {
		folders = slices.Insert(folders, 0, at)
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return folders
		}
		if at == filepath.Dir(at) {
			return []string{dir}
		}
	}
}

// read takes an empty root for a file of the user's own, which may lead anywhere.
func read(path, root string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if root != "" && target != path && !mayLeadTo(root, target) {
		return "", errors.New("it is a link out of the repository or to a private file; put the text in the file itself")
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file")
	}
	file, err := os.Open(target) //nolint:gosec // judged above
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxBytes {
		return "", fmt.Errorf("it is larger than %d KiB; shorten it", maxBytes>>10)
	}
	text, err := textenc.Decode(data)
	return strings.TrimSpace(text), err
}

// mayLeadTo keeps a cloned repository from sending the user's secrets to the model through a link.
func mayLeadTo(root, target string) bool {
	if !realpath.Within(root, target) || sandbox.IsSecret(target) {
		return false
	}
	for at := target; at != root && at != filepath.Dir(at); at = filepath.Dir(at) {
		if sandbox.IsCredentialFolder(at) || sandbox.IsProtected(at) {
			return false
		}
	}
	return true
}
