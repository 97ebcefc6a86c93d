package spec

import (
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// readPseudo reads "boats ( id: uuid … )", which looks like SQL and is not.
func (r *reader) readPseudo(lines []md.Line) {
	s := r.scope()
	inModel := s.inModel || s.subject != nil && s.subject.marked
	if !inModel && (s.role.listsRequirements() || s.role == roleAPI || s.role == roleParameters) {
		return
	}
	c := stripComments(lines, "--", "# ", "//")
	for _, p := range c.pieces(0, len(c.text), "\n;") {
		header, start, end, ok := p.body('(')
		name := lex.Unquote(strings.TrimPrefix(strings.TrimPrefix(header, "TABLE "), "Table "))
		if !ok || !lex.IsIdent(name) || end+1 < p.offset+len(p.text) || isTableConstraint(p.text) || sqlWords.Get(lex.Fold(name)) {
			continue
		}
		items := c.pieces(start, end, ",\n")
		d := &declaration{naming: named(name), form: formList, pos: r.at(p.line), inline: true}
		if len(items) < 2 || !lex.IsIdent(lex.Ident(items[0].text)) || items[0].line == p.line && !isIdentifierList(c.text[start:end]) {
			continue
		}
		if !inModel {
			if !isID(lex.Word(items[0].text)) && (items[0].line == p.line || linkTarget(lex.Word(items[0].text)) == "") {
				continue
			}
			d.setting = &setting{announced: items[0].line > p.line}
		}
		for _, item := range items {
			if f := r.readDefinition(d, item.text, r.at(item.line)); f != nil {
				f.comment(item)
			}
		}
		r.declare(d, s.subject)
	}
}

var sqlWords = lex.NewSet("values|in|and|or|where|on|as|exists|select|coalesce|using|count|sum")

// readOutline reads fields drawn one to a line, under the entity's name or under its heading.
func (r *reader) readOutline(lines []md.Line) {
	s := r.scope()
	inModel := (s.inModel || s.subject != nil && s.subject.marked) && (s.role == roleEntity || s.role == roleFields || s.role.isModel())
	if !inModel && (s.role != roleUnknown || s.level < 2) {
		return
	}
	owner := s.subject
	d, typed, others := &declaration{}, 0, 0
	flush := func() {
		if owner != nil && owner.name != "" && len(d.fields) > 1 && others == 0 && isOutlineOfFields(owner.name, d.fields, typed, inModel) {
			r.declareAs(owner, formList, d.fields)
		}
		d, typed, others = &declaration{}, 0, 0
	}
	for i, line := range lines {
		text := lex.Squash(strings.TrimLeft(line.Text, " \t-*│├└─"))
		title := strings.TrimSuffix(lex.Narrow(text), ":")
		if text == "" || markAt(strings.TrimSpace(line.Text), []string{"-- ", "# ", "//"}) != "" {
			continue
		}
		if label, _, _, _ := cutLabel(text); isTableConstraint(text) || constraintRows.Starts(lex.Fold(text)) && lex.IsUpper(text[0]) && strings.Contains(text, "(") || len(d.fields) > 0 && isPartLabel(label, false, &md.Block{Text: text}) {
			r.addNote(roleRules, text, line.Number).subject = owner
			continue
		}
		if name := nameIn(title); strings.HasPrefix(line.Text, text[:1]) && name.name != "" && !strings.Contains(name.name, " ") && (name.marked || !strings.Contains(title, ": ")) &&
			(lex.IsUpper(title[0]) || title != lex.Narrow(text) || i+1 < len(lines) && isBranch(lines[i+1].Text) || lex.IsIdent(title) && d.fields == nil && !isID(title)) {
			flush()
			if owner = r.newSubject(title, &scope{line: line.Number}); title == "DECLARE" || title == "BEGIN" {
				owner = nil // a stored procedure's variables
			}
			continue
		}
		text, comment := cutComment(text)
		fields, how := r.readOutlineLine(strings.TrimSuffix(text, ","), r.at(line.Number))
		if how < bareName || strings.HasSuffix(text, "(") {
			others++
			continue
		}
		for _, f := range fields {
			f.comment(piece{comment: comment})
		}
		if d.fields = append(d.fields, fields...); fields[0].knownType {
			typed++
		}
	}
	flush()
}

// isOutlineOfFields asks more outside the data model, where an outline may be of settings or a message.
func isOutlineOfFields(name string, fields []*field, typed int, inModel bool) bool {
	if inModel {
		return 2*typed > len(fields) || hasKey(name, fields)
	}
	return fields[0].PrimaryKey || 2*typed > len(fields) && isID(fields[0].Name)
}

func isBranch(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "├") || strings.HasPrefix(line, "  ") && isID(lex.Word(strings.TrimLeft(line, " -")))
}

// readOutlineLine reads "id, state (free/out), oars[]", where each name has its own remark, or else one field.
func (r *reader) readOutlineLine(text string, pos Pos) ([]*field, certainty) {
	text = lex.Narrow(text)
	if name, rest, _ := strings.Cut(text, " "); looksLikeIdentifier(name) && typeNames.Starts(lex.Fold(rest)) {
		text = name + ": " + rest
	}
	items := lex.Split(text, ",")
	if len(items) < 2 || lex.Index(text, ":") >= 0 || slices.ContainsFunc(items, isNoLoneName) {
		return r.readFields(text, pos)
	}
	var fields []*field
	for _, item := range items {
		read, _ := r.readFields(item, pos)
		fields = append(fields, read...)
	}
	return fields, bareName
}

func isNoLoneName(item string) bool {
	_, _, how := cutFieldNames(item)
	return how < bareName || isFlag(item)
}

// cutComment parts a line of pseudo-code, whose comment may be marked as in any language.
func cutComment(line string) (text, comment string) {
	for _, mark := range []string{" // ", " -- ", " # "} {
		if text, comment, ok := strings.Cut(line, mark); ok {
			return text, comment
		}
	}
	return line, ""
}
