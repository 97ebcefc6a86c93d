package llm

import (
	"context"
	"slices"
	"strings"

	"coding-agent/engine/internal/ask"
	"coding-agent/engine/internal/code"
)

// earlier returns the last run's files and notes as an attempt, which is empty where there was no such run.
func (r *run) earlier() (a *attempt, err error) {
	a = &attempt{}
	if r.Earlier == nil || len(r.Earlier.Files) == 0 {
		return a, nil
	}
	for _, note := range r.Earlier.Manifest.Notes {
		if strings.HasPrefix(note.Message, ask.NotePrefix) {
			a.Notes = append(a.Notes, note)
		}
	}
	ours := r.Adopt(r.Earlier.Files).Discarded
	for _, file := range r.Earlier.Files {
		if !slices.Contains(ours, file.Path) {
			a.Files = append(a.Files, file)
		}
	}
	if r.Splicer != nil {
		a.Files, err = r.Splicer.Splice(a.Files, r.usersStubs())
	}
	r.adopt(a)
	return a, err
}

// usersStubs keeps the user's own functions out of the draft, where they would pass for generated code.
func (r *run) usersStubs() map[string]code.Body {
	bodies := map[string]code.Body{}
	for _, f := range r.Functions {
		if r.Skips(f) {
			bodies[f.Symbol] = r.Splicer.Stub(f)
		}
	}
	return bodies
}

// keeps is stricter than for hybrid, where the templates keep the schema and the plain queries up to date.
func (r *run) keeps(f *code.Function) bool { return r.Keeps(f) && (!f.UsesStore || r.SameData()) }

// changed names the functions that an update has to ask for.
func (r *run) changed() (symbols []string) {
	for _, f := range r.Functions {
		if !r.keeps(f) && !r.Skips(f) {
			symbols = append(symbols, f.Symbol)
		}
	}
	return symbols
}

// nothingChanged also counts the requirements that yield no function, or are gone.
func (r *run) nothingChanged() bool {
	e := r.Earlier
	return e != nil && len(e.Files) > 0 && len(r.changed()) == 0 && r.SameData() && !e.NewAnswers &&
		!slices.Contains(e.Keep, false) && len(e.Keep) == len(e.Manifest.Requirements) && e.Manifest.Strategy.CRUD == r.Plan.CRUD
}

// withKeptCode undoes what the model did to functions that it was to leave alone, if the result still passes.
func (r *run) withKeptCode(ctx context.Context, a *attempt) (*attempt, error) {
	if r.Earlier == nil || r.Earlier.NewAnswers || r.Splicer == nil {
		return a, nil
	}
	bodies, earlier := r.usersStubs(), r.Find(r.Earlier.Files)
	for _, f := range r.Functions {
		if body, ok := r.KeptBody(f, earlier); ok && r.keeps(f) && !r.Skips(f) {
			bodies[f.Symbol] = body
		}
	}
	restored := &attempt{Reply: a.Reply}
	var err error
	if restored.Files, err = r.Splicer.Splice(a.Files, bodies); err != nil {
		return nil, err
	}
	r.adopt(restored)
	if err := r.judge(ctx, restored); err != nil || len(restored.faults) > 0 {
		return a, err
	}
	return restored, nil
}
