package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"coding-agent/engine/internal/about"
	"coding-agent/engine/internal/check"
	"coding-agent/engine/internal/merge"
	"coding-agent/protocol"
)

// describe makes the manifest of the merged folder, and finds its problems.
func (u *update) describe(ctx context.Context) error {
	var files []File
	for _, file := range u.merged.Files {
		if file.Generated != "" {
			files = append(files, File{Path: file.Path, Content: []byte(merge.Plain(file.Content))})
		}
	}
	u.Comparison = &Comparison{Drift: u.drift(u.base, u.draft.DataModel, u.strategy()), Problems: []protocol.Finding{}}
	outcomes := byName(u.merged.Outcomes)
	defects, conflicts := u.mergedDefects(outcomes), u.conflicts()
	u.draft.Notes = slices.DeleteFunc(u.draft.Notes, asksForStub(follow(u.requirements, outcomes)))
	u.draft.Notes = slices.DeleteFunc(u.draft.Notes, asksForStub(u.followModel(outcomes)))
	// The draft's note also counts the user's functions that a model repeated.
	u.draft.Notes = slices.Concat(slices.DeleteFunc(u.draft.Notes, isUnverifiedNote), unverifiedNotes(u.byModel), u.mergeNotes(defects))
	if err := u.planMigrations(); err != nil {
		return err
	}
	if err := u.checkMerged(ctx); err != nil {
		return err
	}
	u.Result = u.result(files)
	m := u.Manifest
	if !u.knowsTables() {
		keepAsBaseline(baselineOf(u.base), m)
	}
	u.GoGet, m.PlantedDefects, m.Conflicts = u.goGet, defects, conflicts
	m.Declarations, m.DeletedFiles = u.merged.Declarations, u.merged.DeletedFiles
	ours := slices.DeleteFunc(slices.Clone(u.merged.Files), func(file merge.File) bool { return file.Generated == "" })
	for i, file := range ours {
		if file.Generated != m.Files[i].SHA256 {
			m.Files[i].GeneratedSHA256 = file.Generated
		}
	}
	u.Problems = append(u.conflictFindings(conflicts), u.Problems...)
	return nil
}

func byName(outcomes []merge.Outcome) map[string]merge.Outcome {
	named := make(map[string]merge.Outcome, len(outcomes))
	for _, outcome := range slices.Backward(outcomes) {
		named[outcome.Name] = outcome
	}
	return named
}

func outcomeOf(symbol string, outcomes map[string]merge.Outcome) (merge.Outcome, bool) {
	if outcome, found := outcomes["Store."+symbol]; found {
		return outcome, true
	}
	outcome, found := outcomes[symbol]
	return outcome, found
}

// follow makes each requirement say where its code now is, and who wrote it. It returns the stubs that the user has filled in.
func follow(requirements []protocol.Requirement, outcomes map[string]merge.Outcome) (filled []protocol.Requirement) {
	for i := range requirements {
		r := &requirements[i]
		r.Tests = slices.DeleteFunc(r.Tests, func(test string) bool {
			function, _, _ := strings.Cut(test, "/")
			return outcomes[function].Fate == merge.Deleted || outcomes[function].Fate == merge.Withheld
		})
		outcome, found := outcomeOf(r.Symbol, outcomes)
		if !found {
			continue
		}
		wasByHand := r.ByHand
		r.File, r.Line, r.ByHand = outcome.File, outcome.Line, outcome.Fate == merge.Edited || outcome.Fate == merge.Conflicted
		switch {
		case outcome.Fate == merge.Deleted:
			r.Status = protocol.Unmapped
		case (r.ByHand || wasByHand) && outcome.Unfinished:
			r.Status = protocol.Stub
		case outcome.Fate == merge.Conflicted:
			if r.Status == protocol.Stub {
				filled = append(filled, *r)
			}
			r.Status = protocol.Partial
		case r.ByHand && r.Status == protocol.Stub:
			r.Status, filled = protocol.Implemented, append(filled, *r)
		}
	}
	return filled
}

// asksForStub tells the questions that filling in these stubs has answered.
func asksForStub(filled []protocol.Requirement) func(protocol.Note) bool {
	subjects := map[string]bool{}
	for _, r := range filled {
		subjects[cmp.Or(r.Function, r.ID)], subjects[r.Symbol] = true, true
	}
	return func(note protocol.Note) bool { return note.Kind == protocol.Question && subjects[note.Subject] }
}

// mergedDefects returns the draft's defects where the code is the draft's, and the last run's where it is not.
func (u *update) mergedDefects(outcomes map[string]merge.Outcome) []protocol.Defect {
	var defects []protocol.Defect
	for _, defect := range u.anchoredDefects() {
		if outcome, known := outcomes[defect.Symbol]; known && outcome.Fate == merge.Generated {
			defect.File, defect.Line = outcome.File, defect.Line-outcome.DraftLine+outcome.CodeLine
			defects = append(defects, findDefects([]protocol.Defect{defect}, outcomes, func(merge.Outcome) bool { return true })...)
		} else if !known {
			defects = append(defects, defect)
		}
	}
	return append(defects, findDefects(u.base.PlantedDefects, outcomes, func(o merge.Outcome) bool { return o.Fate != merge.Generated })...)
}

func (u *update) conflicts() (conflicts []protocol.Conflict) {
	for _, o := range u.merged.Outcomes {
		if o.Fate != merge.Conflicted {
			continue
		}
		conflict := protocol.Conflict{Symbol: o.Name, File: o.File, Line: o.Line, Reason: o.Reason, RequirementHash: u.judge.reworded[symbolOf(o.Name)]}
		if o.Ours == "" {
			conflict.RenamedTo = u.judge.renamed[symbolOf(o.Name)]
		}
		conflicts = append(conflicts, conflict)
	}
	return conflicts
}

func (f *revisited) conflictFindings(conflicts []protocol.Conflict) []protocol.Finding {
	findings := []protocol.Finding{}
	for _, c := range conflicts {
		findings = append(findings, protocol.Finding{
			Kind: "conflict", Subject: c.Symbol, File: f.show(c.File), Line: c.Line,
			Message: fmt.Sprintf("%s %s; settle the conflict with update --keep %s or --take %[3]s", c.Symbol, c.Reason, argument(c.Symbol)),
		})
	}
	return findings
}

// argument spells a symbol as it is typed after --keep or --take.
func argument(symbol string) string {
	if strings.ContainsAny(symbol, "(# ") {
		return "'" + symbol + "'"
	}
	return symbolOf(symbol)
}

// mergeNotes says what the merge left for the user to look at.
func (u *update) mergeNotes(defects []protocol.Defect) (notes []protocol.Note) {
	stated := map[string]int{}
	for i, r := range slices.Backward(u.requirements) {
		stated[r.Symbol] = i
	}
	withheld := map[string][]string{}
	for _, o := range u.merged.Outcomes {
		i, required := stated[symbolOf(o.Name)]
		if note, found := outcomeNote(o, required); found {
			if at := slices.IndexFunc(u.base.Notes, func(n protocol.Note) bool { return n.Subject == note.Subject }); o.Echoed && at >= 0 {
				note.Message = u.base.Notes[at].Message
			}
			if required {
				note.File, note.Line = u.spec.Requirements[i].File, u.spec.Requirements[i].Line
			}
			notes = append(notes, note)
		} else if o.Fate == merge.Withheld {
			withheld[o.Reason] = append(withheld[o.Reason], o.Name)
		}
	}
	for _, cause := range keysOfBoth(withheld, nil) {
		notes = append(notes, protocol.Note{
			Kind: protocol.Limitation, Subject: "tests of " + cause, Hint: "Test it by hand, or go back to the generated one with update --take " + argument(cause) + ".",
			Message: fmt.Sprintf("The generated tests of %s are left out, since it is gone or has another signature: %s.", cause, strings.Join(withheld[cause], ", ")),
		})
	}
	for _, s := range u.merged.Shadows {
		notes = append(notes, protocol.Note{
			Kind: protocol.Question, Subject: s.File + " imports " + s.Theirs, Hint: "Give your import another name.",
			Message: fmt.Sprintf("%s imports %s under the name by which generated code means %s. Can it stand in for that?", s.File, s.Theirs, s.Ours),
		})
	}
	if len(defects) > 0 && len(u.draft.Defects) == 0 {
		notes = append(notes, leftDefectsNote(defects))
	}
	return notes
}

func outcomeNote(o merge.Outcome, required bool) (protocol.Note, bool) {
	name := argument(o.Name)
	note := protocol.Note{Kind: protocol.Limitation, Subject: o.Name}
	switch {
	case o.Fate == merge.Conflicted:
		note.Kind, note.Subject = protocol.Question, o.Name+" conflict"
		note.Message = fmt.Sprintf("Conflict: %s in %s %s. Yours is kept. Should it stay?", o.Name, o.File, o.Reason)
		note.Hint = fmt.Sprintf("Bring yours in line with the spec and run update --keep %s, or drop it with update --take %[1]s.", name)
		if o.Ours != "" {
			note.Message += " The spec now gives:\n" + o.Ours
		}
	case o.Fate == merge.Orphaned:
		note.Message = fmt.Sprintf("%s stays in %s since you edited it, though the spec no longer calls for it.", o.Name, o.File)
		note.Hint = fmt.Sprintf("Delete it, or make it your own with update --keep %s.", name)
	case o.Fate == merge.Needed:
		note.Kind, note.Message = protocol.Decision, fmt.Sprintf("%s stays in %s since your code uses it, though the spec no longer calls for it.", o.Name, o.File)
		note.Hint = fmt.Sprintf("It goes with its last use, unless you make it your own with update --keep %s.", name)
	case o.Wanted:
		note.Kind, note.Message = protocol.Question, fmt.Sprintf("You deleted %s, which generated code uses. Should it come back?", o.Name)
		note.Hint = fmt.Sprintf("Restore it with update --take %s.", name)
	case o.Fate == merge.Deleted && required && !o.Settled:
		note.Message = fmt.Sprintf("%s, or its file, was deleted and stays so, but the spec still asks for it.", o.Name)
		note.Hint = fmt.Sprintf("Remove the requirement, confirm the deletion with update --keep %s, or restore it with update --take %[1]s.", name)
	default:
		return note, false
	}
	return note, true
}

func leftDefectsNote(defects []protocol.Defect) protocol.Note {
	places := make([]string, len(defects))
	for i, d := range defects {
		places[i] = fmt.Sprintf("%s in %s (%s:%d)", d.Kind, d.Symbol, d.File, d.Line)
	}
	return protocol.Note{
		Kind: protocol.Limitation, Subject: about.PlantedDefects, Hint: "Mend those lines, or replace each declaration with update --take SYMBOL.",
		Message: "Planted defects are left in code that you edited or use: " + strings.Join(places, ", ") + ".",
	}
}

// checkMerged puts the type check of the merged folder in place of the draft's build check.
func (u *update) checkMerged(ctx context.Context) error {
	changes, edited := map[string][]byte{}, false
	for _, file := range u.merged.Files {
		changes[file.Path] = []byte(file.Content)
		edited = edited || file.Generated != checksum([]byte(merge.Plain(file.Content)))
	}
	for _, name := range u.merged.Removed {
		changes[name] = nil
	}
	build := protocol.Check{Name: check.Build, Status: protocol.Skipped, Detail: "not asked for: see --verify"}
	if u.request.Options.Verify != check.Syntax {
		var err error
		if build, err = check.InPlace(ctx, u.OutDir, u.drafted[0].Path, changes, u.draft.TestModules); err != nil {
			return err
		}
	}
	for i, c := range u.checks {
		switch {
		case c.Name == check.Build && (build.Status != protocol.Skipped || edited || c.Status == protocol.Skipped):
			u.checks[i] = build
		case c.Name == check.Test && c.Status == protocol.Passed && edited:
			u.checks[i].Detail = "of the generated code, without your edits"
		}
	}
	if build.Status == protocol.Failed {
		u.Problems = append(u.Problems, protocol.Finding{Kind: "build", Subject: u.module(), Message: "the merged package does not build:\n" + build.Detail})
	}
	return nil
}
