package check

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os/exec"
	"path"
	"strings"
	"time"

	"coding-agent/engine/internal/draft"
	"coding-agent/engine/internal/pysource"
)

var python = language{ending: ".py", outline: outlinePython, compile: compilePython, uses: pythonUses, build: buildPython, test: testPython}

// outlinePython needs no Python, so that a manifest is the same with and without it. It finds no errors.
func outlinePython(file draft.File) (*Outline, []string) {
	base, source := path.Base(file.Path), string(file.Content)
	outline := &Outline{File: file.Path, Alone: true, Test: strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py")}
	for _, s := range pysource.Split(source) {
		if s.Form == pysource.Import || s.Form == pysource.Docstring {
			continue
		}
		sum := sha256.Sum256(file.Content[s.Start:s.End])
		outline.Declarations = append(outline.Declarations, Declaration{Name: s.Name, Line: s.Line, Hash: hex.EncodeToString(sum[:8]), Function: s.Form == pysource.Function})
	}
	if !outline.Test {
		// Other files reach all that a module declares through its name.
		outline.Names = []Name{{strings.TrimSuffix(base, ".py"), 1}}
	}
	return outline, nil
}

func pythonUses(file draft.File, names map[string]bool, _ string) string {
	for line := range pysource.Lines(string(file.Content)) {
		for _, token := range line.Tokens {
			if first := line.Tokens[0].Text; names[token.Text] && (first == "import" || first == "from") {
				return token.Text
			}
		}
	}
	return ""
}

const (
	noPython  = "python3 is not on PATH"
	oldPython = "python3 is older than 3.10, or does not run"
)

// compileScript compiles each source on its input and runs none. It imports nothing, since that would double its time.
const compileScript = `
import sys
if sys.version_info < (3, 10): sys.exit(1)
read, out = sys.stdin.buffer, sys.stdout.buffer
for size in iter(read.readline, b""):
    name, source = read.readline()[:-1].decode(), read.read(int(size))
    try:
        compile(source, "<draft>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as e:
        place = [name, getattr(e, "lineno", 0) or 1, getattr(e, "offset", 0) or 1, getattr(e, "msg", None) or repr(e)]
        out.write(" ".join("{}:{}:{}: {}".format(*place).split()).encode("utf-8", "replace") + b"\n")
out.write(b"done")
`

func compilePython(files []draft.File) (skipped string, problems []string) {
	program, err := exec.LookPath("python3")
	if err != nil {
		return noPython, nil
	}
	var input bytes.Buffer
	for _, file := range files {
		fmt.Fprintf(&input, "%d\n%s\n%s", len(file.Content), file.Path, file.Content)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-I", "-S", "-c", compileScript) //nolint:gosec // the arguments are constants
	cmd.Stdin, cmd.WaitDelay = &input, time.Second
	output, err := cmd.Output()
	report, finished := strings.CutSuffix(string(output), "done")
	if err != nil || !finished {
		return oldPython, nil
	}
	return "", strings.FieldsFunc(report, func(r rune) bool { return r == '\n' })
}
