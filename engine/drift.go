package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"coding-agent/engine/internal/check"
	"coding-agent/engine/internal/clip"
	"coding-agent/protocol"
	"coding-agent/spec"
)

// The kinds of drift.
const (
	added   = "added"
	changed = "changed"
	removed = "removed"
)

// statedRequirements returns the spec's requirements as a manifest has them, but for their code.
func statedRequirements(s *spec.Spec) []protocol.Requirement {
	var digest requirementDigest
	stated := make([]protocol.Requirement, len(s.Requirements))
	for i := range s.Requirements {
		r := &s.Requirements[i]
		stated[i] = protocol.Requirement{ID: r.ID, IDGenerated: r.IDGenerated, Function: r.Function, Text: r.Text, Hash: digest.of(r), Tests: []string{}}
	}
	return stated
}

// matchRequirements returns for each of now the one that it was, or nil: by stated id,
// else by function name, else by text, and never by position.
func matchRequirements(before, now []protocol.Requirement) []*protocol.Requirement {
	statedID := func(r *protocol.Requirement) string {
		if r.IDGenerated {
			return ""
		}
		return r.ID
	}
	matches, taken := make([]*protocol.Requirement, len(now)), map[*protocol.Requirement]bool{}
	for _, keyOf := range []func(*protocol.Requirement) string{
		// What is word for word the same comes first: it may have been given another number.
		func(r *protocol.Requirement) string { return statedID(r) + "\n" + r.Hash },
		func(r *protocol.Requirement) string { return r.Hash },
		statedID,
		func(r *protocol.Requirement) string { return r.Function },
		func(r *protocol.Requirement) string { return withoutSpaces(r.Text) },
	} {
		waiting := map[string][]*protocol.Requirement{}
		for i := range before {
			if r := &before[i]; !taken[r] && keyOf(r) != "" {
				waiting[keyOf(r)] = append(waiting[keyOf(r)], r)
			}
		}
		for i := range now {
			if key := keyOf(&now[i]); matches[i] == nil && len(waiting[key]) > 0 {
				matches[i], waiting[key] = waiting[key][0], waiting[key][1:]
				taken[matches[i]] = true
			}
		}
	}
	return matches
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// drift lists how the spec differs from the one that base came from.
func (r *run) drift(base *protocol.Manifest, model []protocol.Table, strategy protocol.Strategy) []protocol.Finding {
	d := &driftList{spec: r.spec, found: []protocol.Finding{}}
	d.requirements(base.Requirements)
	d.tables(base.DataModel, model)
	d.rest(base.SpecHashes)
	s := base.Strategy
	for _, setting := range [][3]string{
		{"module", base.Module, r.module()}, {"dialect", s.Dialect, strategy.Dialect}, {"language", s.Lang, strategy.Lang},
		{"profile", s.Profile, strategy.Profile}, {"go-module", s.GoModule, strategy.GoModule}, {"templates", s.Templates, strategy.Templates},
		{"tests", strconv.FormatBool(s.Tests), strconv.FormatBool(strategy.Tests)}, {"crud", strconv.FormatBool(s.CRUD), strconv.FormatBool(strategy.CRUD)},
		{"seed", strconv.Itoa(s.Seed), strconv.Itoa(strategy.Seed)},
	} {
		if setting[1] != setting[2] {
			d.add(changed, setting[0], "", spec.Pos{}, fmt.Sprintf("from %s to %s", cmp.Or(setting[1], "none"), cmp.Or(setting[2], "none")))
		}
	}
	return d.found
}

type driftList struct {
	spec  *spec.Spec
	found []protocol.Finding
}

func (d *driftList) add(kind, subject, noun string, at spec.Pos, detail string) {
	message := strings.TrimSuffix(strings.TrimSpace(noun+" "+subject)+" was "+kind+": "+detail, ": ")
	d.found = append(d.found, protocol.Finding{Kind: kind, Subject: subject, Message: message, File: at.File, Line: at.Line})
}

func (d *driftList) requirements(before []protocol.Requirement) {
	now := statedRequirements(d.spec)
	matches, kept := matchRequirements(before, now), map[*protocol.Requirement]bool{}
	for i, was := range matches {
		r, at := now[i], d.spec.Requirements[i].Pos
		switch kept[was] = true; {
		case was == nil:
			d.add(added, r.ID, "requirement", at, gist(r))
		case was.Hash != r.Hash:
			d.add(changed, r.ID, "requirement", at, gist(r))
		case was.ID != r.ID && (!was.IDGenerated || !r.IDGenerated):
			d.add(changed, r.ID, "requirement", at, "its id was "+was.ID)
		}
	}
	for i, was := range before {
		if !kept[&before[i]] {
			d.add(removed, was.ID, "requirement", spec.Pos{}, gist(was))
		}
	}
}

// gist tells a requirement apart where its id, being generated, cannot.
func gist(r protocol.Requirement) string {
	const longest = 80
	text := clip.Text(r.Text, longest)
	if r.Function == "" || text == "" {
		return r.Function + text
	}
	return r.Function + " (" + text + ")"
}

func (d *driftList) tables(before, now []protocol.Table) {
	earlier, entities := map[string]*protocol.Table{}, map[string]*spec.Entity{}
	for i := range before {
		earlier[before[i].Entity] = &before[i]
	}
	for i := range d.spec.Entities {
		entities[d.spec.Entities[i].Name] = &d.spec.Entities[i]
	}
	for _, table := range now {
		was, entity := earlier[table.Entity], cmp.Or(entities[table.Entity], &spec.Entity{})
		delete(earlier, table.Entity)
		if was == nil {
			d.add(added, table.Entity, "entity", entity.Pos, "")
			continue
		}
		d.columns(was.Columns, table.Columns, table.Entity, entity)
		shell := *was
		shell.Columns, table.Columns = nil, nil
		if how := differences(shell, table); how != "" {
			d.add(changed, table.Entity, "entity", entity.Pos, how)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		d.add(removed, name, "entity", spec.Pos{}, "")
	}
}

func (d *driftList) columns(before, now []protocol.Column, name string, entity *spec.Entity) {
	find := func(columns []protocol.Column, name string) int {
		return slices.IndexFunc(columns, func(c protocol.Column) bool { return c.Name == name })
	}
	var order []int
	for _, column := range now {
		i := find(before, column.Name)
		if i < 0 {
			d.add(added, name+"."+column.Name, "field", fieldPos(entity, column.Name), "")
			continue
		}
		order = append(order, i)
		if how := differences(before[i], column); how != "" {
			d.add(changed, name+"."+column.Name, "field", fieldPos(entity, column.Name), how)
		}
	}
	for _, column := range before {
		if find(now, column.Name) < 0 {
			d.add(removed, name+"."+column.Name, "field", entity.Pos, "")
		}
	}
	if !slices.IsSorted(order) {
		d.add(changed, name, "entity", entity.Pos, "the order of its fields")
	}
}

func fieldPos(entity *spec.Entity, column string) spec.Pos {
	bare := strings.NewReplacer("_", "", " ", "", "-", "").Replace
	for _, field := range entity.Fields {
		if strings.EqualFold(bare(cmp.Or(field.Column, field.Name)), bare(column)) {
			return field.Pos
		}
	}
	return entity.Pos
}

// differences names the keys in which two of a manifest's records differ, with their values.
func differences(before, now any) string {
	if reflect.DeepEqual(before, now) {
		return ""
	}
	members := func(record any) (values map[string]json.RawMessage) {
		data, _ := json.Marshal(record)
		_ = json.Unmarshal(data, &values)
		return values
	}
	was, is := members(before), members(now)
	var parts []string
	for _, key := range keysOfBoth(was, is) {
		if from, to := string(was[key]), string(is[key]); from != to {
			parts = append(parts, fmt.Sprintf("%s from %s to %s", strings.ReplaceAll(key, "_", " "), cmp.Or(from, "none"), cmp.Or(to, "none")))
		}
	}
	return strings.Join(parts, ", ")
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// rest passes over an entity that has been reported already.
func (d *driftList) rest(before map[string]string) {
	now := specHashes(d.spec)
	for _, part := range keysOfBoth(before, now) {
		entity, _ := strings.CutPrefix(part, rulesOf)
		told := slices.ContainsFunc(d.found, func(f protocol.Finding) bool { return f.Subject == entity || strings.HasPrefix(f.Subject, entity+".") })
		if before[part] != now[part] && !told {
			d.found = append(d.found, protocol.Finding{Kind: changed, Subject: part, Message: "the " + part + " were changed"})
		}
	}
}

const rulesOf = "rules of "

// specHashes covers what may change the code without showing in a requirement or the data model.
func specHashes(s *spec.Spec) map[string]string {
	hashes := map[string]string{}
	var texts []string
	hash := func(part string) {
		if slices.Sort(texts); len(texts) > 0 {
			hashes[part], texts = check.Hash([]byte(strings.Join(texts, "\n"))), texts[:0]
		}
	}
	for _, constraint := range s.Constraints {
		texts = append(texts, withoutSpaces(constraint.Text))
	}
	hash("constraints")
	for _, answer := range s.Answers {
		texts = append(texts, withoutSpaces(cmp.Or(answer.NoteID, answer.Question)+"→"+answer.Answer))
	}
	hash("clarifications")
	for i := range s.Entities {
		entity := &s.Entities[i]
		for _, rule := range entity.Rules {
			texts = append(texts, withoutSpaces(rule.Text))
		}
		for j := range entity.Fields {
			f := &entity.Fields[j]
			if made := f.Default != nil && f.Default.Kind == spec.DefaultUUID; made || f.AutoUpdate || f.Generated && f.Type != spec.Int {
				texts = append(texts, f.Name+" "+strconv.FormatBool(f.AutoUpdate))
			}
		}
		hash(rulesOf + entity.Name)
	}
	return hashes
}
