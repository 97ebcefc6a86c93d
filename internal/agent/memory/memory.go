// Package memory finds the standing instructions that people leave for agents.
package memory

import (
	"cmp"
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
// withholds gives the reason, if there is one, why a project's file may not be sent to the model.
func Load(dir, home string, withholds func(path string) error) (files []File, problems []error) {
	add := func(path string, judge func(path, target string) error) {
		text, err := read(path, judge)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			problems = append(problems, fmt.Errorf("%s is left out of the prompt: %w", path, err))
		case text != "" && !slices.ContainsFunc(files, func(f File) bool { return f.Text == text }):
			files = append(files, File{path, text})
		}
	}
	if home != "" {
		add(filepath.Join(home, ".claude", "CLAUDE.md"), func(_, _ string) error { return nil }) // the user's own may lead anywhere
	}
	dir, err := realpath.Of(dir)
	if err != nil {
		return files, append(problems, fmt.Errorf("cannot look for AGENTS.md: %w", err))
	}
	folders := fromRoot(dir)
	for _, folder := range folders {
		root := folders[0]
		if sameFolder(root, home) { // kept in git for its dot files, and no project
			root = folder
		}
		judge := func(path, target string) error {
			if target != path && !mayLeadTo(root, target) {
				return errors.New("it is a link out of the repository or to a private file; put the text in the file itself")
			}
			return cmp.Or(withholds(path), withholds(target))
		}
		add(filepath.Join(folder, "AGENTS.md"), judge)
		add(filepath.Join(folder, "CLAUDE.md"), judge)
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

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func read(path string, judge func(path, target string) error) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if err := judge(path, target); err != nil {
		return "", err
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
