package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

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
	if len(b.Lines) > 1 && headings.Get(lex.Fold(label)) == roleTableName {
		_, value, _, _ = cutLabel(strings.TrimSpace(b.Lines[0].Text))
	}
	if s := r.scope(); value != "" && headings.Get(lex.Fold(label)) == roleTableName && len(following) > 0 &&
		(s.subject == nil || s.subject.name == "" || s.subject.level == 1 || !s.inModel && strings.Contains(s.subject.name, " ") || len(s.subject.declarations) > 0 && (following[0].Kind == md.Table || s.subject.table != "" && entityKey(s.subject.table) != entityKey(lex.Plain(value)) && declaresFields(following))) {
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
	case s.level == nameLabel && s.subject != nil && s.subject.marked && len(s.subject.declarations) == 0 && following[0].Kind == md.Table && !nameIn(title).marked:
		return false // it is the caption of the table that was just named
	case bold && ok && isRequirementHeading(title), s.requirement == nil && captionsTable(title, following),
		nameIn(title).marked && (following[0].Kind != md.Text || (numbered || bold || b.Kind == md.Item) && declaresFields(following)) && !s.role.listsRequirements():
		r.heading(nameLabel, label, b.Line, following)
	case bold && ok && s.requirement == nil && (s.role.isModel() || s.level == nameLabel || following[0].Kind == md.Table),
		s.role.isModel() && following[0].Kind != md.Text && lex.IsIdent(lex.Plain(title)) && lex.IsASCII(title),
		(s.level == nameLabel || s.role.isModel() || bold && s.role == roleUnknown) && following[0].Kind == md.List && startsRow(following[0].Children) &&
			nameIn(title).name != "" && !fieldNoun.In(lex.Fold(title)) && !looseLeads.In(lex.Fold(title)):
		r.heading(nameLabel, label, b.Line, following)
	default:
		return false
	}
	return true
}

// captionsTable is true of a line that starts with a name such as boat_crew, over a table of fields.
func captionsTable(title string, following []md.Block) bool {
	name := lex.Word(strings.TrimPrefix(title, "`"))
	return following[0].Kind == md.Table && strings.Contains(name, "_") && nameIn(title).table == name && declaresFields(following)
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

// introduces reads a paragraph that leads in to the list or table after it.
func (r *reader) introduces(b, next *md.Block) bool {
	s := r.scope()
	if next.Kind != md.List && next.Kind != md.Table || s.role == roleParameters {
		return false
	}
	if lead, ok := readFieldLead(b.Text); ok && lead.list == "" {
		r.statement(b)
		if names := sharedNames(b.Text); names != nil && next.Kind == md.Table {
			s = r.enter(listLabel, s.title, b.Line)
			s.role, s.sharedBy = roleFields, names
		} else if owner := r.ownerOf(lead, b.Line); owner != nil {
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
	if name := r.nameOverRow(b, next); name != "" {
		r.statement(b)
		s = r.enter(listLabel, s.title, b.Line)
		s.role, s.subject = roleFields, r.tableCalled(name, b.Line)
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
	if bold && value == "" && s.role == roleEntity && !fieldNoun.In(lex.Fold(label)) && !looseLeads.In(lex.Fold(label)) {
		r.statement(b)
		r.enter(listLabel, s.title, b.Line).aside = true
		return true
	}
	return false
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
	switch name := lex.Plain(value); {
	case found == roleTableName && len(b.Children) > 0 && lex.IsWord(name) && s.unread == "" && (s.subject == nil || !s.subject.direct && !s.subject.marked):
		owner := r.tableCalled(name, b.Line)
		r.within(b, func(s *scope) { s.role, s.subject, s.inModel, s.requirement = roleEntity, owner, true, nil })
	case !whole || found == roleNotes && s.role.isModel() && listsRow(value) || b.Kind == md.Item && (s.role.isModel() || s.role.listsRequirements() && s.requirement == nil) && found != roleTrace:
		return false
	case found == roleModule && s.level <= 1 && s.role == roleUnknown:
		r.moduleLine(value, b.Line)
	case found == roleStorage && value != "" && s.requirement == nil && (s.role != roleEntity || sqlDatabases.In(lex.Fold(value))) && r.spec.Storage.Text == "",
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

// sqlDatabases are those that one entity's "Storage:" line may choose for the whole spec.
var sqlDatabases = lex.NewSet("sqlite|sqlite3|postgres|postgresql|mysql|mariadb")

var databaseNames = lex.NewSet("sqlite|sqlite3|postgres|postgresql|mysql|mariadb|mongodb|sql server|oracle|dynamodb|redis")

// tableNamedIn finds the name in "the `boats` table" and "boats 表".
func tableNamedIn(text string) string {
	if rest, ok := strings.CutPrefix(text, "The "); ok {
		if name := lex.Word(rest); strings.HasPrefix(rest[len(name):], " table ") && (strings.HasSuffix(name, "s") || strings.Contains(name, "_")) {
			return name
		}
	}
	for _, mark := range []string{"` table", "` 表", "`表", " 表", "表"} {
		if end := strings.Index(text, mark); end > 0 {
			start := end
			for start > 0 && lex.IsWordByte(text[start-1]) {
				start--
			}
			if name := text[start:end]; looksLikeIdentifier(name) && !stepWords.Get(lex.Fold(name)) && !modalVerbs.Get(lex.Fold(name)) || lex.IsWord(name) && mark[0] == '`' {
				return name
			}
		}
	}
	return ""
}

// tableNameLine finds "Table name: boats" among the lines of a paragraph, where the heading gave no such name.
func (r *reader) tableNameLine(b *md.Block) {
	owner := r.scope().subject
	if len(b.Lines) < 2 || owner == nil || owner.table != "" {
		return
	}
	for _, line := range b.Lines {
		if label, value, _, _ := cutLabel(strings.TrimSpace(line.Text)); headings.Get(lex.Fold(label)) == roleTableName {
			r.nameTable(owner, value)
		}
	}
}

func (r *reader) nameTable(owner *subject, text string) {
	name := lex.Ident(strings.TrimLeft(lex.Plain(text), `"`))
	if owner == nil || !lex.IsWord(name) || strings.Count(text, " ") > 2 && !strings.HasPrefix(text, "`") {
		return
	}
	owner.table, owner.marked = "", true
	owner.add(name)
	owner.table = name
	for _, d := range owner.declarations {
		if d.pos == owner.pos {
			d.naming = owner.naming
		}
	}
}
