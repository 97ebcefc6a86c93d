package golang

import (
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
	{Kind: "unchecked_rows_err", CWE: 252, Fits: plant.IsKind(plan.ListRows)},
	{Kind: "resource_leak", CWE: 772, Fits: plant.IsKind(plan.ListRows, plan.LoadConfig)},
	{Kind: "swallowed_error", CWE: 391, Fits: plant.IsKind(plan.ListRows, plan.Count, plan.LoadConfig)},
	{Kind: panicValidation, CWE: 617, Fits: func(f *plan.Function) bool { return plant.StoredText(f) != nil }},
	{Kind: sqlInjection, CWE: 89, Fits: sqltext.CanInject, Prefers: func(f *plan.Function) bool { return !f.Writes() }},
	{Kind: backgroundContext, CWE: 400, Fits: plant.IsKind(plan.Create, plan.Get, plan.ListRows, plan.Count, plan.Exists, plan.Delete)},
}
