package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// readMermaid reads an erDiagram or a classDiagram. Other diagrams declare nothing.
func (r *reader) readMermaid(lines []md.Line) {
	var open *declaration
	isER := false
	for i, line := range lines {
		text, _, _ := strings.Cut(strings.TrimSpace(line.Text), "%%")
		header, rest, opens := strings.Cut(text, "{")
		switch {
		case !isER && strings.HasPrefix(text, "classDiagram"):
			r.readClassDiagram(lines[i+1:])
			return
		case !isER:
			isER = strings.HasPrefix(text, "erDiagram")
		case open == nil && r.readCrowsFeet(text, line.Number):
		case open == nil && opens:
			name, alias, _ := strings.Cut(strings.TrimSpace(header), "[")
			open = &declaration{naming: diagramName(name), form: formDiagram, pos: r.at(line.Number)}
			open.addAside(strings.Trim(alias, `"] `))
			r.declare(open, nil)
			text = rest
			fallthrough
		case open != nil:
			text, closes := strings.CutSuffix(strings.TrimSpace(text), "}")
			if r.readAttribute(open, text, line.Number); closes {
				open = nil
			}
		}
	}
}

// diagramName takes no table name from capitals, which diagrams use for every entity.
func diagramName(written string) naming {
	name := lex.Unquote(written)
	if name == strings.ToUpper(name) {
		return naming{name: name}
	}
	return named(name)
}

// readAttribute reads `uuid dock_id PK,FK "a comment"`.
func (r *reader) readAttribute(d *declaration, text string, line int) {
	text, comment, _ := strings.Cut(text, `"`)
	raw, rest := cutType(strings.TrimSpace(text))
	name := lex.Ident(strings.TrimPrefix(rest, "*"))
	if name == "" {
		if strings.TrimSpace(text) != "" {
			r.warn(r.at(line), "this attribute is not understood", `write its type, then its name, as in "string title"`)
		}
		return
	}
	if parseType(name).known && !parseType(raw).known && lex.IsLower(raw[0]) {
		raw, name, rest = name, raw, raw+rest[len(name):]
	}
	f := newField(name, r.at(line))
	f.setType(raw)
	f.readTraits(strings.TrimPrefix(strings.TrimPrefix(rest, "*"), name), asConstraint)
	f.comment(piece{comment: strings.TrimSuffix(strings.TrimSpace(comment), `"`)})
	d.fields = append(d.fields, f)
}

// readCrowsFeet reads `DOCK ||--o{ BOAT : holds`.
func (r *reader) readCrowsFeet(text string, line int) bool {
	link, _, _ := strings.Cut(text, ":")
	at := max(strings.Index(link, "--"), strings.Index(link, ".."))
	if at < 3 || at+4 >= len(link) || strings.Trim(link[at-2:at+4], "|o{}-.") != "" {
		return false
	}
	left, right := lex.Unquote(link[:at-2]), lex.Unquote(link[at+4:])
	relation := Relation{Kind: HasOne, Entity: right, Pos: r.at(line)}
	switch manyLeft, manyRight := link[at-2] == '}', link[at+3] == '{'; {
	case manyLeft && manyRight:
		relation.Kind = ManyToMany
	case manyLeft:
		relation.Kind = BelongsTo
	case manyRight:
		relation.Kind = HasMany
	}
	r.relate(left, relation)
	return true
}

// readClassDiagram reads the classes that list their members, which are weighed as any other code is.
func (r *reader) readClassDiagram(lines []md.Line) {
	var name piece
	var members []piece
	for _, line := range lines {
		text := strings.TrimLeft(line.Text, " \t+-#~")
		switch header, isClass := strings.CutPrefix(text, "class "); {
		case isClass && strings.HasSuffix(text, "{"):
			name, members = piece{text: lex.Ident(header), line: line.Number}, nil
		case name.text == "" || text == "":
		case strings.HasPrefix(text, "<<enum"):
			name.text = ""
		case text == "}":
			r.readType(&declaration{naming: naming{name: name.text}, form: formCode, pos: r.at(name.line)}, members, false)
			name.text = ""
		case !strings.HasPrefix(text, "<<") && !strings.Contains(text, "("):
			members = append(members, piece{text: strings.Replace(strings.Replace(text, "~", "<", 1), "~", ">", 1), line: line.Number})
		}
	}
}
