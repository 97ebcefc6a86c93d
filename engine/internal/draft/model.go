package draft

import (
	"context"

	"coding-agent/protocol"
)

// Checker runs the flow's checks for an engine whose code a model writes. It runs
// that code only in the sandbox, and checks the same files only once.
type Checker interface {
	// Prepare fails if the checks could not run on a draft like this one, so call it
	// before spending tokens. It fetches what the files depend on: no model may have written them.
	Prepare(ctx context.Context, files []File) error
	// Check returns an error only where it could not judge the files.
	Check(ctx context.Context, files []File) (Report, error)
}

// Report is what the checks made of some files.
type Report struct {
	// Failed names the check that they failed, if any. Errors is its exact output.
	Failed, Errors string
	// Checks holds the build and test checks, unless one failed.
	Checks []protocol.Check
	// Tests holds each test that started. It is nil where running them was not tried.
	Tests map[string]TestResult
}

// TestResult is how one test ended. One that never did has failed.
type TestResult struct {
	Status protocol.CheckStatus
	Output string
}

// Unproven returns those of the tests that should have passed, and were not seen to.
func (r Report) Unproven(tests []string) (unproven []string) {
	for _, test := range tests {
		if r.Tests != nil && r.Tests[test].Status != protocol.Passed {
			unproven = append(unproven, test)
		}
	}
	return unproven
}

// Earlier is what an earlier run left, so that a model is asked only for what changed since.
type Earlier struct {
	Manifest *protocol.Manifest
	// Files are the manifest's files as they stand now, if the same engine wrote them.
	Files []File
	// Keep says of each of the spec's requirements, in order, whether it needs no model: the
	// draft takes its code from Files, unless that code now fails the checks.
	Keep []bool
	// Skip names the symbols that the user has edited or deleted. No model is asked for
	// them, and the draft has stubs in their place, for the caller's merge to pass over.
	Skip []string
	// NewAnswers reports that the spec's clarifications have changed.
	NewAnswers bool
}

// Authorship is the part of a Draft that concerns a model's code.
type Authorship struct {
	// Functions are those that a model wrote. An engine sets Symbol, and as Tests the
	// spec's examples that call it. The flow fills in the rest from its own checks.
	Functions []protocol.ModelFunction
	// MustPass names the tests that have to be seen to pass, if tests are run at all.
	MustPass []string
	// Unwritten are checked with the draft's Files, in place of their namesakes, and then left out.
	Unwritten []File
}
