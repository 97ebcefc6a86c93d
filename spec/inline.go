package spec

import (
	"fmt"
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// modelStatement reads a paragraph or an item in the data model. It reports whether it took the item's children too.
func (r *reader) modelStatement(b *md.Block) bool {
	s := r.scope()
	switch {
	case b.Text == "":
	case s.role == roleTableName:
		r.nameTable(s.subject, b.Text)
	case s.role == roleDescription:
		r.describeSubject(s.subject, b.Text)
	case s.role == roleStates && !s.ownRole && !strings.ContainsAny(b.Text, "→>"):
		r.noteIfRule(b)
	case s.role >= roleKey && s.role <= roleStates:
		r.ruleItem(b)
		return true
	case s.role == roleNotes || s.role == roleDefinition || s.role == roleEnums || s.role == roleParameters:
		r.noteIfRule(b)
	case r.justAdded(b.Line), r.inlineEntities(b):
	case s.inModel && b.Kind != md.Item && (s.level == nameLabel || s.subject == nil || len(s.subject.declarations) == 0) && labelsRow(b.Text) && r.entityBullet(b):
		return true
	case (s.role.isModel() || s.role == roleEntity && len(s.subject.declarations) == 0 && b.Kind == md.Item && !s.subject.marked) && r.entityBullet(b):
		return true
	case s.role == roleFields && s.subject != nil && b.Kind != md.Item && s.field == nil && len(lex.CodeSpans(b.Text)) > 1 && b.Text[0] == '`':
		r.declareListed(s.subject, b.Text, b.Line)
	default:
		if s.role == roleEntity && b.Kind != md.Item {
			r.describeSubject(s.subject, b.Text)
		}
		r.noteIfRule(b)
	}
	return false
}

// labelsRow is true of "**Dock**: id, code".
func labelsRow(text string) bool {
	label, value, bold, _ := cutLabel(text)
	return bold && listsRow(value) && headings.Get(lex.Fold(label)) == roleUnknown
}

func (r *reader) describeSubject(owner *subject, text string) {
	if owner != nil && owner.description == "" && len(owner.declarations) == 0 {
		owner.description = lex.Shorten(lex.Plain(text), 400)
	}
}

// inlineEntities reads "`users(id, name: string, age int, nick?)`", with or without its backticks.
func (r *reader) inlineEntities(b *md.Block) (found bool) {
	s := r.scope()
	codes := []string{lex.Plain(b.Text)}
	if spans := lex.CodeSpans(b.Text); len(spans) > 0 && lex.Has(spans[0].Code, '(') {
		codes = codes[:0]
		for _, span := range spans {
			codes = append(codes, span.Code)
		}
	} else if strings.HasPrefix(b.Text, "**") {
		return false
	}
	for _, code := range codes {
		code = lex.Narrow(code)
		name := lex.Ident(code)
		rest := code[len(name):]
		if len(codes) > 1 || strings.Contains(rest, ",") {
			rest = strings.TrimSpace(rest)
		}
		if !lex.IsIdent(name) || everyTableLeads.Starts(lex.Fold(name)) || !strings.HasPrefix(rest, "(") || isTableConstraint(code) || typeNames.Get(lex.Fold(name)) != "" && lex.Number(rest[1:]) != "" ||
			!s.role.isModel() && (s.subject == nil || entityKey(s.subject.name) != entityKey(name) && !strings.HasPrefix(rest, "(id,") && !s.lists(name)) {
			continue
		}
		list, after, closed := lex.Group(rest)
		if !closed {
			r.warn(r.at(b.Line), fmt.Sprintf("the fields of %q are never closed", brief(name)), `end them with ")"`)
			continue
		}
		if list == "" || lex.Trim(after) != "" && !strings.Contains(list, ",") || !strings.Contains(b.Text, "`") && !strings.Contains(list, ",") && !isID(list) {
			continue
		}
		if lead, rest, ok := strings.Cut(list, ":"); ok && lex.HasWide(lead) && attributeLeads.Get(lex.Fold(lead)) {
			list = rest
		}
		d := &declaration{naming: named(name), form: formList, pos: r.at(b.Line), inline: true}
		r.readDefinitions(d, list, b.Line)
		r.declare(d, s.subject)
		if found = true; ruleWords.In(lex.Fold(outsideCode(b.Text, after))) && len(codes) == 1 {
			d.addRule(lex.TrimLead(outsideCode(b.Text, after)), d.pos)
		}
	}
	return found
}

// lists is true of a heading such as "boats / docks" for each of its names.
func (s *scope) lists(name string) bool {
	return len(s.title) <= longestName && slices.Contains(lex.Split(lex.Plain(s.title), ",/&"), name)
}

// outsideCode returns the words beside an inline entity.
func outsideCode(text, after string) string {
	if spans := lex.CodeSpans(text); len(spans) > 0 && lex.Has(spans[0].Code, '(') {
		return text[:spans[0].Start] + text[spans[0].End:]
	}
	return after
}

func (r *reader) readDefinitions(d *declaration, list string, line int) {
	for _, item := range lex.Split(list, ",") {
		r.readDefinition(d, item, r.at(line))
	}
}

// readDefinition reads one field of an inline entity or of pseudo-code, where every word after the name is meant as a rule.
func (r *reader) readDefinition(d *declaration, item string, pos Pos) *field {
	if isTableConstraint(item) {
		r.noteOn(d, item, pos.Line, roleRules)
		return nil
	}
	name := lex.Ident(item)
	rest := item[len(name):]
	if !lex.IsIdent(name) || rest != "" && strings.IndexByte(" \t:?[(=", rest[0]) < 0 {
		if strings.Trim(item, ".…") != "" {
			r.warn(pos, fmt.Sprintf("%q in %q is not understood as a field", brief(item), brief(d.name)), "write it as `name` or `name: type`")
		}
		return nil
	}
	f := newField(name, pos)
	rest, f.Nullable = strings.CutPrefix(rest, "?")
	rest = lex.TrimLead(rest)
	if raw, after := cutType(rest); raw != "" && raw[0] != '[' && (parseType(raw).known || !traitWords.Starts(lex.Fold(rest))) {
		if inner, tail, ok := lex.Group(after); ok && parseType(raw).Type == Enum {
			raw, after = raw+"("+inner+")", tail
		}
		f.setType(raw)
		r.checkType(f)
		rest = after
	} else if strings.HasPrefix(rest, "[") {
		f.readTail(rest)
		rest = ""
	}
	if value, ok := strings.CutPrefix(rest, "="); ok {
		rest = "default " + value
	}
	if inner, after, ok := lex.Group(rest); ok {
		rest = f.takeType(inner, false) + ", " + after
	}
	f.readTraits(rest, asConstraint)
	d.fields = append(d.fields, f)
	return f
}
