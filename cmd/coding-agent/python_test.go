//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"coding-agent/internal/testenv"
)

// runPython runs a file of unittest cases that drive the binary.
func runPython(t *testing.T, file string, modules ...string) {
	t.Helper()
	t.Parallel()
	testenv.NeedPython(t, modules...)
	cmd := exec.CommandContext(t.Context(), "python3", filepath.Join(repository, file))
	cmd.Dir = t.TempDir()
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "CODING_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "CODING_AGENT_BIN="+binary, "PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH="+filepath.Join(repository, "protocol", "python"))
	succeed(t, cmd)
}

func TestThePythonAdapter(t *testing.T) { runPython(t, "protocol/python/tests/test_adapter.py") }

func TestMCPWithAnotherSDKsClient(t *testing.T) {
	runPython(t, "protocol/mcp/testdata/client.py", "mcp")
}
