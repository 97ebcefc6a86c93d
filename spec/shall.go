package spec

import (
	"fmt"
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
		if lex.IsWord(name) && !subjectFillers.Get(before[from:]) && !databaseNames.Get(before[from:]) && (quoted || lex.IsUpper(name[0]) && name != strings.ToUpper(name) && !scaffolding.Get(before[from:])) {
			return name, end
		}
	}
}

// obligedFields reads the fields that one SHALL sentence lists.
func (r *reader) obligedFields(sentence string, line int) bool {
	if r.leadToList(sentence, line) || r.storedRecords(sentence, line) || r.bracketedFields(sentence, line) {
		return true
	}
	if strings.Count(sentence, "`") >= 4 {
		return r.quotedFields(sentence, line) || r.definedTable(sentence, line)
	}
	return r.plainFields(sentence, line)
}

// listVerb finds the verb that leads to a list: the first after the table's name, or else the first of all.
func listVerb(sentence string) (start, end int) {
	folded := lex.Fold(sentence)
	if _, after := entityNamedIn(sentence); after > 0 && !strings.Contains(sentence[:after], ",") {
		if _, start, end = haveVerbs.Find(folded[after:]); start >= 0 && start < 24 {
			return after + start, after + end
		}
	}
	_, start, end = haveVerbs.Find(folded)
	return start, end
}

var keepsEach = lex.NewSet("persist each|persist every|store each|store every")

// plainFields reads "A Tag SHALL have a name (String) and a rank (u32)" and "SHALL store each tag with a name, a rank and a colour".
// The second has no types, so it counts only in a requirement with no id: one that is numbered leaves its fields to the design.
func (r *reader) plainFields(sentence string, line int) bool {
	folded, q := lex.Fold(sentence), r.scope().requirement
	start, end := listVerb(sentence)
	if _, kept, stop := keepsEach.Find(folded); kept >= 0 {
		start = strings.Index(folded[stop:], " with ") + stop
		end = start + len(" with ")
	}
	if start < 0 || end > len(sentence) || negations.In(folded[:start]) || messageWords.In(folded[:start]) || lex.HasWide(sentence) {
		return false
	}
	lead := fieldLead{list: strings.TrimRight(afterColumnsWord(afterLead(sentence[end:])), ". ")}
	lead.owner, _ = entityNamedIn(sentence[:start])
	if lead.named = lead.owner != ""; !lead.named {
		var ok bool
		if lead.owner, ok = leadOwner(sentence[:start]); !ok || lead.owner == "" {
			return false
		}
	}
	items := splitAttributes(lead.list)
	switch {
	case len(items) > 1 && 2*typedItems(items) > len(items), listsRow(lead.list):
	case len(items) > 2 && (keepsEach.In(folded[:start]) && q != nil && q.ID == "" || r.tableNamed.defined && r.tableInHand(lead.owner) != ""):
		lead.saysFields = true
	default:
		return false
	}
	owner := r.ownerOf(lead, line)
	if owner != nil {
		r.declareListed(owner, lead.list, line)
	}
	return owner != nil
}

func typedItems(items []string) (count int) {
	for _, item := range items {
		_, aside, _, _ := cutAside(item)
		if raw, _ := cutType(aside); parseType(raw).known {
			count++
		}
	}
	return count
}

// quotedFields reads "The Route model SHALL contain `id`, `depot_id` and `stops` fields".
// Without a key the list is taken to add to an entity, as it may be only a part of one.
func (r *reader) quotedFields(sentence string, line int) bool {
	folded := lex.Fold(sentence)
	start, end := listVerb(sentence)
	if start < 0 || negations.In(folded[:start]) {
		return false
	}
	name, _ := entityNamedIn(sentence[:start])
	named := name != ""
	if !named {
		var ok bool
		name, ok = leadOwner(sentence[:start])
		if table := r.tableInHand(name); ok && table != "" && (name != "" || tableWords.In(folded[:start])) {
			name, named = table, true
		} else if !ok || name == "" || !strings.Contains(sentence[:start], name) {
			return false
		}
	}
	if named && strings.Contains(folded[end:], "composite primary key") && r.requiredColumns(sentence, line) {
		return true
	}
	return r.declareQuoted(fieldLead{owner: name, named: named, defines: named && defineVerbs.In(folded[:start]), list: sentence[end:]}, fieldNoun.In(folded), line)
}

// definedTable reads "The system SHALL provide a `moorings` table for stays: `boat_id`, `dock_id` and a start time".
func (r *reader) definedTable(sentence string, line int) bool {
	colon := lex.Index(sentence, ":")
	if colon < 0 || !definesTable(sentence[:colon]) {
		return false
	}
	return r.declareQuoted(fieldLead{owner: quotedTable(sentence[:colon]), named: true, list: sentence[colon+1:]}, true, line)
}

func (r *reader) declareQuoted(lead fieldLead, saysFields bool, line int) bool {
	fields, phrases := r.quotedItems(lead.list, r.at(line))
	if len(fields) < 2 {
		return false
	}
	switch owner := r.ownerOf(lead, line); {
	case owner == nil:
		return false
	case hasKey(owner.name, fields) || r.tableNamed.defined && r.tableInHand(owner.name) != "" || lead.defines && owner.marked && owner == r.scope().subject:
		r.declareAs(owner, formList, fields)
	case lead.named || saysFields:
		r.declare(&declaration{naming: owner.naming, form: formList, pos: r.at(line), adds: true, fields: fields}, nil)
	default:
		return phrases == nil
	}
	r.warnOfPhrases(phrases, line)
	return true
}

func (r *reader) warnOfPhrases(phrases []string, line int) {
	for _, phrase := range phrases {
		r.warn(r.at(line), fmt.Sprintf("%q is listed among fields, but is not read as one", brief(phrase)), "give the field a name in backticks")
	}
}

// quotedItems reads a list in which most items have their name in backticks. It is nil for any other list.
// The items that are only words are returned apart, as their names are not stated.
func (r *reader) quotedItems(list string, pos Pos) (fields []*field, phrases []string) {
	items := splitAttributes(strings.TrimRight(afterColumnsWord(list), ".。 "))
	for _, item := range items {
		if read := r.quotedItem(item, pos); read != nil {
			fields = append(fields, read...)
		} else {
			phrases = append(phrases, strings.TrimPrefix(item, "and "))
		}
	}
	if len(phrases) > len(fields) {
		return nil, nil
	}
	return fields, phrases
}

// afterColumnsWord drops the start of "the following columns `a` and `b`".
func afterColumnsWord(list string) string {
	if _, _, end := fieldNoun.Find(lex.Fold(list[:max(strings.IndexAny(list, "`,"), 0)])); end > 0 {
		return afterLead(list[end:])
	}
	return list
}

func (r *reader) quotedItem(item string, pos Pos) []*field {
	spans := lex.CodeSpans(item)
	if len(spans) == 0 {
		return nil
	}
	span, adjectives := spans[0], item[:spans[0].Start]
	if len(spans) == 2 && throughWords.Get(strings.TrimSpace(item[span.End:spans[1].Start])) { // "a `Dock` via `dockId`"
		span = spans[1]
	} else if folded := lex.Fold(adjectives); strings.Contains(folded, "(") || negations.In(folded) || aboutAColumn.In(folded) {
		return nil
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
		f.readAdjectives(adjectives)
		f.Description = ""
	}
	return read
}

// aboutAColumn comes before a name that is only cited, as in "an index on `name`".
var aboutAColumn = lex.NewSet("on|to|of|from|in|by|referencing")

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
	return start >= 0 && modalVerbs.In(folded[:start]) && !negations.In(folded[:start]) && !messageWords.In(folded[:start]) && len(lex.CodeSpans(sentence[end:])) > 2
}
