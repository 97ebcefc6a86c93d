package spec

import _ "embed"

//go:embed starter.md
var starter string

// Starter returns a small commented spec to begin from. It parses with no warning.
func Starter() []byte { return []byte(starter) }
