package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Resolve returns the output folder that dir names. With a root, a relative dir
// starts there, and a folder outside it is refused, even by way of a symbolic link.
func Resolve(root, dir string) (string, error) {
	if root != "" && !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	dir = filepath.Clean(dir)
	if slices.ContainsFunc(strings.Split(filepath.ToSlash(dir), "/"), isGit) {
		return "", fmt.Errorf("the output folder %s is inside .git, which belongs to Git; choose another", dir)
	}
	if root == "" {
		return dir, nil
	}
	realRoot, err := realPath(root)
	if err != nil {
		return "", fmt.Errorf("cannot use %s as the workspace root: %w", root, cause(err))
	}
	realDir, err := realPath(dir)
	if err != nil {
		return "", fmt.Errorf("cannot use %s as the output folder: %w", dir, cause(err))
	}
	if inside, err := filepath.Rel(realRoot, realDir); err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("the output folder %s is outside the workspace root %s; choose one inside it", dir, root)
	}
	return dir, nil
}

// realPath returns an absolute path without symbolic links. Its last parts need not exist.
func realPath(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if parent := filepath.Dir(name); errors.Is(err, fs.ErrNotExist) && parent != name {
		resolved, err = realPath(parent)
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
