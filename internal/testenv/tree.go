package testenv

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

// Tree is a folder's files, by their paths with "/". An empty folder is its path and a final "/".
type Tree map[string]string

// Write adds the files to dir, and returns dir.
func (tree Tree) Write(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range tree {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Expect fails the test unless dir holds exactly the tree.
func (tree Tree) Expect(t testing.TB, dir string) {
	t.Helper()
	if got := ReadTree(t, dir); !maps.Equal(got, tree) {
		t.Errorf("the folder holds\n%q\nwant\n%q", got, tree)
	}
}

// ReadTree returns all that dir holds. A symbolic link's content is its target.
func ReadTree(t testing.TB, dir string) Tree {
	t.Helper()
	tree, folder := Tree{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			if entries, _ := fs.ReadDir(folder, name); len(entries) == 0 && name != "." {
				tree[name+"/"] = ""
			}
		case entry.Type() == fs.ModeSymlink:
			tree[name], err = fs.ReadLink(folder, name)
		default:
			var content []byte
			content, err = fs.ReadFile(folder, name)
			tree[name] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}
