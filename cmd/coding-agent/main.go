// Coding-agent compiles a Markdown spec into checked, tested code and a manifest of what it was unsure of.
package main

import (
	"os"

	"coding-agent/cmd/internal/cli"
	"coding-agent/cmd/internal/heap"
	"coding-agent/internal/sandbox"
)

func main() {
	sandbox.Main()
	heap.DeferFirstCollection()
	os.Exit(cli.Run(os.Args[1:]))
}
