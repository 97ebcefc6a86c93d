package engine

import (
	"maps"
	"slices"

	"coding-agent/engine/internal/draft"
	"coding-agent/engine/internal/merge"
	"coding-agent/protocol"
)

// recallModelWork tells an engine that has a model what an update need not ask it for.
func (u *update) recallModelWork() error {
	if u.engine.Name() == "offline" {
		return nil
	}
	survey, err := merge.Survey(u.base, u.disk)
	if err != nil {
		return err
	}
	u.applyDefaults()
	u.applyAnswers()
	before, now := maps.Clone(u.base.SpecHashes), specHashes(u.spec)
	earlier := &draft.Earlier{Manifest: u.base, NewAnswers: before["clarifications"] != now["clarifications"]}
	delete(before, "clarifications")
	delete(now, "clarifications")
	// Constraints and rules are instructions for every function.
	sameRules := maps.Equal(before, now) && slices.Equal(u.base.Strategy.ExtraConstraints, u.Options.ExtraConstraints)
	outcomes := byName(survey)
	for i, was := range matchRequirements(u.base.Requirements, statedRequirements(u.spec)) {
		keep := false
		if was != nil {
			outcome, _ := outcomeOf(was.Symbol, outcomes)
			disputed := slices.ContainsFunc(u.base.Conflicts, func(c protocol.Conflict) bool { return c.Symbol == outcome.Name })
			keep = was.Hash == new(requirementDigest).of(&u.spec.Requirements[i]) && !names(u.request.Take, was, outcome) && (!disputed || names(u.request.Keep, was, outcome))
			if keep && outcome.Fate != merge.Generated {
				earlier.Skip = append(earlier.Skip, was.Symbol)
			}
		}
		// A stub that no model was ever asked for is still to be asked for.
		earlier.Keep = append(earlier.Keep, keep && sameRules && u.base.Strategy.Engine == u.engine.Name())
	}
	for _, file := range u.base.Files {
		if text, exists := u.disk[file.Path]; exists && u.base.Strategy.Engine == u.engine.Name() {
			earlier.Files = append(earlier.Files, File{Path: file.Path, Content: []byte(merge.Plain(text))})
		}
	}
	u.earlierWork = earlier
	return nil
}

// names reports whether --keep or --take was given a requirement, its code or its file.
func names(given []string, r *protocol.Requirement, code merge.Outcome) bool {
	return slices.ContainsFunc(given, func(name string) bool {
		return name != "" && slices.Contains([]string{r.ID, r.Function, r.Symbol, code.Name, code.File}, name)
	})
}

// verdict overlooks the stub that stands in the draft for a function that the model was not asked for.
func (u *update) verdict(q merge.Question) merge.Verdict {
	v := u.judge.verdict(q)
	if u.earlierWork != nil && slices.Contains(u.earlierWork.Skip, symbolOf(q.Name)) && !q.Obsolete {
		return merge.Verdict{Cosmetic: true}
	}
	return v
}

// creditAuthors corrects what the merge cannot know. A model's function that the user has edited is no
// longer the model's; and the user's text does not become ours because a model was shown it and kept it.
func (u *update) creditAuthors(m *protocol.Manifest, outcomes map[string]merge.Outcome) {
	var onDisk []protocol.Declaration
	if m.Strategy.GenerationMode == "llm" && u.earlierWork != nil {
		onDisk, _ = merge.Describe(u.earlierWork.Files) // the survey has parsed them
	}
	usersOwn := map[string]bool{}
	for _, d := range onDisk {
		was := slices.IndexFunc(u.base.Declarations, func(b protocol.Declaration) bool { return b.Name == d.Name })
		now := slices.IndexFunc(m.Declarations, func(n protocol.Declaration) bool { return n.Name == d.Name && n.File == d.File })
		switch {
		case now < 0 || slices.Contains(u.base.Declarations, d):
		case was < 0 && m.Declarations[now].Hash == d.Hash:
			m.Declarations, usersOwn[symbolOf(d.Name)] = slices.Delete(m.Declarations, now, now+1), true
		case was >= 0:
			before, record := u.base.Declarations[was], &m.Declarations[now]
			if record.Hash == d.Hash && before.Hash != d.Hash {
				record.Hash, usersOwn[symbolOf(d.Name)] = before.Hash, true
			}
			if record.Doc == d.Doc {
				record.Doc = before.Doc
			}
		}
	}
	written := m.ModelWritten
	m.ModelWritten = nil
	for _, f := range written {
		if outcome, found := outcomeOf(f.Symbol, outcomes); found && outcome.Fate == merge.Generated && !usersOwn[f.Symbol] {
			f.File, f.Line = outcome.File, outcome.Line
			m.ModelWritten = append(m.ModelWritten, f)
		}
	}
}
