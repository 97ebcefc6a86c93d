package merge

import (
	"cmp"
	"slices"
	"strings"
)

// findHomes follows a file that the user renamed or emptied into another.
func (m *merger) findHomes() {
	for name := range m.draft {
		if !m.isDeleted(name) {
			m.homes[name] = name
		}
	}
	for _, s := range m.slots {
		if s.ours == nil || m.homes[s.from.Path] != "" {
			continue
		}
		for _, it := range s.holders {
			if _, ours := m.owned[it.file]; !ours && it.origin.Test == s.from.Test && !it.origin.Apart {
				m.homes[s.from.Path] = it.file
			}
		}
	}
}

// isDeleted reports a file of the draft that the user deleted, and has not asked for again.
func (m *merger) isDeleted(name string) bool {
	_, exists := m.Disk[name]
	_, wasThere := m.owned[name]
	return !exists && !m.take[name] && (wasThere && !m.Interrupted || slices.Contains(m.Base.DeletedFiles, name))
}

func (m *merger) decide(s *slot) {
	switch {
	case s.ours == nil:
		m.decideObsolete(s)
	case m.take[s.name]:
		m.takeOurs(s)
	case m.isEcho(s):
		m.decideEcho(s)
	case m.Retain[s.name] && len(s.holders) > 0 && !slices.ContainsFunc(s.holders, s.codeEdited):
		s.fate, s.standing = Retained, true
	case len(s.holders) > 0:
		m.decideHeld(s)
	case m.homes[s.from.Path] == "" || s.base != nil && (s.base.Deleted || !m.Interrupted):
		s.fate, s.settled = Deleted, m.keep[s.name] || s.base != nil && s.base.Settled
	default:
		m.add(s)
	}
}

func (m *merger) add(s *slot) {
	it := &item{Decl: *s.ours, file: cmp.Or(m.homes[s.from.Path], s.from.Path), slot: s, ours: true}
	m.items, s.holders = append(m.items, it), append(s.holders, it)
}

// codeEdited and docEdited report text that neither draft has.
func (s *slot) codeEdited(it *item) bool {
	return (s.base == nil || it.Hash != s.base.Hash) && (s.ours == nil || it.Hash != s.ours.Hash)
}

func (s *slot) docEdited(it *item) bool {
	return (s.base == nil || it.DocHash != s.base.Doc) && (s.ours == nil || it.DocHash != s.ours.DocHash)
}

func (s *slot) edited(it *item) bool { return s.codeEdited(it) || s.docEdited(it) }

func (m *merger) judge(s *slot) Verdict {
	if m.Judge == nil {
		return Verdict{}
	}
	q := Question{Name: s.name, BaseHash: s.base.Hash, Obsolete: s.ours == nil}
	if s.ours != nil {
		q.Code, q.Hash, q.HashOf = s.ours.Code, s.ours.Hash, languageOf(s.from.Path).Hash
	}
	return m.Judge(q)
}

// decideEcho leaves the code the user's, as it was before the draft repeated it.
func (m *merger) decideEcho(s *slot) {
	s.fate, s.standing, s.forgotten, m.mixed[s.from.Path] = Edited, true, s.base == nil, true
	if s.base != nil && !m.keep[s.name] {
		if s.reason = m.judge(s).Conflict; s.reason != "" {
			s.fate = Conflicted
		}
	}
}

// decideHeld merges the code and the doc comment each on its own, so that editing one leaves the other to the spec.
func (m *merger) decideHeld(s *slot) {
	if slices.ContainsFunc(s.holders, s.codeEdited) {
		s.fate = Edited
		if s.reason = m.conflict(s); s.reason != "" && !m.keep[s.name] {
			s.fate = Conflicted
		}
	}
	for _, it := range s.holders {
		switch {
		case it.origin.Test && !s.from.Test && m.homes[s.from.Path] != "" && s.base != nil && s.base.File != s.from.Path:
			m.move(s, it) // code outside the tests now needs it
		case s.fate == Generated && !s.edited(it) && s.base != nil && s.base.File != s.from.Path && it.file == s.base.File:
			m.move(s, it)
		}
		if s.reason == "" && !s.docEdited(it) && it.slot == s && it.DocHash != s.ours.DocHash {
			it.takeDoc(s.ours)
		}
		it.ours = s.fate == Generated
	}
}

// conflict returns the reason for one, given that the user has edited the code.
func (m *merger) conflict(s *slot) string {
	if s.base == nil {
		return "is declared by you, and the spec now needs that name"
	}
	verdict := m.judge(s)
	if s.base.Hash != s.ours.Hash && !verdict.Cosmetic {
		return "was changed both by you and by the spec"
	}
	s.cosmetic = true
	return verdict.Conflict
}

// move drops the declaration if a killed run has put it in its new place already.
func (m *merger) move(s *slot, it *item) {
	home := m.homes[s.from.Path]
	if home == "" || home == it.file {
		return
	}
	it.removed = slices.ContainsFunc(s.holders, func(other *item) bool { return other.file == home && other.Hash == s.ours.Hash }) && !s.edited(it)
	if !it.removed {
		it.file = home
	}
}

func (m *merger) takeOurs(s *slot) {
	placed := false
	for _, it := range s.holders {
		if s.edited(it) {
			m.Saved[it.origin.Path] = true
		}
		if it.removed = placed || it.slot != s || it.origin.Apart || it.origin.Test != s.from.Test; !it.removed {
			it.takeDoc(s.ours)
			it.ours, placed = true, true
			if s.base != nil && it.file == s.base.File {
				it.file = cmp.Or(m.homes[s.from.Path], it.file)
			}
		}
	}
	if !placed {
		m.add(s)
	}
}

// decideObsolete handles a declaration that the new draft lacks.
func (m *merger) decideObsolete(s *slot) {
	s.holders = slices.DeleteFunc(s.holders, func(it *item) bool { return it.slot != s })
	edited := slices.ContainsFunc(s.holders, s.edited)
	switch {
	case m.keep[s.name]:
		s.forgotten = true
	case edited && !m.take[s.name]:
		s.fate = Orphaned
		if slices.ContainsFunc(s.holders, s.codeEdited) {
			if s.reason = m.judge(s).Conflict; s.reason != "" {
				s.fate = Conflicted
			}
		}
	default:
		s.forgotten = true
		for _, it := range s.holders {
			it.removed, m.Saved[it.file] = true, m.Saved[it.file] || edited
		}
	}
}

// code returns the declaration as the merged folder will have it.
func (it *item) code() *Decl {
	if it.ours && it.Hash != it.slot.ours.Hash {
		return it.slot.ours
	}
	return &it.Decl
}

// uses adds the names that the item takes from its package. Tests outside it take them as members.
func (it *item) uses(into map[key]bool) {
	dir := scopeOf(it.file)
	for _, name := range it.code().Uses {
		into[usedKey(dir, name)] = true
		if it.origin != nil && it.origin.Outside {
			into[key{dir, strings.TrimPrefix(name, ".")}] = true
		}
	}
}

// usedBy returns the names that the remaining items use: the generated ones, or all the others.
func (m *merger) usedBy(generated bool) map[key]bool {
	used := map[key]bool{}
	for _, it := range m.items {
		if !it.removed && it.ours == generated {
			it.uses(used)
		}
	}
	return used
}

func (m *merger) declared() map[key]bool {
	declared := make(map[key]bool, len(m.items))
	for _, it := range m.items {
		if !it.removed && (it.origin == nil || !it.origin.Outside || it.slot != nil) {
			for _, name := range it.code().Names {
				declared[key{scopeOf(it.file), name}] = true
			}
		}
	}
	return declared
}

// protectUsedNames stops a block from losing a name that the user's code uses, as an enum may lose a value.
func (m *merger) protectUsedNames() {
	used, declared := m.usedBy(false), m.declared()
	for _, it := range m.items {
		if !it.ours || it.removed || m.take[it.slot.name] {
			continue
		}
		s := it.slot
		lost := slices.DeleteFunc(slices.Clone(it.Names), func(name string) bool { return declared[key{s.dir, name}] || !used[key{s.dir, name}] })
		if len(lost) == 0 {
			continue
		}
		it.ours, s.fate = false, Edited
		if !m.keep[s.name] {
			s.fate, s.reason = Conflicted, "would lose "+strings.Join(lost, " and ")+", which your code uses"
		}
	}
}

// keepNeeded brings back the obsolete declarations that the user's code reaches, and the methods of such types.
func (m *merger) keepNeeded() {
	used, declared, kept := m.usedBy(false), m.declared(), map[key]bool{}
	var candidates []*item
	for _, it := range m.items {
		if s := it.slot; s != nil && s.ours == nil && !it.removed {
			kept[s.key] = true
		} else if s != nil && s.ours == nil && !m.take[s.name] {
			candidates = append(candidates, it)
		}
	}
	for found := true; found; {
		found = false
		for _, it := range candidates {
			s, owner := it.slot, key{it.slot.dir, it.owner()}
			wanted := slices.ContainsFunc(it.Names, func(name string) bool { return used[key{s.dir, spelling(name)}] && !declared[key{s.dir, name}] })
			if it.removed && (kept[owner] || wanted && (owner.name == "" || declared[owner])) {
				it.removed, s.forgotten, s.fate, kept[s.key], found = false, false, Needed, true, true
				it.uses(used)
			}
		}
	}
}

// keepOutOfTests stops a helper from moving into a test file while the user's other code uses it.
func (m *merger) keepOutOfTests() {
	inTests := func(it *item) bool { return cmp.Or(m.disk[it.file], m.draft[it.file]).Test }
	leaving := slices.DeleteFunc(slices.Clone(m.items), func(it *item) bool { return it.removed || it.origin == nil || it.origin.Test || !inTests(it) })
	for found := len(leaving) > 0; found; {
		found = false
		used, staying := map[key]bool{}, map[key]bool{}
		for _, it := range m.items {
			if !it.removed && !inTests(it) && (!it.ours || it.slot.from.Test) {
				it.uses(used)
				staying[key{scopeOf(it.file), it.Name}] = true
			}
		}
		for _, it := range leaving {
			isUsed := slices.ContainsFunc(it.Names, func(name string) bool { return used[key{it.slot.dir, name}] })
			if inTests(it) && (isUsed || staying[key{it.slot.dir, it.owner()}]) {
				it.file, found = it.origin.Path, true
			}
		}
	}
}

// withholdTests leaves out the generated tests that call what is gone, or now has another shape.
func (m *merger) withholdTests() {
	declared, theirs, missing := m.declared(), m.usedBy(false), map[key]string{}
	for _, s := range m.slots {
		if s.ours == nil || s.fate == Generated {
			continue
		}
		reshaped := slices.ContainsFunc(s.holders, func(it *item) bool { return it.Shape != s.ours.Shape })
		for _, name := range s.ours.Names {
			if reshaped || !declared[key{s.dir, name}] {
				missing[key{s.dir, spelling(name)}] = name
			}
		}
	}
	for found := len(missing) > 0; found; {
		found = false
		for _, it := range m.items {
			if it.ours && !it.removed && it.slot.from.Test && withhold(it, missing, theirs) {
				found = true
			}
		}
	}
	if len(missing) > 0 {
		m.markWanted()
	}
}

func withhold(it *item, missing map[key]string, theirs map[key]bool) bool {
	s := it.slot
	cause := slices.IndexFunc(s.ours.Uses, func(name string) bool { return missing[usedKey(s.dir, name)] != "" })
	if cause < 0 || slices.ContainsFunc(it.spellings(), func(name string) bool { return theirs[key{s.dir, name}] }) {
		return false
	}
	if s.docEdited(it) {
		it.Lead += it.Doc
	}
	it.removed, s.fate, s.reason = true, Withheld, missing[usedKey(s.dir, s.ours.Uses[cause])]
	for _, name := range s.ours.spellings() {
		missing[key{s.dir, name}] = s.reason
	}
	return true
}

// markWanted passes over methods, since a member's name does not tell whose it is.
func (m *merger) markWanted() {
	used := m.usedBy(true)
	for _, s := range m.slots {
		s.wanted = s.fate == Deleted && slices.ContainsFunc(s.ours.Names, func(name string) bool { return used[key{s.dir, name}] })
	}
}
