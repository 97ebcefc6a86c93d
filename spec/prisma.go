package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

func (r *reader) readPrisma(lines []md.Line) {
	c := stripComments(lines, "//")
	for _, p := range c.pieces(0, len(c.text), "\n") {
		header, start, end, ok := p.body('{')
		switch parts := strings.Fields(header); {
		case !ok || len(parts) != 2:
		case parts[0] == "enum":
			r.declareEnum(parts[1], enumMembers(c.pieces(start, end, "\n, ")))
		case parts[0] == "model":
			r.readPrismaModel(parts[1], p, c.pieces(start, end, "\n"))
		}
	}
}

func (r *reader) readPrismaModel(name string, p piece, members []piece) {
	d := &declaration{naming: naming{name: name}, form: formSchema, pos: r.at(p.line), dropsLinks: true}
	for _, member := range members {
		if attribute, isBlock := strings.CutPrefix(member.text, "@@"); isBlock {
			r.readPrismaBlockAttribute(d, attribute, member.line)
			continue
		}
		f := newField(lex.Ident(member.text), r.at(member.line))
		raw, rest := cutType(strings.TrimSpace(member.text[len(f.Name):]))
		if f.Name == "" || raw == "" {
			continue
		}
		f.setType(raw)
		f.Required = !f.Nullable
		isColumn := true
		for _, attribute := range lex.Split(rest, "@") {
			isColumn = r.readPrismaAttribute(d, f, attribute) && isColumn
		}
		if f.comment(member); isColumn {
			d.fields = append(d.fields, f)
		}
	}
	r.declare(d, r.scope().subject)
}

// readPrismaAttribute reports whether the field is still a column.
func (r *reader) readPrismaAttribute(d *declaration, f *field, attribute string) bool {
	name := qualifiedName(attribute)
	arguments, _, _ := lex.Group(attribute[len(name):])
	switch name {
	case "id":
		f.PrimaryKey = true
	case "unique":
		f.Unique = true
	case "updatedAt":
		f.AutoUpdate = true
	case "map":
		f.Column = lex.Unquote(arguments)
	case "default":
		if f.Generated = arguments == "autoincrement()" || arguments == "cuid()"; !f.Generated {
			f.setDefault(arguments)
		}
	case "relation":
		if from := namedArgument(arguments, "fields"); from != "" {
			text := "FOREIGN KEY (" + from + ") REFERENCES " + f.typeName + "(" + namedArgument(arguments, "references") + ")"
			if action := namedArgument(arguments, "onDelete"); action != "" {
				text += " ON DELETE " + action
			}
			r.noteOn(d, text, f.Line, roleRules)
		}
		return f.list
	default:
		if native := parseType(attribute); native.known && !f.list && strings.HasPrefix(name, "db.") && native.Type != "" {
			f.Type = native.Type
			f.setSize(native.size, native.scale)
		}
	}
	return true
}

func namedArgument(arguments, name string) string {
	for _, argument := range lex.Split(arguments, ",") {
		if value, ok := strings.CutPrefix(argument, name+":"); ok {
			return strings.Trim(value, " []")
		}
	}
	return ""
}

func (r *reader) readPrismaBlockAttribute(d *declaration, attribute string, line int) {
	name := lex.Word(attribute)
	arguments, _, _ := lex.Group(attribute[len(name):])
	var names []string
	if open := strings.IndexByte(arguments, '['); open >= 0 {
		list, _, _ := lex.Group(arguments[open:])
		for _, item := range lex.Split(list, ",") {
			names = append(names, lex.Ident(item))
		}
	}
	switch name {
	case "map":
		d.table = lex.Unquote(arguments)
	case "id":
		r.noteOn(d, "PRIMARY KEY ("+strings.Join(names, ", ")+")", line, roleRules)
	case "unique", "index":
		d.indexes = append(d.indexes, Index{Fields: names, Unique: name == "unique", Pos: r.at(line)})
	}
}
