package spec

import (
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
)

// doubtAbout says why the fields under a heading may not be an entity's.
func doubtAbout(d *declaration, owner *subject, s *scope) string {
	if d.marked && !s.inModel && lex.HasWide(d.name) && !d.hasKey() && s.role != roleFields && !d.hasTypes() {
		return outsideModel // Chinese calls a schedule or a checklist a table too
	}
	if d.marked || d.table != "" && s.inModel {
		return ""
	}
	if reason := whyNoFields(d); reason != "" && (s.role != roleFields || s.requirement != nil) && (!owner.listed || owner.level != listLabel) {
		return reason
	}
	keyed := d.hasKey()
	_, passing := passingSuffixes.Suffix(phraseOf(d.name))
	if reason := whyNotStored(d.name, keyed || owner.direct && passing == len(phraseOf(d.name))); reason != "" {
		return reason
	}
	if !s.inModel && !keyed && !owner.direct && d.table == "" && s.role != roleFields {
		return outsideModel
	}
	return ""
}

// outsideModel is the one doubt that is waived, in a spec that would otherwise be empty.
const outsideModel = "it has no key, and is outside the data model"

var (
	// remarkEndings end the heading of a list of anything but fields.
	remarkEndings = lex.NewSet("keys|codes|values|notes|status|statuses|strategy|flow|decisions|conventions|examples|files|steps|" +
		"键名|错误码|状态码|策略|流程|说明|状态|顺序|建议|原则|规范|步骤")
	// screenParts have columns and fields too, but store nothing.
	screenParts = lex.NewSet("dashboard|grid|export|screen|panel|modal|sidebar|toolbar|navbar|header|footer|ui|interface|tooltip|widget")
)

func (d *declaration) hasTypes() bool {
	return slices.ContainsFunc(d.fields, func(f *field) bool { return f.knownType && !f.list })
}

// whyNoFields tells remarks and constants from a list of fields that has no types.
func whyNoFields(d *declaration) string {
	if d.hasTypes() || slices.ContainsFunc(d.fields, func(f *field) bool { return f.PrimaryKey }) {
		return ""
	}
	ending, _ := remarkEndings.Suffix(phraseOf(d.name))
	switch {
	case screenParts.Get(lastWord(d.name)):
		return "its name marks it as a part of a screen"
	case ending && !d.hasKey():
		return "it has no types, and its heading is that of remarks or values"
	case !d.hasKey() && len(d.fields) > 1 && !slices.ContainsFunc(d.fields, func(f *field) bool { return !lex.IsWord(f.Name) || f.Name != strings.ToUpper(f.Name) }):
		return "it lists constants, not fields"
	}
	return ""
}

// screenLists doubts the lists with no types and no key that only the rest of the spec shows to be no entities.
func (m *model) screenLists() {
	if !slices.ContainsFunc(m.declarations, (*declaration).isBareList) {
		return
	}
	declared, typed := map[string]bool{}, false
	for _, d := range m.declarations {
		if d.doubt == "" && !d.adds && (!d.inPassing || !d.isBareList()) {
			declared[m.key(d.name)], declared[m.key(d.table)] = true, true
			for _, alias := range d.aliases {
				declared[m.key(alias)] = true
			}
			typed = typed || d.hasTypes()
		}
	}
	for _, d := range m.declarations {
		switch {
		case !d.isBareList():
		case d.inPassing && typed && !declared[m.key(d.name)]:
			d.doubt = "it has no types and no key, and stands in a section on something else"
		case d.form == formList && d.table == "" && lex.HasWide(d.name) && len(d.fields) > 1 &&
			!slices.ContainsFunc(d.fields, func(f *field) bool { return !declared[m.key(f.Name)] }):
			d.doubt = "it lists other entities, not fields"
		}
	}
}

func (d *declaration) isBareList() bool {
	return (d.form == formList || d.form == formProse) && d.doubt == "" && !d.adds && !d.marked && len(d.fields) > 0 && !d.hasTypes() && !d.hasKey()
}
