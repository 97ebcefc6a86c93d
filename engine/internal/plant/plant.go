// Package plant chooses which functions carry the realistic profile's defects.
package plant

import (
	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/tmpl"
	"coding-agent/protocol"
)

// Defect is a kind of fault, and the functions that can carry it.
type Defect struct {
	Kind string
	CWE  int
	// Fits is nil for a defect that belongs to the module, not to a function.
	Fits func(f *plan.Function) bool
	// Prefers, if set, picks the functions in which the defect is the most lifelike.
	Prefers func(f *plan.Function) bool
}

// Choose gives each defect to one function of each table that can carry it: the
// one with the fewest so far, so the scarcest defects should come first.
func Choose(functions []*plan.Function, defects []Defect) map[*plan.Function]map[string]bool {
	chosen := map[*plan.Function]map[string]bool{}
	for _, defect := range defects {
		carriers := map[*plan.Table]*plan.Function{}
		for _, f := range functions {
			if f.Kind == plan.Stub || defect.Fits == nil || !defect.Fits(f) {
				continue
			}
			if other := carriers[f.Table]; other == nil || defect.load(f, chosen) < defect.load(other, chosen) {
				carriers[f.Table] = f
			}
		}
		for _, f := range carriers {
			if chosen[f] == nil {
				chosen[f] = map[string]bool{}
			}
			chosen[f][defect.Kind] = true
		}
	}
	return chosen
}

func (d Defect) load(f *plan.Function, chosen map[*plan.Function]map[string]bool) int {
	const reluctance = 100
	if d.Prefers != nil && !d.Prefers(f) {
		return reluctance + len(chosen[f])
	}
	return len(chosen[f])
}

// Records turns the marks of one file into the manifest's records.
func Records(file string, marks []tmpl.Marked, defects []Defect) []protocol.Defect {
	records := make([]protocol.Defect, len(marks))
	for i, mark := range marks {
		records[i] = protocol.Defect{Kind: mark.Label, File: file, Line: mark.Line}
		for _, defect := range defects {
			if defect.Kind == mark.Label {
				records[i].CWE = defect.CWE
			}
		}
	}
	return records
}
