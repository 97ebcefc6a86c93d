// Package plan decides what a spec means, with no programming language in it:
// its tables, and for each requirement an operation or the reason there is none.
// The renderers only print what is decided here.
package plan

import (
	"cmp"
	"slices"
	"strings"

	"coding-agent/engine/internal/about"
	"coding-agent/engine/internal/clip"
	"coding-agent/engine/internal/draft"
	"coding-agent/protocol"
	"coding-agent/spec"
)

// Plan is the meaning of one spec.
type Plan struct {
	Title, Module string
	Dialect       string
	// CRUD reports that each table was given the standard functions.
	CRUD bool
	// Tables is ordered so that each follows those it refers to, cycles aside.
	Tables    []*Table
	Functions []*Function
	// Requirements has one entry for each of the spec's, in order.
	Requirements []*Requirement
	Notes        []protocol.Note
}

// Requirement is a requirement of the spec, and what became of it.
type Requirement struct {
	*spec.Requirement
	Status protocol.Status
	// Functions meet the requirement. There are several for "create and delete a book".
	Functions []*Function
	// Calls are its examples, to be run in order on an empty database.
	Calls []Call
}

// planner holds what is known while a Plan is made.
type planner struct {
	*Plan
	spec *spec.Spec
	// planted reports that the output will carry defects, so it keeps no promise about safety.
	planted bool
	// defaults reports that the language lets a parameter have a default.
	defaults bool
	// entities finds a table by the stem of any of its names.
	entities       names[Table]
	functionByName map[string]*Function
	sqlNames       nameSet
}

// Build plans the spec. It cannot fail: what it does not understand becomes a note.
func Build(s *spec.Spec, options draft.Options) *Plan {
	p := &planner{
		Plan:           &Plan{Title: s.Title, Module: cmp.Or(options.Module, s.Module)},
		spec:           s,
		planted:        options.Profile != "clean",
		defaults:       options.Lang == "python",
		functionByName: map[string]*Function{},
		sqlNames:       nameSet{},
	}
	p.chooseDialect(options.Dialect)
	p.planTables()
	p.planSignatures()
	p.CRUD = len(p.Functions) == 0
	if options.CRUD != nil {
		p.CRUD = *options.CRUD
	}
	if p.CRUD {
		p.addStandardFunctions()
	}
	p.planProse()
	p.completeWrites()
	p.planExamples()
	p.reportUnenforcedRules()
	p.reportDialectLimits()
	return p.Plan
}

// DataModel returns the tables as a manifest records them.
func (p *Plan) DataModel() []protocol.Table {
	model := make([]protocol.Table, len(p.Tables))
	for i, table := range p.Tables {
		model[i] = table.model()
	}
	return model
}

// Note adds a note about a place in the spec.
func (p *Plan) Note(kind protocol.NoteKind, subject string, at spec.Pos, message, hint string) {
	p.Notes = append(p.Notes, protocol.Note{Kind: kind, Subject: subject, Message: message, Hint: hint, File: at.File, Line: at.Line})
}

// fallShort marks an implemented requirement as partial, and says what is missing.
func (p *planner) fallShort(r *Requirement, missing, hint string) {
	if r.Status != protocol.Implemented {
		return
	}
	r.Status = protocol.Partial
	p.Note(protocol.Limitation, r.subject(), r.Pos, r.ID+about.PartlyMet+": "+missing+".", hint)
}

// subject names the requirement in notes. A generated id would change when another is inserted above.
func (r *Requirement) subject() string {
	if r.IDGenerated && r.Function != "" {
		return r.Function
	}
	return r.ID
}

// List joins items as English does: "a", "a and b", "a, b and c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// quote shortens a piece of the spec for a note.
func quote(text string) string {
	const most = 100
	text = clip.Text(text, most)
	return "“" + strings.TrimRight(text, ".;。；") + "”"
}

func mapSlice[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func sameSet[T comparable](a, b []T) bool { return len(a) == len(b) && containsAll(a, b) }

func containsAll[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}
