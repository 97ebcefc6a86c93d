package spec

import (
	"fmt"

	"github.com/agnivade/levenshtein"

	"coding-agent/spec/internal/lex"
)

// nearest returns the candidate that word is a likely misspelling of, or "".
func nearest(word string, candidates []string) string {
	word = lex.Fold(word)
	best, bestDistance := "", 2
	if len(word) >= 6 {
		bestDistance = 3
	}
	if len(word) < 3 || len(word) > 40 || !lex.IsASCII(word) {
		return ""
	}
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(word, lex.Fold(candidate)); d < bestDistance && d > 0 && candidate[0]|0x20 == word[0]|0x20 {
			best, bestDistance = candidate, d
		}
	}
	return best
}

func didYouMean(word string, candidates []string) string {
	if near := nearest(word, candidates); near != "" {
		return fmt.Sprintf("did you mean %q? Otherwise ", near)
	}
	return ""
}

func suggestHeader(cells []string) string {
	for _, cell := range cells {
		if hint := didYouMean(lex.Plain(cell), []string{"Field", "Column", "Type", "Name"}); hint != "" {
			return hint
		}
	}
	return ""
}

var commonTypes = []string{"string", "text", "varchar", "integer", "int", "bigint", "float", "decimal", "boolean", "bool",
	"datetime", "timestamp", "date", "uuid", "json", "bytes"}

func isMisspeltType(word string) bool { return len(word) > 4 && nearest(word, commonTypes) != "" }

// checkType warns of a type that is a slip of the fingers from a known one.
func (r *reader) checkType(f *field) {
	if f.knownType {
		return
	}
	if near := nearest(f.typeName, commonTypes); near != "" {
		r.warn(f.Pos, fmt.Sprintf("the type %q of %q is not known", f.typeName, brief(f.Name)), fmt.Sprintf("did you mean %q?", near))
	}
}
