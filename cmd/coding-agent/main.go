// Coding-agent compiles a Markdown spec into checked, tested code and a manifest of what it was unsure of.
package main

import (
	"os"
	"runtime/debug"

	"coding-agent/cmd/internal/cli"
	"coding-agent/internal/sandbox"
)

func main() {
	sandbox.Main()
	// A small spec then ends before its first collection. A higher value costs a large one too much memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	os.Exit(cli.Run(os.Args[1:]))
}
