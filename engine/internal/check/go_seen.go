package check

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
	"sync"
	"sync/atomic"
)

// seenFunctions holds the text of Go functions that have parsed. Half of a small draft is the same
// helpers as in the last, and parsing is a fifth of a worker's time, so their bodies are not parsed again.
var seenFunctions functionSet

// draftsParsed counts the calls of Parse that have ended.
var draftsParsed atomic.Int64

type functionSet struct {
	mu    sync.RWMutex
	texts map[string]bool
	size  int
}

// span is the extent of a function, from "func" to just past its brace.
type span struct{ start, end int }

// hollow returns source with the bodies of the functions in the set blanked out, so that every position
// stays as it was. What looked like a function may lie in a string: the result counts only if confirmed.
func (s *functionSet) hollow(source []byte) (hollowed []byte, spans []span) {
	const opening, closing = "\nfunc ", "\n}"
	s.mu.RLock()
	defer s.mu.RUnlock()
	for at := 0; len(s.texts) > 0; {
		_, rest, found := bytes.Cut(source[at:], []byte(opening))
		length := bytes.Index(rest, []byte(closing))
		if !found || length < 0 {
			break
		}
		start := len(source) - len(rest) - len("func ")
		at = len(source) - len(rest) + length + len(closing)
		if !s.texts[string(source[start:at])] {
			continue
		}
		if hollowed == nil {
			hollowed = bytes.Clone(source)
		}
		for i := start + bytes.IndexByte(source[start:], '\n'); i < at-1; i++ {
			if hollowed[i] != '\n' {
				hollowed[i] = ' '
			}
		}
		spans = append(spans, span{start, at})
	}
	return hollowed, spans
}

// confirmed reports whether each span is a whole function of the tree.
func confirmed(tree *ast.File, spans []span) bool {
	functions := functionSpans(tree)
	return !slices.ContainsFunc(spans, func(s span) bool { return !slices.Contains(functions, s) })
}

func functionSpans(tree *ast.File) []span {
	offset := func(pos token.Pos) int { return int(pos - tree.FileStart) }
	spans := make([]span, 0, len(tree.Decls))
	for _, decl := range tree.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			spans = append(spans, span{offset(function.Pos()), offset(function.End())})
		}
	}
	return spans
}

// add takes the functions of a file that has no errors. When the set is full it starts anew.
func (s *functionSet) add(source []byte, tree *ast.File) {
	const mostBytes = 1 << 20
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil || s.size > mostBytes {
		s.texts, s.size = map[string]bool{}, 0
	}
	for _, function := range functionSpans(tree) {
		if text := source[function.start:function.end]; !s.texts[string(text)] {
			s.texts[string(text)] = true
			s.size += len(text)
		}
	}
}
