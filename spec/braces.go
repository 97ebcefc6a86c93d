package spec

import (
	"cmp"
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

var (
	modifiers    = lex.NewSet("export|default|declare|abstract|public|private|protected|pub|readonly|final|data|sealed|val|var|let|late|virtual")
	typeKeywords = lex.NewSet("interface|type|class|struct|message|Table|table|entity|record")
)

func withoutModifiers(s string) string {
	s = strings.TrimPrefix(s, "pub(crate) ")
	for {
		word := lex.Word(s)
		if !modifiers.Get(word) || !strings.HasPrefix(s[len(word):], " ") || strings.HasPrefix(s[len(word):], " :") {
			return s
		}
		s = strings.TrimSpace(s[len(word):])
	}
}

// readBraces reads TypeScript, and what is written like it: Rust, Java, Protobuf, Mongoose and pseudo-code.
func (r *reader) readBraces(lines []md.Line, label string) {
	c := stripComments(lines, "//")
	isEntity := false // an "@Entity" came before
	for _, p := range joinContinued(c, c.pieces(0, len(c.text), "\n;")) {
		p = c.firstElement(p)
		header, start, end, hasBody := p.body('{')
		if strings.HasPrefix(header, "data class ") {
			header, start, end, hasBody = p.body('(')
		}
		header = withoutModifiers(header)
		keyword := lex.Word(header)
		name := lex.Ident(strings.TrimSpace(header[len(keyword):]))
		members := func() []piece { return joinContinued(c, c.pieces(start, end, "\n;,")) }
		switch {
		case strings.HasPrefix(header, "@"):
			isEntity = isEntity || strings.HasPrefix(header, "@Entity") || strings.HasPrefix(header, "@Table")
		case keyword == "enum" && hasBody:
			r.declareEnum(name, enumMembers(members()))
		case keyword == "model" && hasBody && name != "":
			r.readPrismaModel(name, p, c.pieces(start, end, "\n"))
		case keyword == "type" && !hasBody:
			_, union, _ := strings.Cut(header, "=")
			r.declareEnum(name, parseType(lex.Squash(union)).values)
		case typeKeywords.Get(keyword) && hasBody && name != "":
			d := &declaration{naming: naming{name: name, marked: isEntity}, form: formCode, pos: r.at(p.line), bases: append(basesIn(header), intersected(c.text[min(end+1, p.offset+len(p.text)):p.offset+len(p.text)])...), dropsLinks: isEntity}
			r.readType(d, members(), keyword == "interface" || keyword == "type" || keyword == "struct")
			isEntity = false
		case keyword == "function" || keyword == "async" || keyword == "fn":
			if !hasBody || r.scope().role.listsRequirements() {
				r.fencedSignature(header, p.comment, p.line)
			}
		case !hasBody && strings.Contains(header, "): "):
			r.fencedSignature(header, p.comment, p.line)
		case !hasBody && strings.Contains(header, "Table("):
			r.readTableCall(c, p)
		case !hasBody && r.scope().inModel && r.scope().unread == "" && (strings.Contains(header, "z.object(") || strings.Contains(header, ".define(")):
			r.warn(r.at(p.line), "a schema in Zod or Sequelize is not read", "list its fields in a table or an interface")
		case hasBody:
			r.readObject(header, p, members(), label)
		default:
			if header, start, end, ok := p.body('('); ok && strings.HasSuffix(header, "Schema") {
				if objects := c.pieces(start, end, ","); len(objects) > 0 {
					_, start, end, _ = objects[0].body('{')
					r.readObject(header, p, c.pieces(start, end, ",\n"), label)
				}
			}
		}
	}
}

// firstElement opens "[ { … } ]", a collection that is shown by one of its objects.
func (c *code) firstElement(p piece) piece {
	if _, start, end, ok := p.body('['); ok && p.text[0] == '[' {
		if elements := c.pieces(start, end, ","); len(elements) > 0 && elements[0].text[0] == '{' {
			return elements[0]
		}
	}
	return p
}

// joinContinued joins a union that is written one member to a line, and a brace on a line of its own.
func joinContinued(c *code, pieces []piece) []piece {
	joined := pieces[:0]
	for _, p := range pieces {
		if n := len(joined) - 1; n >= 0 && (p.text[0] == '|' || strings.IndexByte(":=|", joined[n].text[len(joined[n].text)-1]) >= 0 ||
			p.text[0] == '{' && lex.IsWordByte(joined[n].text[len(joined[n].text)-1])) {
			joined[n].text = c.text[joined[n].offset : p.offset+len(p.text)]
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

func basesIn(header string) []string {
	_, list, _ := strings.Cut(header, " extends ")
	list, _, _ = strings.Cut(list, " implements ")
	bases := lex.Split(list, ",")
	for i, base := range bases {
		bases[i] = strings.TrimPrefix(base, "mongoose.")
	}
	return bases
}

// intersected returns the types in the "& Timestamps" after a type's body.
func intersected(tail string) []string {
	if !strings.HasPrefix(strings.TrimSpace(tail), "&") {
		return nil
	}
	return lex.Split(tail, "&")
}

func enumMembers(members []piece) []EnumValue {
	var items []string
	for _, member := range members {
		name, value, _ := strings.Cut(member.text, "=")
		if value = strings.TrimSpace(value); isLiteral(value) && !lex.IsNumber(value) {
			items = append(items, value)
		} else if name = lex.Ident(name); name != "" {
			items = append(items, name)
		}
	}
	return enumValues(items)
}

// readType reads a type's members. In a strict language, one that is not optional is required.
func (r *reader) readType(d *declaration, members []piece, strict bool) {
	var methods []piece
	var annotations []string
	for _, member := range members {
		annotations, member.text = cutAnnotations(annotations, member.text)
		f := r.readMember(member)
		switch {
		case member.text == "" || isAccessor(member.text):
		case f != nil:
			isColumn := !slices.ContainsFunc(annotations, func(a string) bool { return !f.decorate(a) })
			if annotations = nil; !isColumn {
				continue
			}
			f.Required = f.Required || strict && !f.Nullable
			f.comment(member)
			d.fields = append(d.fields, f)
		case strings.Contains(member.text, "(") && member.text[0] != '#':
			methods = append(methods, member)
		}
	}
	if r.readMethods(d.name, methods); len(methods) > 0 && len(methods) >= len(d.fields) && !d.marked {
		d.doubt = "it is mostly methods, so it describes behaviour"
	}
	r.declareCode(d)
}

// readMember reads "name?: type", or "Type name" as Java and Protobuf have it. It returns nil for a method.
func (r *reader) readMember(member piece) *field {
	text := withoutModifiers(lex.Squash(member.text))
	name := lex.Ident(text)
	size := len(name)
	if value, quoted := lex.Quoted(text); quoted > 0 {
		name, size = value, quoted
	}
	f := newField(name, r.at(member.line))
	rest, optional := strings.CutPrefix(text[size:], "?")
	if rest, isTyped := strings.CutPrefix(strings.TrimLeft(rest, "! "), ":"); isTyped && name != "" {
		if rest = strings.TrimSpace(rest); strings.Contains(rest, "=>") && strings.HasPrefix(rest, "(") {
			return nil
		}
		f.Nullable = optional
		if f.readMemberType(rest); f.Type == Date && f.typeName == "Date" {
			f.Type = Time
		}
		return f
	}
	text, f.list = strings.CutPrefix(text, "repeated ")
	text, f.Nullable = strings.CutPrefix(text, "optional ")
	raw, rest := cutType(text)
	if f.Name = lex.Word(rest); raw == "" || f.Name == "" || raw == "static" || raw == "const" || raw == "reserved" || strings.HasPrefix(rest[len(f.Name):], "(") {
		return nil
	}
	if other, after := cutType(rest); parseType(other).known && lex.IsLower(raw[0]) && !parseType(raw).known { // DBML puts the name first
		f.Name, raw = raw, other
		defer f.readTraits(strings.Trim(after, "[]"), asConstraint)
	}
	if f.list {
		raw += "[]"
	}
	f.setType(raw)
	return f
}

func (f *field) readMemberType(text string) {
	if inner, _, ok := lex.Group(text); ok && text[0] == '{' && strings.HasPrefix(strings.TrimSpace(inner), "type:") {
		for _, option := range lex.Split(inner, ",") {
			if key, value, _ := strings.Cut(option, ":"); key == "type" {
				f.setType(strings.TrimSpace(value))
			} else {
				f.applyOption(key, strings.TrimSpace(value))
			}
		}
		return
	}
	if unquoted := lex.Unquote(text); unquoted != text && typeNames.Starts(lex.Fold(unquoted)) {
		text = unquoted
	}
	raw, rest := cutType(strings.TrimLeft(text, "| "))
	if f.setType(cmp.Or(raw, text)); raw == "" {
		return
	}
	if value, ok := strings.CutPrefix(rest, "="); ok {
		f.setCodeDefault(strings.TrimSpace(value))
	} else if rest == "!" {
		f.Required = true
	} else {
		f.readTraits(rest, asDescription)
	}
}

// readObject reads "Boat { … }", or a bare "{ … }" under an entity's heading, if its values are types and not sample data.
func (r *reader) readObject(header string, p piece, members []piece, label string) {
	s := r.scope()
	d := &declaration{form: formCode, pos: r.at(p.line)}
	typed := 0
	for _, member := range members {
		if f := r.readMember(member); f != nil {
			if f.comment(member); f.knownType && f.Type != JSON {
				typed++
			}
			d.fields = append(d.fields, f)
		}
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(header, "const "), "=")
	name = strings.TrimSuffix(strings.TrimRight(name, ": "), "Schema")
	switch {
	case !s.inModel && (s.subject == nil || !s.subject.marked):
	case 2*typed < len(d.fields) || typed == 0:
		if (header == "" || s.subject != nil && entityKey(name) == entityKey(s.subject.name)) && r.declareSample(d) {
			return
		}
		if len(d.fields) > 1 && label != "" {
			r.skip(d.pos, "the "+label+" object", "it is sample data")
		}
	case lex.IsIdent(name):
		d.name = name
		r.declareCode(d)
	case header == "" && s.subject != nil && s.subject.name != "":
		d.naming = s.subject.naming
		r.declareCode(d)
	}
}
