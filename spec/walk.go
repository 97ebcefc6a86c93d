package spec

import (
	"cmp"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// Labels, such as a line in bold, open sections below the six levels of headings.
const (
	sectionLabel = 7 + iota
	nameLabel
	partLabel
	listLabel
)

// scope is what the headings and labels above a block say about it.
type scope struct {
	level          int
	title          string
	line           int
	role           role
	ownRole        bool // the role comes from this heading, not from one above it
	used           bool // a block has been read under it
	inModel        bool
	inRequirements bool // ids define requirements here, even in a part about data
	unread         string
	subject        *subject
	requirement    *Requirement
	field          *field // under a heading that names one field
}

func (r *reader) scope() *scope { return &r.scopes[len(r.scopes)-1] }

func (r *reader) closeFrom(level int) {
	for len(r.scopes) > 1 && r.scope().level >= level {
		r.scopes = r.scopes[:len(r.scopes)-1]
	}
}

// enter starts a section that takes after the one around it.
func (r *reader) enter(level int, title string, line int) *scope {
	r.closeFrom(level)
	s := *r.scope()
	s.level, s.title, s.line, s.ownRole, s.used = level, title, line, false, false
	r.scopes = append(r.scopes, s)
	return r.scope()
}

func (r *reader) walk(blocks []md.Block) {
	for i := range blocks {
		b, following := &blocks[i], blocks[i+1:]
		switch b.Kind {
		case md.Heading:
			r.heading(b.Level, b.Text, b.Line, following)
			continue
		case md.Text:
			if r.label(b, following) {
				continue
			}
			r.paragraph(b, following)
		case md.List:
			r.list(b.Children)
		case md.Table:
			r.table(b)
		case md.Fence:
			r.fence(b)
		}
		r.scope().used = true
	}
}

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
		if level == 1 && !whole || found == roleUnknown && level == 1 {
			return
		}
	}
	if s.unread != "" {
		s.subject = r.newSubject(title, s)
		return
	}
	s.inRequirements = s.inRequirements || requirementWords.In(lex.Fold(title)) && (!s.inModel || level <= 2 && found == roleModel)
	if r.headingRequirement(s, text) || r.fieldHeading(s) {
		return
	}
	r.markers(text, line)
	if found != roleUnknown && !namesEntity(s, found, whole, following) {
		r.takeRole(s, found, whole)
		return
	}
	r.takeSubject(s)
}

// namesEntity tells the entity "Test Case", or "Notes", from a section that goes by the same words.
func namesEntity(s *scope, found role, whole bool, following []md.Block) bool {
	switch {
	case found == roleFuture || whole && (found.isModel() || found == roleFields || found == roleDefinition || found == roleTableName):
		return false
	case strings.HasPrefix(s.title, "`") && strings.HasSuffix(s.title, "`"):
		return s.inModel
	case !whole && found != roleParameters && !found.isModel() && nameIn(s.title).marked:
		return true
	}
	return s.role.isModel() && !found.isModel() && (found != roleParameters || whole) && declaresFields(following)
}

// declaresFields looks for a table of typed fields that belongs to the heading just passed.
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
		case md.Table:
			columns := columnsOf(b.Rows[0].Cells)
			return columns.has(columnName) && columns.has(columnType) && columns.typed(b.Rows[1:])
		}
	}
	return false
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
		(found == roleDesign || found == roleTests || found == roleModule || found == roleNotes && !whole || found == roleStorage && s.level > 3):
		return // a topic among the requirements
	case s.role == roleParameters && found.isPart(), s.role == roleQuality && !found.isModel() && found.unread() == "":
		return
	case (s.role.listsRequirements() || s.role == roleAPI) && found == roleDescription:
		s.ownRole = true
		return
	case s.role == roleNotes && found == roleDescription:
		return
	}
	s.role, s.ownRole, s.unread = found, true, found.unread()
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
func (r *reader) takeSubject(s *scope) {
	outer, candidate := s.subject, r.newSubject(s.title, s)
	s.field = nil
	switch {
	case s.role == roleModule || s.role == roleStorage || s.role == roleDescription:
		s.role = roleUnknown
	case s.role.isModel():
		candidate.direct, candidate.listed = true, s.role == roleEntities
		s.role = roleEntity
	case candidate.marked && s.role != roleParameters && s.role != roleRules && s.role != roleIndexes && s.role != roleRelations:
		s.role = roleEntity
	case s.role == roleFields && outer == nil:
		s.role, candidate.direct = roleEntity, true
	case outer != nil && (outer.marked || s.role == roleFields) && !candidate.marked && s.level > outer.level && outer.level > 1:
		return
	}
	candidate.outer, s.subject = outer, candidate
	r.subjects = append(r.subjects, candidate)
}

// cutLabel parts "**Label**: value" and "Label: value". bold is also set for a line that is all bold.
func cutLabel(text string) (label, value string, bold, ok bool) {
	if rest, isBold := strings.CutPrefix(text, "**"); isBold {
		if label, value, ok = strings.Cut(rest, "**"); !ok {
			return "", text, false, false
		}
		if inner, after, isAside := lex.Group(strings.TrimSpace(lex.Narrow(value))); isAside && lex.Trim(label) == label && lex.Trim(after) == "" && !strings.Contains(inner, ",") && len(inner) < 60 {
			return lex.Trim(label) + " (" + inner + ")", "", true, true
		}
		after := lex.TrimLead(value)
		return lex.Trim(label), after, true, value == "" || lex.Trim(label) != label || after != strings.TrimSpace(value)
	}
	head := text[:min(len(text), 90)]
	colon := strings.IndexAny(head, ":：")
	if colon <= 0 || strings.Count(head[:colon], "`")%2 == 1 || strings.Count(head[:colon], "(") > strings.Count(head[:colon], ")") {
		return "", text, false, false
	}
	return text[:colon], lex.TrimLead(text[colon:]), false, true
}

// label reads a line that stands for a heading.
func (r *reader) label(b *md.Block, following []md.Block) bool {
	if r.scope().used {
		r.closeFrom(partLabel)
	}
	label, value, bold, ok := cutLabel(b.Text)
	if !ok {
		label, value = b.Text, ""
	}
	if s := r.scope(); value != "" && headings.Get(lex.Fold(label)) == roleTableName && len(following) > 0 &&
		(s.subject == nil || s.subject.name == "" || s.subject.level == 1 || !s.inModel && strings.Contains(s.subject.name, " ") || len(s.subject.declarations) > 0 && following[0].Kind == md.Table) {
		r.heading(nameLabel, "Table: "+value, b.Line, following)
		return true
	}
	if value != "" || len(label) > 90 || len(following) == 0 || following[0].Kind == md.Heading {
		return false
	}
	title := tidyHeading(label)
	found, whole := roleOf(title)
	numbered := withoutNumbering(lex.Narrow(label)) != lex.Narrow(label)
	switch s := r.scope(); {
	case whole && (ok || numbered || found < roleQuestions) || found != roleUnknown && (bold && ok || numbered):
		r.heading(r.labelLevel(found), label, b.Line, following)
	case bold && ok && !r.titled && b.Line == 1:
		r.heading(1, label, b.Line, following)
	case s.unread != "":
		return false
	case bold && ok && isRequirementHeading(title), nameIn(title).marked && following[0].Kind != md.Text && !s.role.listsRequirements():
		r.heading(nameLabel, label, b.Line, following)
	case bold && ok && s.requirement == nil && (s.role.isModel() || s.level == nameLabel || following[0].Kind == md.Table),
		s.role.isModel() && following[0].Kind != md.Text && lex.IsIdent(lex.Plain(title)) && lex.IsASCII(title):
		r.heading(nameLabel, label, b.Line, following)
	default:
		return false
	}
	return true
}

// labelLevel makes "**Functions**" a section only in a document that has no headings for them.
func (r *reader) labelLevel(found role) int {
	for _, s := range r.scopes {
		if s.level > 1 && s.level < sectionLabel {
			return partLabel
		}
	}
	if found.isPart() || found == roleExamples || found == roleNotes {
		return partLabel
	}
	return sectionLabel
}

func (r *reader) paragraph(b *md.Block, following []md.Block) {
	s := r.scope()
	if s.unread != "" {
		return
	}
	if len(b.Lines) > 1 && r.linesStandAlone(b.Lines) {
		for _, line := range b.Lines {
			r.statement(&md.Block{Text: lex.Squash(line.Text), Line: line.Number})
		}
		return
	}
	if len(following) > 0 && r.introduces(b, &following[0]) {
		return
	}
	r.statement(b)
}

// linesStandAlone is true of a paragraph that is a list without its bullets.
func (r *reader) linesStandAlone(lines []md.Line) bool {
	for _, line := range lines {
		text := strings.TrimSpace(line.Text)
		_, _, isEndpoint := cutEndpoints(lex.Plain(text))
		label, _, _, _ := cutLabel(text)
		_, isCall := parseSignature(strings.Trim(text, "`"))
		if id, _ := r.cutID(text); id.text == "" && !isEndpoint && !isCall && headings.Get(lex.Fold(label)) == roleUnknown {
			return false
		}
	}
	return true
}

// introduces reads a paragraph that leads in to the list or table after it.
func (r *reader) introduces(b, next *md.Block) bool {
	s := r.scope()
	if next.Kind != md.List && next.Kind != md.Table || s.role == roleParameters {
		return false
	}
	if lead, ok := readFieldLead(b.Text); ok && lead.list == "" {
		r.statement(b)
		if owner := r.ownerOf(lead, b.Line); owner != nil {
			s = r.enter(listLabel, s.title, b.Line)
			s.role, s.subject = roleFields, owner
		}
		return true
	}
	if name := tableNamedIn(b.Text); name != "" && next.Kind == md.Table && (s.subject == nil || !s.subject.marked && !s.subject.direct || len(s.subject.declarations) > 0) {
		r.statement(b)
		s = r.enter(listLabel, s.title, b.Line)
		s.role, s.subject = roleFields, r.newSubject(name+" table", s)
		return true
	}
	label, value, bold, ok := cutLabel(b.Text)
	if next.Kind != md.List || !ok {
		return false
	}
	if id, _ := r.cutID(b.Text); id.text != "" || bold && value == "" && s.role.listsRequirements() && s.requirement == nil && !r.holdsRequirements(next) ||
		bold && s.role.isModel() && headings.Get(lex.Fold(label)) == roleUnknown {
		whole := *b
		whole.Kind, whole.Children, next.Children = md.Item, []md.Block{*next}, nil
		r.list([]md.Block{whole})
		return true
	}
	return false
}

func (r *reader) list(items []md.Block) {
	if s := r.scope(); s.unread != "" {
		for i := range items {
			if id, _ := r.cutID(items[i].Text); id.text != "" && s.role == roleFuture {
				r.skip(r.at(items[i].Line), id.text, s.unread)
			}
		}
		return
	}
	if f := r.scope().field; f != nil {
		r.readFieldDetails(f, []md.Block{{Children: items}})
		return
	}
	if r.enumList(items) || r.fieldList(items) {
		return
	}
	for i := range items {
		r.statement(&items[i])
	}
}

// within reads an item's children, in a section that ends with them.
func (r *reader) within(b *md.Block, change func(*scope)) {
	if len(b.Children) == 0 {
		return
	}
	outer := r.scopes
	inner := *r.scope()
	inner.level, inner.used = 2, false
	change(&inner)
	r.scopes = []scope{inner}
	r.walk(b.Children)
	r.scopes = outer
}

// statement reads a paragraph or a list item, with all that is nested in it.
func (r *reader) statement(b *md.Block) {
	if r.answer(b) {
		return
	}
	defer r.markers(b.Text, b.Line)
	if r.statedRequirement(b) || r.labelled(b) {
		return
	}
	s := r.scope()
	r.sentences(b)
	switch {
	case s.role == roleQuestions, s.role == roleEdgeCases:
		r.openQuestion(b)
	case s.role == roleModule && !s.used:
		r.moduleLine(b.Text, b.Line)
	case s.role == roleStorage:
		r.addStorage(b.Text, b.Line)
	case s.requirement != nil:
		r.addDetail(s.requirement, b.Text, b.Line)
	case s.role == roleConstraints, s.role == roleQuality:
		r.addConstraint(b)
	case s.inModel || s.subject != nil && s.subject.marked || s.role.isPart() && s.role < roleDefinition:
		if r.modelStatement(b) {
			return
		}
	case r.plainRequirement(b):
		return
	}
	r.within(b, func(*scope) {})
}

func (r *reader) moduleLine(text string, line int) {
	name := lex.Trim(lex.Plain(text))
	if spans := lex.CodeSpans(text); len(spans) > 0 {
		name = spans[0].Code
	}
	if name = strings.TrimSuffix(name, "."); strings.Count(name, " ") < 3 && len(name) <= 64 && !strings.ContainsAny(name, ":：,，、") {
		r.setModule(name, line)
		r.scope().used = true
	}
}

func (r *reader) addStorage(text string, line int) {
	storage := &r.spec.Storage
	if storage.Text == "" {
		*storage = Statement{text, r.at(line)}
	} else if len(storage.Text) < 4096 {
		storage.Text += " " + text
	} else {
		r.spec.Constraints = append(r.spec.Constraints, Statement{text, r.at(line)})
	}
}

func (r *reader) addConstraint(b *md.Block) {
	if text := lex.Unmark(b.Text); text != "" && (b.Kind == md.Item || lex.Trim(text) == text || !strings.HasSuffix(text, ":")) {
		r.spec.Constraints = append(r.spec.Constraints, Statement{strings.TrimRight(text, ";；"), r.at(b.Line)})
	}
}

// labelled reads "**Storage**: SQLite", "**Table**: `boats`" and the like.
func (r *reader) labelled(b *md.Block) bool {
	label, value, bold, ok := cutLabel(b.Text)
	if !ok && b.Kind == md.Item && len(b.Children) > 0 {
		label, value, ok = b.Text, "", true
	}
	if !ok || len(label) > 40 {
		return false
	}
	s := r.scope()
	found, whole := roleOf(tidyHeading(label))
	switch {
	case !whole || b.Kind == md.Item && (s.role.isModel() || s.role.listsRequirements() && s.requirement == nil) && found != roleTrace:
		return false
	case found == roleModule && s.level <= 1 && s.role == roleUnknown:
		r.moduleLine(value, b.Line)
	case found == roleStorage && value != "" && s.requirement == nil && r.spec.Storage.Text == "",
		found == roleModel && r.spec.Storage.Text == "" && databaseNames.In(lex.Fold(value)):
		r.addStorage(value, b.Line)
	case found.unread() != "" && (found != roleExamples || s.requirement == nil):
	case found == roleParameters && s.requirement == nil, found == roleNotes && bold && s.inModel && !ruleWords.In(lex.Fold(value)):
	case s.subject != nil && s.requirement == nil && s.field == nil && (found.isPart() && found < roleCriteria || found == roleConstraints) &&
		(s.inModel || s.subject.marked || found == roleTableName || found == roleFields && s.role == roleUnknown):
		part := md.Block{Children: b.Children}
		if value != "" {
			part.Children = append([]md.Block{{Kind: md.List, Children: []md.Block{{Kind: md.Item, Text: value, Line: b.Line}}}}, b.Children...)
		}
		if found == roleFields && value != "" {
			r.declareListed(s.subject, value, b.Line)
			part.Children = b.Children
		}
		r.within(&part, func(s *scope) { r.takeRole(s, found, true) })
	default:
		return false
	}
	return true
}

var databaseNames = lex.NewSet("sqlite|sqlite3|postgres|postgresql|mysql|mariadb|mongodb|sql server|oracle|dynamodb|redis")
