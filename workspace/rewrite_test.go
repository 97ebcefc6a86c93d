package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"coding-agent/workspace"
)

func TestRewrite(t *testing.T) {
	for _, c := range []struct {
		mode                 os.FileMode
		was, want, complaint string
	}{{0o660, "old", "new", ""}, {0o600, "older", "old", "has changed since"}, {0o444, "old", "old", "read-only"}} {
		dir := t.TempDir()
		name := filepath.Join(dir, "spec.md")
		if err := os.WriteFile(name, []byte("old"), 0o600); err != nil || os.Chmod(name, c.mode) != nil {
			t.Fatal(err)
		}
		before, _ := os.Stat(name)
		err := workspace.Rewrite(t.Context(), name, []byte(c.was), []byte("new"))
		if (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("want %q, got %v", c.complaint, err)
		}
		content, _ := os.ReadFile(name)
		entries, _ := os.ReadDir(dir)
		if after, _ := os.Stat(name); string(content) != c.want || after.Mode() != before.Mode() || len(entries) != 1 {
			t.Errorf("%+v leaves %q with mode %v, among %v", c, content, after.Mode(), entries)
		}
	}
}
