// Package templates holds the built-in templates. A file of the same path in the
// folder given to --templates replaces one; docs/go.md and docs/python.md say how.
package templates

import "embed"

// FS holds the template files, in a folder for each language.
//
//go:embed prompts go python sql
var FS embed.FS
