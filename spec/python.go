package spec

import (
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// readPython reads dataclasses, the models of Pydantic, SQLAlchemy and Django, and pseudo-code in their style.
func (r *reader) readPython(lines []md.Line) {
	c := stripComments(withoutDocstrings(lines), "#")
	pieces := c.pieces(0, len(c.text), "\n")
	indent := func(p piece) int { return p.offset - c.starts[c.index(p.offset)] }
	for i := 0; i < len(pieces); {
		p, end := pieces[i], i+1
		var members []piece
		for ; end < len(pieces) && indent(pieces[end]) > indent(p); end++ {
			if indent(pieces[end]) == indent(pieces[i+1]) {
				members = append(members, pieces[end])
			}
		}
		isStub := len(members) == 0 || len(members) == 1 && (members[0].text == "..." || members[0].text == "pass")
		if header, isClass := strings.CutPrefix(p.text, "class "); isClass {
			r.readClass(header, p, members)
		} else if isDef(p.text) && isStub || r.scope().role.listsRequirements() && (isDef(p.text) || strings.Contains(p.text, "->")) {
			r.fencedSignature(p.text, p.comment, p.line)
		}
		i = end
	}
}

func isDef(s string) bool { return strings.HasPrefix(s, "def ") || strings.HasPrefix(s, "async def ") }

func withoutDocstrings(lines []md.Line) []md.Line {
	lines = slices.Clone(lines)
	inside := false
	for i, line := range lines {
		marks := strings.Count(line.Text, `"""`) + strings.Count(line.Text, "'''")
		if inside || marks > 0 {
			lines[i].Text = ""
		}
		inside = inside != (marks%2 == 1)
	}
	return lines
}

func (r *reader) readClass(header string, p piece, members []piece) {
	d := &declaration{naming: naming{name: lex.Ident(header)}, form: formCode, pos: r.at(p.line)}
	bases, _, _ := lex.Group(header[len(d.name):])
	if strings.Contains(bases, "Enum") || strings.Contains(bases, "Choices") {
		r.declareEnum(d.name, enumMembers(members))
		return
	}
	for _, base := range lex.Split(bases, ",") {
		if base == "table=True" || base == "models.Model" || base == "db.Model" {
			d.form, d.dropsLinks = formSchema, true
		} else if !strings.Contains(base, "=") {
			d.bases = append(d.bases, lastOf(strings.Split(base, ".")))
		}
	}
	var methods []piece
	for _, member := range members {
		member.text = strings.TrimPrefix(member.text, "- ")
		name, value, _ := strings.Cut(member.text, "=")
		switch name = lex.Ident(name); {
		case isDef(member.text):
			methods = append(methods, member)
		case name == "__tablename__":
			d.table, d.form, d.dropsLinks = lex.Unquote(value), formSchema, true
		case name == "__table_args__":
			r.readTableArguments(d, value, member.line)
		case name != "" && name != "class" && name != "model_config" && (name[0] != '_' || name == "_id"):
			if f := r.readAttributeOfClass(name, member); f != nil {
				d.fields = append(d.fields, f)
			}
		}
	}
	r.readMethods(d.name, methods)
	if d.name != "" {
		r.declareCode(d)
	}
}

func (r *reader) readTableArguments(d *declaration, value string, line int) {
	for _, argument := range lex.Split(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(value), "("), ")"), ",") {
		call := lastOf(strings.Split(qualifiedName(argument), "."))
		list, _, _ := lex.Group(argument[len(qualifiedName(argument)):])
		names := slices.DeleteFunc(lex.Split(list, ","), func(s string) bool { return !isLiteral(s) })
		switch {
		case len(names) == 0:
		case call == "UniqueConstraint":
			r.noteOn(d, "UNIQUE ("+strings.Join(names, ", ")+")", line, roleRules)
		case call == "CheckConstraint":
			r.noteOn(d, "CHECK ("+lex.Unquote(names[0])+")", line, roleRules)
		case call == "Index" && !strings.Contains(list, "unique"):
			r.noteOn(d, "INDEX ("+strings.Join(names[1:], ", ")+")", line, roleRules)
		default:
			r.noteOn(d, lex.Squash(argument), line, roleStates)
		}
	}
}

// readAttributeOfClass returns nil for what is no column.
func (r *reader) readAttributeOfClass(name string, member piece) *field {
	f := newField(name, r.at(member.line))
	annotation, value := lex.Squash(member.text[len(name):]), ""
	if equals := lex.Index(annotation, "="); equals >= 0 {
		annotation, value = annotation[:equals], strings.TrimSpace(annotation[equals+1:])
	}
	annotation, annotated := strings.CutPrefix(strings.TrimSpace(annotation), ":")
	if annotated {
		raw, rest := cutType(strings.TrimSpace(annotation))
		f.setType(lex.Unquote(raw))
		f.readTraits(rest, asDescription)
	}
	call := lastOf(strings.Split(qualifiedName(value), "."))
	arguments, _, isCall := lex.Group(value[len(qualifiedName(value)):])
	switch {
	case strings.EqualFold(call, "relationship") || call == "ManyToManyField" || strings.Contains(annotation, "ClassVar"):
		return nil
	case isCall && (call == "Column" || call == "mapped_column" || call == "field" || call == "ForeignKey" || strings.HasSuffix(call, "Field")):
		f.readColumnCall(call, arguments)
	case !annotated:
		return nil
	case value != "":
		f.setCodeDefault(value)
	}
	f.comment(member)
	return f
}

func (f *field) readColumnCall(call, arguments string) {
	isLink := call == "ForeignKey" || call == "OneToOneField"
	if isLink {
		f.Column, f.Unique = f.Name+"_id", call == "OneToOneField"
	} else if f.RawType == "" && call != "Field" && strings.HasSuffix(call, "Field") {
		f.setType(call)
	}
	for i, argument := range lex.Split(arguments, ",") {
		key, value, isNamed := strings.Cut(argument, "=")
		inner, _, _ := lex.Group(argument[len(qualifiedName(argument)):])
		switch {
		case isNamed && lex.IsWord(strings.TrimSpace(key)):
			f.applyOption(strings.TrimSpace(key), strings.TrimSpace(value))
		case isLink && i == 0:
			f.reference().Entity = lastOf(strings.Split(lex.Unquote(argument), "."))
		case strings.HasSuffix(qualifiedName(argument), "ForeignKey"):
			target, options, _ := strings.Cut(inner, ",")
			f.applyOption("references", target)
			f.reference().OnDelete = actionIn(lex.Fold(options))
		case call == "Field" && argument != "...":
			f.setCodeDefault(argument)
		case strings.HasSuffix(qualifiedName(argument), "Enum") && lex.IsWord(inner):
			f.setType(inner)
		case parseType(argument).known:
			f.setType(argument)
		}
	}
}
