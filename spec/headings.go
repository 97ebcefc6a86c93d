package spec

import (
	"cmp"
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

func (r *reader) heading(level int, text string, line int, following []md.Block) {
	title := tidyHeading(text)
	found, whole := roleOf(title)
	s := r.enter(level, title, line)
	isTitle := !r.titled && level <= sectionLabel && (level == 1 || !whole && found == roleUnknown)
	r.titled = true
	if isTitle {
		r.spec.Title = cmp.Or(r.spec.Title, lex.Plain(text))
		if s.subject = r.newSubject(title, s); found.isModel() {
			s.role, s.inModel, s.ownRole = roleModel, true, true
		}
		if level == 1 && (!whole || found == roleUnknown || found.unread() != "") {
			return
		}
	}
	if s.unread != "" {
		s.subject = r.newSubject(title, s)
		return
	}
	s.inRequirements = s.inRequirements || requirementWords.In(lex.Fold(title)) && (!s.inModel || level <= 2 && found == roleModel || s.role.isModel() && (found == roleQuality || found == roleFunctions))
	if s.subject != nil && s.inModel && s.role == roleEntity && s.subject.level < level && found == roleModel && whole && len(s.subject.declarations) == 0 &&
		declaresFields(following) {
		found = roleFields // "Schema", under the name of an entity
	}
	if r.headingRequirement(s, text, following) || r.fieldHeading(s, following) {
		return
	}
	r.markers(text, line)
	if found != roleFuture && found != roleTrace && (found.unread() != "" || found == roleQuestions) && r.statesRequirements(following) {
		return // a topic among the requirements
	}
	if found != roleUnknown && !namesEntity(s, found, whole, following) {
		r.takeRole(s, found, whole)
		return
	}
	r.takeSubject(s, following)
}

// statesRequirements is true where a list of obligations with ids comes first.
func (r *reader) statesRequirements(following []md.Block) bool {
	if !r.scope().inRequirements || len(following) == 0 || following[0].Kind != md.List || len(following[0].Children) == 0 {
		return false
	}
	id, rest := r.cutID(following[0].Children[0].Text)
	return id.kind == idRequirement && !strings.HasSuffix(rest, "?") && (r.scope().role == roleQuality || r.scope().role == roleFunctions || modalVerbs.In(lex.Fold(rest)))
}

// namesEntity tells the entity "Test Case", or "Notes", from a section that goes by the same words.
func namesEntity(s *scope, found role, whole bool, following []md.Block) bool {
	switch {
	case found == roleFuture || whole && (found.isModel() || found == roleFields || found == roleDefinition || found == roleTableName):
		return false
	case strings.HasPrefix(s.title, "`") && strings.HasSuffix(s.title, "`"):
		return s.inModel
	case found == roleCriteria && s.requirement != nil: // a scenario may be titled with a table
		return false
	case !whole && found != roleParameters && nameIn(s.title).marked:
		return !found.isModel() || nameIn(s.title).table != "" || s.inModel && declaresFields(following)
	case s.level < sectionLabel && s.inModel && !found.isModel() && namesItsTable(following):
		return true
	}
	return s.role.isModel() && !found.isModel() && (found != roleParameters || whole) && declaresFields(following)
}

// namesItsTable is true where a line such as "**Table**: boats" comes first.
func namesItsTable(following []md.Block) bool {
	if len(following) == 0 || following[0].Kind != md.Text {
		return false
	}
	label, value, _, _ := cutLabel(following[0].Text)
	return value != "" && headings.Get(lex.Fold(label)) == roleTableName
}

// declaresFields looks for a table of typed fields, or a list with a key, that belongs to the heading just passed.
func declaresFields(following []md.Block) bool {
	for i := range following[:min(len(following), 6)] {
		switch b := &following[i]; b.Kind {
		case md.Heading:
			if found, _ := roleOf(tidyHeading(b.Text)); found != roleFields {
				return false
			}
		case md.Text:
			if label, _, _, _ := cutLabel(b.Text); headings.Get(lex.Fold(label)) == roleFields {
				return true
			}
		case md.List:
			if startsRow(b.Children) || slices.ContainsFunc(b.Children[:min(len(b.Children), 4)], listsFields) {
				return true
			}
		case md.Table:
			columns := columnsOf(b.Rows[0].Cells)
			columns.guessByContent(b.Rows[1:])
			return columns.has(columnName) && (columns.has(columnType) && columns.typed(b.Rows[1:]) || columns.startsRow(b.Rows[1:]))
		}
	}
	return false
}

// listsFields is true of the bullet "Fields: id, title".
func listsFields(item md.Block) bool {
	label, value, _, _ := cutLabel(item.Text)
	return headings.Get(lex.Fold(label)) == roleFields && len(lex.Split(lex.Narrow(value), ",")) > 1
}

func (r *reader) takeRole(s *scope, found role, whole bool) {
	aboutEntity := s.subject != nil && (s.inModel && s.role != roleModel || s.subject.marked)
	switch {
	case found == roleExamples && s.requirement != nil:
		found = roleCriteria
	case found == roleConstraints && aboutEntity:
		found = roleRules
	case found.isModel() && aboutEntity && s.role == roleEntity && (s.subject.marked || s.level > sectionLabel):
		found = roleFields
	case found == roleFunctions && aboutEntity && s.inModel:
		found = roleNotes
	case s.role == roleFunctions && s.requirement == nil && s.inRequirements &&
		(found == roleDesign || found == roleTests || found == roleModule || found == roleQuestions && headings.Get(lex.Fold(s.title)) == found && s.level > 3 || found == roleNotes && !whole || found == roleStorage && s.level > 3):
		return // a topic among the requirements
	case s.role == roleParameters && found.isPart(), s.role == roleQuality && !found.isModel() && found.unread() == "":
		return
	case (s.role.listsRequirements() || s.role == roleAPI) && found == roleDescription:
		s.ownRole = true
		return
	case s.role == roleNotes && found == roleDescription:
		return
	}
	if found == roleFields && (s.subject == nil || s.subject.level == 1) {
		s.subject = cmp.Or(r.tableAbove(s), s.subject)
	}
	s.role, s.ownRole, s.unread, s.inStorage = found, true, found.unread(), found == roleStorage
	switch {
	case found.isModel():
		s.inModel, s.requirement, s.subject = true, nil, nil
		if !whole {
			s.subject = r.newSubject(s.title, s)
		}
	case found.isPart() || s.level > nameLabel:
		if s.field = nil; found == roleEnums && !whole {
			s.subject = r.newSubject(s.title, s)
		}
	case aboutEntity && s.inModel:
	default:
		s.subject, s.inModel = nil, s.inModel && found == roleNotes
	}
}

// takeSubject treats a heading outside the vocabulary as the possible name of an entity.
func (r *reader) takeSubject(s *scope, following []md.Block) {
	outer, candidate := s.subject, r.newSubject(s.title, s)
	if len(following) > 0 && following[0].Kind == md.Table {
		s.sharedBy = sharedNames(s.title)
	}
	if s.field = nil; candidate.name == "" && declaresFields(following) {
		if candidate.naming = identifierIn(s.title); candidate.name == "" && s.role.isModel() && isProperName(s.title) {
			candidate.name = s.title
		}
	}
	switch {
	case s.role.isModel() && groupNames.Get(lex.Fold(s.title)) && !declaresFields(following):
		return
	case groupsFields(s, outer):
		s.role = roleFields
		return
	case s.role == roleModule || s.role == roleStorage || s.role == roleDescription:
		s.role = roleUnknown
	case s.role.isModel():
		candidate.direct, candidate.listed = true, s.role == roleEntities
		candidate.amongTables = len(r.scopes) > 1 && tableNoun.In(lex.Fold(r.scopes[len(r.scopes)-2].title))
		s.role = roleEntity
	case candidate.marked && s.role != roleParameters && s.role != roleRules && s.role != roleIndexes && s.role != roleRelations:
		s.role = roleEntity
	case s.role == roleFields && outer == nil:
		s.role, candidate.direct = roleEntity, true
	case outer != nil && outer.table == "" && len(outer.declarations) == 0 && candidate.table != "" && s.role == roleEntity && declaresFields(following):
		candidate.direct = true // the heading above only groups tables
	case outer != nil && len(outer.declarations) > 0 && s.role == roleEntity && namesAnotherThing(candidate.name):
	case outer != nil && !candidate.marked && s.level > outer.level && outer.level > 1 &&
		(s.role == roleFields || outer.marked && (!lex.HasWide(outer.name) || lex.HasWide(candidate.name) || candidate.name == "")):
		return
	}
	candidate.outer, s.subject = outer, candidate
	r.subjects = append(r.subjects, candidate)
}

// fieldGroups end the headings that sort one entity's fields.
var fieldGroups = lex.NewSet("fields|columns|attributes|properties|identity|identification|timestamps|字段|栏位|属性")

// groupsFields is true of "Contact fields" under the heading of an entity.
func groupsFields(s *scope, outer *subject) bool {
	_, at := fieldGroups.Suffix(lex.Fold(s.title))
	return at < len(s.title) && outer != nil && outer.name != "" && outer.level > 1 && outer.level < s.level && (s.role == roleEntity || s.role == roleFields) &&
		(at == 0 || outer.marked || len(outer.declarations) > 0 || fieldKinds.Starts(lex.Fold(s.title)))
}

var fieldKinds = lex.NewSet("basic|base|common|audit|system|main|primary|identity|基础|基本|通用|公共|系统|审计")

// groupNames only sort the entities under them.
var groupNames = lex.NewSet("core|main|primary|supporting|secondary|related|existing|new|modified|changes|modifications|other|核心|辅助|新增|现有|变更|改动")

// namesAnotherThing is true of "Boat List" and "Boat Filters", whose fields are not those of the entity above them.
func namesAnotherThing(name string) bool {
	phrase := phraseOf(name)
	_, at := passingSuffixes.Suffix(phrase)
	return name != "" && (at < len(phrase) || collections.Get(lastWord(name)) || isTransferName(name, false))
}
