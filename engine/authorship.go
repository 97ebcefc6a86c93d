package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"coding-agent/engine/internal/check"
	"coding-agent/engine/internal/clip"
	"coding-agent/engine/internal/draft"
	"coding-agent/internal/sandbox"
	"coding-agent/protocol"
)

// Sandbox says how to run code that a model wrote.
type Sandbox struct {
	// Off runs it with all the user's rights.
	Off bool
	// Environ is the user's environment, as KEY=value. It locates the toolchains; few of its variables reach the code.
	Environ []string
	// Secrets are values, such as the API key, that no variable may pass on.
	Secrets []string
}

func (r *run) stage(name string) {
	if r.Progress != nil {
		r.Progress(name)
	}
}

// modelChecks are what an engine repairs against, and then what the flow judges its draft by.
func (r *run) modelChecks() *check.Confined {
	if r.confined == nil {
		r.confined = &check.Confined{
			Level: cmp.Or(r.Options.Verify, check.Test), Stage: r.stage,
			Sandbox: sandbox.Config{Disabled: r.Sandbox.Off, Environ: r.Sandbox.Environ, Secrets: r.Sandbox.Secrets},
		}
	}
	return r.confined
}

// verify runs only the offline engine's output directly on this machine.
func (r *run) verify(ctx context.Context, syntax protocol.Check) ([]protocol.Check, error) {
	if r.byTemplate() && !r.modelChecks().Prepared() {
		return check.Verify(ctx, check.Host{}, r.Options.Verify, r.draft.Files)
	}
	files := slices.Clone(r.draft.Files)
	for _, file := range r.draft.Model.Unwritten {
		// An engine may add tests and what they depend on, but what is written is what is checked.
		if at := slices.IndexFunc(files, func(f File) bool { return f.Path == file.Path }); at < 0 {
			files = append(files, file)
		} else if isModuleFile(file) {
			files[at] = file
		}
	}
	report, err := r.modelChecks().Check(ctx, files)
	if err != nil {
		return nil, err
	}
	if report.Failed != "" {
		return nil, &check.Failure{Check: report.Failed, Errors: report.Errors}
	}
	if unproven := report.Unproven(r.draft.Model.MustPass); len(unproven) > 0 {
		return nil, &check.Failure{Check: check.Test, Errors: "these tests of the spec's examples were not seen to pass: " + strings.Join(unproven, ", ")}
	}
	r.credit(report, syntax)
	return report.Checks, nil
}

// credit records what verified each of a model's functions, and notes those that no example ran.
func (r *run) credit(report draft.Report, syntax protocol.Check) {
	weakest := "nothing"
	if slices.Contains(report.Checks, protocol.Check{Name: check.Build, Status: protocol.Passed}) {
		weakest = check.Build
	} else if syntax.Status == protocol.Passed {
		weakest = check.Syntax
	}
	functions := indexFunctions(r.outlines)
	for _, f := range r.draft.Model.Functions {
		if at, found := functions[f.Symbol]; found {
			f.File, f.Line = at.file, at.line
		}
		f.Tests = slices.DeleteFunc(append([]string{}, f.Tests...), func(test string) bool { return report.Tests[test].Status != protocol.Passed })
		if f.VerifiedBy = "examples"; len(f.Tests) == 0 {
			f.VerifiedBy = weakest
		}
		r.byModel = append(r.byModel, f)
	}
	r.draft.Notes = append(r.draft.Notes, unverifiedNotes(r.byModel)...)
}

const unverifiedCode = "unverified code"

func isUnverifiedNote(note protocol.Note) bool {
	return note.Kind == protocol.Limitation && note.Subject == unverifiedCode
}

// unverifiedNotes returns a note on the functions that no example ran, if there are any.
func unverifiedNotes(functions []protocol.ModelFunction) []protocol.Note {
	var unrun []string
	verifiers := map[string]bool{}
	for _, f := range functions {
		if len(f.Tests) == 0 {
			unrun, verifiers[f.VerifiedBy] = append(unrun, f.Symbol), true
		}
	}
	if len(unrun) == 0 {
		return nil
	}
	const named = 20
	unrun = clip.Items(unrun, named, "and %d more that the manifest lists")
	shortfall := "Nothing but the compiler verified"
	if verifiers["nothing"] {
		shortfall = "No check could read"
	} else if verifiers[check.Syntax] {
		shortfall = "Nothing but the parser verified"
	}
	return []protocol.Note{{
		Kind: protocol.Limitation, Subject: unverifiedCode,
		Message: fmt.Sprintf("%s what the model wrote for %s; no example of the spec's was run on it.", shortfall, strings.Join(unrun, ", ")),
		Hint:    "Read it, or add examples, as in `twice(4)` → `8`. --verify test runs those that need no database server.",
	}}
}
