package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// everyTable stands for the entity in "every table also has: …".
const everyTable = "*"

var (
	everyTableLeads = lex.NewSet("every table|all tables|each table|all entities|every entity|all models|所有表|每张表|每个表|所有数据表|所有实体")
	commonFields    = lex.NewSet("common fields|common columns|base fields|shared fields|audit fields|audit columns|standard fields|" +
		"通用字段|公共字段|基础字段|审计字段|共用栏位|通用栏位")
	gainVerbs   = lex.NewSet("have|has|gains|gain|include|includes|carry|carries|add|adds|新增|增加|添加")
	columnNouns = lex.NewSet("column|field|字段|栏位")
	exceptions  = lex.NewSet("except|unless|but|most|some|除")
)

// sentences reads the fields that prose gives an entity, wherever the prose stands.
func (r *reader) sentences(b *md.Block) {
	s := r.scope()
	if s.role == roleParameters || s.role == roleQuestions || s.role == roleEdgeCases || s.role == roleAPI {
		return
	}
	if !strings.ContainsAny(b.Text, "`:：") || s.role.isModel() && strings.HasPrefix(b.Text, "**") && b.Kind == md.Item {
		return
	}
	if r.everyTableHas(b) {
		return
	}
	if lead, ok := readFieldLead(b.Text); ok && lead.list != "" {
		if owner := r.ownerOf(lead, b.Line); owner != nil {
			r.declareListed(owner, lead.list, b.Line)
		}
	} else if strings.Count(b.Text, "`") >= 4 {
		for _, sentence := range lex.Sentences(b.Text) {
			r.addedColumn(sentence, b.Line)
		}
	}
}

// everyTableHas reads "Every table also has `created_at` and `updated_at`".
func (r *reader) everyTableHas(b *md.Block) bool {
	text := lex.Narrow(lex.Unmark(b.Text))
	folded := lex.Fold(text)
	_, size := everyTableLeads.Prefix(folded)
	if size == 0 || negations.In(folded) || exceptions.In(folded) {
		return false
	}
	_, start, end := haveVerbs.Find(folded)
	if start < 0 || start-size > 16 {
		return false
	}
	list := lex.Sentences(text[end:] + " ")
	if len(list) == 0 {
		return false
	}
	d := &declaration{naming: naming{name: everyTable}, form: formList, pos: r.at(b.Line), adds: true}
	for _, item := range splitAttributes(afterLead(list[0])) {
		fields, how := r.readFields(strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(item, "and "), "an "), "a "), d.pos)
		if how < bareName {
			return false
		}
		for _, f := range fields {
			f.Description = ""
		}
		d.fields = append(d.fields, fields...)
	}
	r.declare(d, nil)
	return true
}

// addedColumn reads "The `boats` table SHALL have a nullable `sunk_at` timestamp column".
func (r *reader) addedColumn(sentence string, line int) {
	spans := lex.CodeSpans(sentence)
	if len(spans) != 2 || !lex.IsWord(spans[0].Code) || !lex.IsWord(spans[1].Code) {
		return
	}
	before, between, after := lex.Fold(sentence[:spans[0].Start]), lex.Fold(sentence[spans[0].End:spans[1].Start]), lex.Fold(sentence[spans[1].End:])
	table, name, around := spans[0].Code, spans[1].Code, after
	_, _, verbEnd := gainVerbs.Find(between)
	switch {
	case negations.In(before + between):
		return
	case verbEnd >= 0 && len(between) < 60:
		around = between[verbEnd:] + " " + after
	case (strings.Contains(before, "add") || strings.Contains(between, "added")) && (strings.HasSuffix(between, " to ") || strings.HasSuffix(between, " to the ")):
		table, name, around = name, table, before+" "+between
	default:
		return
	}
	_, noun, _ := columnNouns.Find(around)
	if noun < 0 || noun > 48 || strings.Contains(around[:noun], " on ") || strings.Contains(around[:noun], "index") {
		return
	}
	f := newField(name, r.at(line))
	for _, word := range strings.Fields(around[:noun]) {
		if parseType(word).known && f.RawType == "" {
			f.setType(word)
		} else if kind := traitWords.Get(word); kind == traitNullable || kind == traitRequired || kind == traitUnique {
			f.understand(word, asConstraint)
		}
	}
	r.declare(&declaration{naming: named(table), form: formList, pos: f.Pos, adds: true, fields: []*field{f}}, nil)
}

// addCommonFields gives each entity that has fields those that the spec says all tables have.
func (m *model) addCommonFields() {
	const mostCommonFields = 32
	var common []*field
	for _, d := range m.declarations {
		if d.name == everyTable {
			common = append(common, d.fields[:min(len(d.fields), mostCommonFields-len(common))]...)
		}
	}
	for _, e := range m.entities {
		keyed := hasKey(e.Name, e.fields)
		for _, f := range common {
			if copied := *f; len(e.fields) > 0 && e.field(f.Name) == nil && (!keyed || !f.PrimaryKey && !isID(f.Name)) {
				copied.rules = append([]string(nil), f.rules...)
				e.add([]*field{&copied})
			}
		}
	}
}
