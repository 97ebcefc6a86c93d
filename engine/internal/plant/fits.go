package plant

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"coding-agent/engine/internal/plan"
)

// IsKind returns a Fits that accepts the kinds.
func IsKind(kinds ...plan.Kind) func(*plan.Function) bool {
	return func(f *plan.Function) bool { return slices.Contains(kinds, f.Kind) }
}

// StoredText returns the first text parameter that the function stores, or nil.
func StoredText(f *plan.Function) *plan.Param {
	for _, a := range f.Set {
		if a.Value.From == plan.FromParam && a.Column.Type == plan.String && !a.Value.Param.Type.Nullable {
			return a.Value.Param
		}
	}
	return nil
}

// Secret derives the digits of a planted secret from a name.
func Secret(name string) string {
	digest := sha256.Sum256([]byte(name))
	return hex.EncodeToString(digest[:14])
}
