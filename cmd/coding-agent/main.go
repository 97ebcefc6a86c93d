// Coding-agent compiles a Markdown spec into checked, tested code and a manifest of what it was unsure of.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"coding-agent/cmd/internal/cli"
	"coding-agent/internal/sandbox"
)

func main() {
	sandbox.Main()
	if os.Getenv("GOGC") == "" {
		deferFirstCollection()
	}
	os.Exit(cli.Run(os.Args[1:]))
}

// deferFirstCollection lets a spec of a hundred tables end before any collection.
// After the first, a lower rate keeps a larger spec's memory down.
func deferFirstCollection() {
	const atFirst, afterwards = 600, 200
	debug.SetGCPercent(atFirst)
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		// A command that serves many tasks has set a rate of its own.
		if own := debug.SetGCPercent(afterwards); own != atFirst {
			debug.SetGCPercent(own)
		}
	}, struct{}{})
}
