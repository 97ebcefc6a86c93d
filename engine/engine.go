package engine

import (
	"context"

	"coding-agent/engine/internal/draft"
)

// Engine turns a spec into a draft. It writes no file of the user's: the flow
// checks the draft, and only then hands it to the workspace.
type Engine interface {
	// Name is the engine's name in settings and manifests.
	Name() string
	// Draft must be safe to call from several goroutines.
	Draft(ctx context.Context, job Job) (*Draft, error)
}

type (
	// Options are the choices that affect output.
	Options = draft.Options
	// Job is what an engine is asked to draft.
	Job = draft.Job
	// Draft is an engine's answer, in memory and not yet checked.
	Draft = draft.Draft
	// File is one file of a Draft.
	File = draft.File
)
