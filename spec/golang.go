package spec

import (
	"cmp"
	"reflect"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// readGo reads structs and signatures. It does without go/parser, since a spec's Go is seldom a whole, valid file.
func (r *reader) readGo(lines []md.Line) {
	c := stripComments(lines, "//")
	structs := map[string]*declaration{}
	for _, p := range goDeclarations(c) {
		header, start, end, hasBody := p.body('{')
		parts := strings.Fields(header)
		if len(parts) == 2 && parts[1] == "struct" {
			parts = append([]string{"type"}, parts...)
		}
		switch {
		case len(parts) == 3 && parts[0] == "type" && parts[2] == "struct" && hasBody:
			structs[parts[1]] = r.readStruct(parts[1], p, c.pieces(start, end, "\n;"))
		case len(parts) == 3 && parts[0] == "type" && parts[2] == "interface" && hasBody:
			r.readMethods(parts[1], c.pieces(start, end, "\n;"))
		case strings.HasPrefix(header, "func (") && strings.Contains(header, "TableName()"):
			receiver, _, _ := lex.Group(header[len("func "):])
			_, name, _ := strings.Cut(p.text, `"`)
			if d := structs[strings.TrimPrefix(lastOf(strings.Fields(receiver)), "*")]; d != nil && lex.Word(name) != "" {
				d.table, d.form = lex.Word(name), formSchema
			}
		case strings.HasPrefix(header, "func ") && (!hasBody || r.scope().role.listsRequirements()):
			r.fencedSignature(header, p.comment, p.line)
		case !hasBody && r.scope().role.listsRequirements():
			r.fencedSignature(header, p.comment, p.line)
		case header == "const" || strings.HasPrefix(header, "const ("):
			if _, start, end, ok := p.body('('); ok {
				r.readConstants(c.pieces(start, end, "\n"))
			}
		}
	}
}

// goDeclarations opens each "type ( … )".
func goDeclarations(c *code) (all []piece) {
	for _, p := range c.pieces(0, len(c.text), "\n") {
		if header, start, end, ok := p.body('('); ok && header == "type" {
			all = append(all, c.pieces(start, end, "\n")...)
		} else {
			all = append(all, p)
		}
	}
	return all
}

// readMethods reads the operations of a service or a repository.
func (r *reader) readMethods(owner string, members []piece) {
	if !serviceWords.Get(lastWord(owner)) && !r.scope().role.listsRequirements() {
		return
	}
	for _, member := range members {
		header, _, _, _ := member.body('{')
		if name, arrow, ok := strings.Cut(header, ": ("); ok && lex.IsWord(name) {
			header = name + "(" + arrow
		}
		r.fencedSignature(header, member.comment, member.line)
	}
}

// readConstants reads `StatusFree Status = "free"`.
func (r *reader) readConstants(members []piece) {
	values := map[string][]EnumValue{}
	for _, member := range members {
		left, value, _ := strings.Cut(member.text, "=")
		if parts := strings.Fields(left); len(parts) == 2 && isLiteral(strings.TrimSpace(value)) {
			values[parts[1]] = append(values[parts[1]], EnumValue{Value: lex.Unquote(value)})
			r.declareEnum(parts[1], values[parts[1]])
		}
	}
}

func (r *reader) readStruct(name string, p piece, members []piece) *declaration {
	d := &declaration{naming: naming{name: name}, form: formCode, pos: r.at(p.line), dropsLinks: true, embeds: true}
	for _, member := range members {
		text, tag, _ := strings.Cut(member.text, "`")
		tags := reflect.StructTag(strings.TrimSuffix(tag, "`"))
		names := lex.Split(text, ",")
		if len(names) == 0 || lex.Word(strings.TrimPrefix(names[0], "*")) == "" {
			continue
		}
		last, raw, typed := strings.Cut(lex.Squash(lastOf(names)), " ")
		if !typed {
			r.embed(d, strings.TrimPrefix(last, "*"), member.line)
			continue
		}
		gorm := tags.Get("gorm")
		if strings.HasPrefix(gorm, "-") || tags.Get("db") == "-" || linkTags.In(lex.Fold(gorm)) {
			continue
		}
		names[len(names)-1] = last
		for _, name := range names {
			f := newField(name, r.at(member.line))
			f.setType(raw)
			f.Column, _, _ = strings.Cut(tags.Get("db"), ",")
			r.readGormTag(d, f, gorm)
			if checks := cmp.Or(tags.Get("validate"), tags.Get("binding")); checks != "" {
				f.addRule("validated as " + checks)
			}
			f.comment(member)
			d.fields = append(d.fields, f)
		}
	}
	r.declareCode(d)
	return d
}

var linkTags = lex.NewSet("foreignkey|many2many|polymorphic")

func (r *reader) embed(d *declaration, base string, line int) {
	if base != "gorm.Model" {
		d.bases = append(d.bases, lastOf(strings.Split(base, ".")))
		return
	}
	for _, definition := range []string{"ID uint primary key", "CreatedAt time.Time", "UpdatedAt time.Time", "DeletedAt gorm.DeletedAt"} {
		r.readDefinition(d, definition, r.at(line))
	}
}

func (r *reader) readGormTag(d *declaration, f *field, tag string) {
	if tag != "" {
		d.marked = true
	}
	for _, setting := range lex.Split(tag, ";") {
		key, value, _ := strings.Cut(setting, ":")
		index, _, _ := strings.Cut(value, ",")
		switch folded := lex.Fold(key); {
		case folded == "type" && parseType(value).known:
			f.setType(value)
		case folded == "default":
			f.setDefault(value)
		case (folded == "uniqueindex" || folded == "index") && index != "":
			d.addToIndex(index, f, folded == "uniqueindex" || strings.Contains(value, ",unique"))
		case folded == "uniqueindex" || folded == "unique_index":
			f.Unique = true
		case folded == "check" && applyCheck(value, f.only):
		default:
			f.applyOption(key, value)
		}
	}
}

// addToIndex builds an index that spans every field which names it.
func (d *declaration) addToIndex(name string, f *field, unique bool) {
	for i := max(0, len(d.indexes)-64); i < len(d.indexes); i++ {
		if d.indexes[i].Name == name {
			d.indexes[i].Fields = append(d.indexes[i].Fields, f.Name)
			return
		}
	}
	d.indexes = append(d.indexes, Index{Name: name, Fields: []string{f.Name}, Unique: unique, Pos: f.Pos})
}
