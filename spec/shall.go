package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

var (
	entityNouns      = lex.NewSet("model|entity|table|实体|模型")
	entityAdjectives = lex.NewSet("join|junction|orm|prisma|database|data|domain|sqlalchemy|关联")
)

// entityNamedIn finds the name in "an Order model" and "Order 实体", and where the noun ends. It is empty if there is none.
func entityNamedIn(text string) (name string, end int) {
	folded := lex.Fold(text[:min(len(text), longestMentionText)])
	for {
		_, start, stop := entityNouns.Find(folded[end:])
		if start < 0 {
			return "", 0
		}
		before := strings.TrimSpace(folded[end : end+start])
		_, adjective := entityAdjectives.Suffix(before)
		before = strings.TrimRight(folded[:end+strings.Index(folded[end:], before)+adjective], " ")
		quoted := strings.HasSuffix(before, "`")
		before = strings.TrimSuffix(before, "`")
		from := len(before)
		for from > 0 && lex.IsWordByte(before[from-1]) {
			from--
		}
		name, end = text[from:len(before)], end+stop
		if lex.IsWord(name) && !subjectFillers.Get(before[from:]) && (quoted || lex.IsUpper(name[0]) && name != strings.ToUpper(name)) {
			return name, end
		}
	}
}

// obligedFields reads the fields that one SHALL sentence lists.
func (r *reader) obligedFields(sentence string, line int) bool {
	return r.leadToList(sentence, line) || r.bracketedFields(sentence, line) || strings.Count(sentence, "`") >= 4 && r.quotedFields(sentence, line)
}

// bracketedFields reads "The system SHALL add a Boat entity (id, name, seats)".
func (r *reader) bracketedFields(sentence string, line int) (found bool) {
	for range 4 {
		name, end := entityNamedIn(sentence)
		if name == "" || negations.In(lex.Fold(sentence[:end])) {
			break
		}
		sentence = strings.TrimSpace(sentence[end:])
		list, _, ok := lex.Group(sentence)
		if !ok || sentence[0] != '(' || len(lex.Split(list, ",")) < 3 || openEnded.Starts(lex.Fold(list)) || !lex.HasWide(list) && !isID(lex.Word(lex.Plain(list))) {
			continue
		}
		if owner := r.ownerOf(fieldLead{owner: name, named: true}, line); owner != nil {
			r.declareListed(owner, list, line)
			found = true
		}
	}
	return found
}

// quotedFields reads "The Route model SHALL contain `id`, `depot_id` and `stops` fields".
// Without a key the list is taken to add to an entity, as it may be only a part of one.
func (r *reader) quotedFields(sentence string, line int) bool {
	folded := lex.Fold(sentence)
	_, start, end := haveVerbs.Find(folded)
	if start < 0 || negations.In(folded[:start]) {
		return false
	}
	name, _ := entityNamedIn(sentence[:start])
	named := name != ""
	if !named {
		var ok bool
		if name, ok = leadOwner(sentence[:start]); !ok || name == "" || !strings.Contains(sentence[:start], name) {
			return false
		}
	}
	fields := r.quotedItems(sentence[end:], r.at(line))
	if len(fields) < 2 {
		return false
	}
	switch owner := r.ownerOf(fieldLead{owner: name, named: named}, line); {
	case owner == nil:
		return false
	case hasKey(name, fields):
		r.declareAs(owner, formList, fields)
	case named || fieldNoun.In(folded):
		r.declare(&declaration{naming: owner.naming, form: formList, pos: r.at(line), adds: true, fields: fields}, nil)
	}
	return true
}

// quotedItems reads a list whose every item has its name in backticks. It is nil for any other list.
func (r *reader) quotedItems(list string, pos Pos) []*field {
	var fields []*field
	for _, item := range splitAttributes(strings.TrimRight(list, ".。 ")) {
		spans := lex.CodeSpans(item)
		if len(spans) == 0 {
			return nil
		}
		span := spans[0]
		if len(spans) == 2 && throughWords.Get(strings.TrimSpace(item[span.End:spans[1].Start])) { // "a `Dock` via `dockId`"
			span = spans[1]
		}
		code := span.Code
		if raw, name := cutType(code); lex.IsWord(name) && looksLikeType(raw) {
			code = name + ": " + raw
		}
		read, how := r.readFields("`"+code+"`"+item[span.End:], pos)
		if how != sureField {
			return nil
		}
		for _, f := range read {
			f.readAdjectives(item[:spans[0].Start])
			f.Description = ""
		}
		fields = append(fields, read...)
	}
	return fields
}

// readAdjectives reads the type and the flags in "a nullable timestamp".
func (f *field) readAdjectives(text string) {
	for _, word := range strings.Fields(lex.Fold(text)) {
		if parseType(word).known && f.RawType == "" {
			f.setType(word)
		} else if isFlag(word) {
			f.understand(word, asConstraint)
		}
	}
}

// labelledCommon reads "Common fields: `id`, `created_at`" where it stands over the tables.
func (r *reader) labelledCommon(b *md.Block) bool {
	label, value, _, _ := cutLabel(b.Text)
	if folded := lex.Fold(label); !r.scope().role.isModel() || !commonFields.Get(folded) && folded != "通用" || hasException(lex.Fold(value)) {
		return false
	}
	d := &declaration{naming: naming{name: everyTable}, form: formList, pos: r.at(b.Line), adds: true}
	for _, span := range lex.CodeSpans(value) {
		if names := lex.Split(span.Code, ",/"); allIdentifiers(names) {
			for _, name := range names {
				d.fields = append(d.fields, newField(name, d.pos))
			}
		}
	}
	r.declare(d, nil)
	return d.fields != nil
}

// listsNames is true of a sentence which says that something must have three or more names in backticks.
func listsNames(sentence string) bool {
	folded := lex.Fold(sentence)
	_, start, end := haveVerbs.Find(folded)
	return start >= 0 && modalVerbs.In(folded[:start]) && !negations.In(folded[:start]) && len(lex.CodeSpans(sentence[end:])) > 2
}
