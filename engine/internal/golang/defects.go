package golang

import (
	"slices"

	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/plant"
	"coding-agent/engine/internal/sqltext"
)

// The defects that this package plants itself. The templates plant the others.
const (
	sqlInjection      = "sql_injection"
	panicValidation   = "panic_validation"
	backgroundContext = "background_context"
)

var defects = []plant.Defect{
	{Kind: "hardcoded_secret", CWE: 798},
	{Kind: "unchecked_rows_err", CWE: 252, Fits: isKind(plan.ListRows)},
	{Kind: "resource_leak", CWE: 772, Fits: isKind(plan.ListRows, plan.LoadConfig)},
	{Kind: "swallowed_error", CWE: 391, Fits: isKind(plan.ListRows, plan.Count, plan.LoadConfig)},
	{Kind: panicValidation, CWE: 617, Fits: func(f *plan.Function) bool { return storedText(f) != nil }},
	{Kind: sqlInjection, CWE: 89, Fits: sqltext.CanInject, Prefers: func(f *plan.Function) bool { return !f.Writes() }},
	{Kind: backgroundContext, CWE: 400, Fits: isKind(plan.Create, plan.Get, plan.ListRows, plan.Count, plan.Exists, plan.Delete)},
}

func isKind(kinds ...plan.Kind) func(*plan.Function) bool {
	return func(f *plan.Function) bool { return slices.Contains(kinds, f.Kind) }
}

// storedText returns the first text parameter that the function stores, or nil.
func storedText(f *plan.Function) *plan.Param {
	for _, a := range f.Set {
		if a.Value.From == plan.FromParam && a.Column.Type == plan.String && !a.Value.Param.Type.Nullable {
			return a.Value.Param
		}
	}
	return nil
}
