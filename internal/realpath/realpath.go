// Package realpath says where a path really leads.
package realpath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Of returns an absolute path without symbolic links. Its last parts need not exist.
func Of(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if parent := filepath.Dir(name); errors.Is(err, fs.ErrNotExist) && parent != name {
		resolved, err = Of(parent)
		return filepath.Join(resolved, filepath.Base(name)), err
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	// The current folder's own name may hold links, and ".." must start from the real one.
	current, err := filepath.Abs(".")
	if err == nil {
		current, err = filepath.EvalSymlinks(current)
	}
	return filepath.Join(current, resolved), err
}

// Within reports whether name is dir or lies under it. Both must be results of Of.
func Within(dir, name string) bool {
	inside, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(inside)
}

// WithinAny is Within for any of several folders.
func WithinAny(dirs []string, name string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, name) })
}

// IsDir reports whether name leads to a folder.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
