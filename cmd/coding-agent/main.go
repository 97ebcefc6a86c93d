// Coding-agent compiles a Markdown spec into checked, tested code and a manifest of what it was unsure of.
package main

import (
	"os"
	"runtime/debug"

	"coding-agent/cmd/internal/cli"
)

func main() {
	// Most runs then end before their first collection.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	os.Exit(cli.Run(os.Args[1:]))
}
