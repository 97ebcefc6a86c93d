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
	case r.inlineEntities(b):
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

func (r *reader) nameTable(owner *subject, text string) {
	name := lex.Ident(strings.TrimLeft(lex.Plain(text), `"`))
	if owner == nil || !lex.IsWord(name) || strings.Count(text, " ") > 2 && !strings.HasPrefix(text, "`") {
		return
	}
	owner.table, owner.marked = "", true
	owner.add(name)
	owner.table = name
	for _, d := range owner.declarations {
		if d.pos == owner.pos {
			d.naming = owner.naming
		}
	}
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
	if spans := lex.CodeSpans(b.Text); len(spans) > 0 && strings.ContainsAny(spans[0].Code, "(（") {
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
		if !lex.IsIdent(name) || !strings.HasPrefix(rest, "(") || isTableConstraint(code) || typeNames.Get(lex.Fold(name)) != "" && lex.Number(rest[1:]) != "" ||
			!s.role.isModel() && (s.subject == nil || entityKey(s.subject.name) != entityKey(name) && !strings.HasPrefix(rest, "(id,")) {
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

// outsideCode returns the words beside an inline entity.
func outsideCode(text, after string) string {
	if spans := lex.CodeSpans(text); len(spans) > 0 && strings.ContainsAny(spans[0].Code, "(（") {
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

var (
	notStored = lex.NewSet("not stored|not persisted|never stored|never persisted|in-memory only|in memory only|non-persistent|" +
		"not a table|not a database|不存储|不储存|不持久化|非持久化|不入库|不落库")
	collections = lex.NewSet("list|collection|列表|清单|集合")
)

// entityBullet reads "**Boat**: a vessel, with attributes including name and price".
func (r *reader) entityBullet(b *md.Block) bool {
	s := r.scope()
	title, text, sure := cutEntityBullet(b.Text)
	owner := r.newSubject(tidyHeading(title), &scope{line: b.Line, level: listLabel})
	found, whole := roleOf(owner.title)
	if owner.name == "" || whole && s.role != roleEntities && (found.isPart() || found == roleNotes) {
		return false
	}
	owner.direct, owner.listed = true, s.role == roleEntities && sure
	owner.description = lex.Shorten(lex.Plain(text), 400)
	list, leadsToList := listedAttributes(narrowList(text), s.role == roleEntities)
	if list == "" && len(b.Children) == 0 && !owner.listed {
		return false
	}
	if list != "" {
		r.declareListed(owner, list, b.Line)
	}
	r.within(b, func(s *scope) {
		if s.subject, s.role = owner, roleEntity; leadsToList {
			s.role = roleFields
		}
	})
	r.subjects = append(r.subjects, owner)
	for _, sentence := range lex.Sentences(text) {
		if folded := lex.Fold(sentence); (list == "" || !strings.Contains(narrowList(sentence), list)) && (ruleVerbs.In(folded) || isRelationSentence(sentence)) {
			r.notes = append(r.notes, note{Statement: Statement{lex.Unmark(sentence), r.at(b.Line)}, role: roleEntity, subject: owner})
		}
	}
	return true
}

// cutEntityBullet parts a bullet into the name and the rest. sure is set where the name is marked off as one.
func cutEntityBullet(text string) (title, rest string, sure bool) {
	switch {
	case strings.HasPrefix(text, "**"):
		title, rest, sure = strings.Cut(text[2:], "**")
	case strings.HasPrefix(text, "`"):
		code, size := lex.CodeSpan(text)
		title, rest, sure = code, text[size:], true
	default:
		if title, rest, _, sure = cutLabel(text); !sure {
			return text, "", lex.IsWord(text)
		}
		return title, rest, true
	}
	narrow := strings.TrimSpace(lex.Narrow(rest))
	if inner, after, ok := lex.Group(narrow); ok && !strings.ContainsAny(inner, ",:") {
		title, rest = title+" ("+inner+")", lex.Original(strings.TrimSpace(rest), narrow, len(narrow)-len(after), len(narrow))
	}
	return title, lex.TrimLead(rest), sure
}

var (
	attributeLeads = lex.NewSet("attributes|attribute|properties|fields|columns|包含|包括|含有|含|属性|字段|栏位")
	looseLeads     = lex.NewSet("with|has|have|having|tracking|capturing|captures|contains|containing|includes|including|include|stores|storing|holds|tracks|records|" +
		"consists of|identified by|具有|拥有|记录|存储|储存")
	leadFillers = lex.NewSet("include|includes|including|such as|like|are|is|of|for|the following|attributes|properties|fields|" +
		"包括|包含|有|为|如下|以下字段|以下属性|以下栏位|以下|字段|属性")
	listEnds = lex.NewSet("等|etc|and so on|and more")
)

// listedAttributes finds the attributes in an entity's description. If they are announced and not given, the bullets below hold them.
func listedAttributes(text string, loose bool) (list string, leadsToList bool) {
	if open := lex.Index(text, "("); open >= 0 {
		inner, _, _ := lex.Group(text[open:])
		if _, size := attributeLeads.Prefix(lex.Fold(inner)); size > 0 {
			return afterLead(inner[size:]), false
		}
		if isIdentifierList(inner) && !attributeLeads.In(lex.Fold(text[:open])) && !looseLeads.In(lex.Fold(text[:open])) {
			return inner, false
		}
	}
	if isIdentifierList(strings.TrimRight(text, ".。")) {
		return strings.TrimRight(text, ".。"), false
	}
	sentences := lex.Sentences(text)
	for _, leads := range []*lex.Table[bool]{attributeLeads, looseLeads} {
		for _, sentence := range sentences {
			folded := lex.Fold(sentence)
			_, start, end := leads.Find(folded)
			if start < 0 || leads == looseLeads && !loose || negations.In(folded[max(0, start-12):start]) {
				continue
			}
			if leads == looseLeads {
				head := folded[:max(lex.Index(folded, ",("), end)]
				for _, next, stop := leads.Find(head[end:]); next >= 0; _, next, stop = leads.Find(head[end:]) {
					end += stop
				}
			}
			list = afterLead(sentence[end:])
			if list == "" && strings.HasSuffix(sentence, ":") {
				return "", true
			}
			first := list[:max(lex.Index(list+";", ";"), 0)]
			if lex.HasWide(first) && lex.Index(first, ",") < 0 && !strings.Contains(first, "等") {
				continue
			}
			if items := splitAttributes(list); len(items) > 1 && !isRelationSentence(sentence[start:end]+" "+items[0]) {
				return list, false
			}
		}
	}
	if i := slices.IndexFunc(sentences, isBareList); i >= 0 && loose {
		return sentences[i], false
	}
	return "", false
}

var negations = lex.NewSet("not|no|never|without|不|无|没有|未")

func afterLead(s string) string {
	for {
		s = strings.TrimLeft(s, " :")
		_, size := leadFillers.Prefix(lex.Fold(s[:min(len(s), 24)]))
		if size == 0 || !lex.IsASCII(s[:size]) && size == 3 && !strings.HasPrefix(s[size:], ":") {
			return s
		}
		s = s[size:]
	}
}

func isIdentifierList(s string) bool {
	items := lex.Split(s, ",")
	identifiers := 0
	for _, item := range items {
		if _, _, how := cutFieldNames(item); how >= bareName {
			identifiers++
		}
	}
	return len(items) > 1 && 4*identifiers >= 3*len(items) && !openEnded.Starts(lex.Fold(s))
}

// splitAttributes cuts "name, seat count (optional) and price", and stops where the sentence moves on.
func splitAttributes(list string) []string {
	if end := lex.Index(list, ";"); end > 0 && strings.Contains(list[:end], ",") {
		list = list[:end]
	}
	var items []string
	parts := lex.Split(list, ",;")
	for i, part := range parts {
		head := part
		if open := lex.Index(part, "("); open >= 0 {
			head = part[:open]
		}
		_, stop, _ := listEnds.Find(lex.Fold(head))
		if stop >= 0 && (strings.HasPrefix(head[stop:], "等级") || strings.HasPrefix(head[stop:], "等級") || strings.HasPrefix(head[stop:], "等待")) {
			stop = -1
		}
		if _, after, closed := lex.Group(part[len(head):]); closed && listEnds.Starts(strings.TrimSpace(after)) {
			stop = len(part) - len(after)
		}
		if stop >= 0 {
			part = part[:stop]
		}
		if i > 0 && (phraseEnds.Starts(lex.Fold(part)) || clauseStarts.Starts(lex.Fold(part))) {
			break
		}
		if last := stop >= 0 || i == len(parts)-1; last && !strings.HasPrefix(part, "and ") {
			items = append(items, splitAtAnd(part)...)
		} else {
			items = append(items, part)
		}
		if stop >= 0 || strings.HasPrefix(part, "and ") {
			break
		}
	}
	return items
}

var (
	clauseStarts = lex.NewSet("each|it|they|belongs|linked|related|associated|where|but|是|每个|一个|属于|与|可以|并")
	conjunctions = lex.NewSet("and|以及|和|及|与")
)

func splitAtAnd(s string) []string {
	for at := 0; at < len(s) && at < longestName; {
		_, start, end := conjunctions.Find(lex.Fold(s[at:]))
		if start < 0 {
			break
		}
		if before := s[:at+start]; len(before) > 3 && strings.Count(before, "(") == strings.Count(before, ")") && len(s)-at-end > 3 {
			return []string{strings.TrimSpace(before), strings.TrimSpace(s[at+end:])}
		}
		at += end
	}
	if s = strings.TrimSpace(s); s == "" {
		return nil
	}
	return []string{s}
}

// declareListed declares the fields of an inline list.
func (r *reader) declareListed(owner *subject, list string, line int) {
	if owner.name == "" {
		return
	}
	var fields []*field
	identifiers := 0
	items := splitAttributes(strings.TrimRight(lex.Narrow(list), ".。 "))
	for _, item := range items {
		read, how := r.readFields(strings.TrimPrefix(item, "and "), r.at(line))
		if how == noField {
			r.warn(r.at(line), fmt.Sprintf("%q is not understood as a field of %q", brief(item), owner.name), "give the field a short name")
		} else if how >= bareName {
			identifiers++
		}
		fields = append(fields, read...)
	}
	kind := formProse
	if identifiers == len(items) && (hasKey(owner.name, fields) || strings.ContainsAny(list, "`_")) {
		kind = formList
	}
	d := r.declareAs(owner, kind, fields)
	if !owner.listed && !owner.marked {
		d.doubt = doubtAbout(d, owner, r.scope())
	}
	if _, stop, _ := listEnds.Find(lex.Fold(list)); stop >= 0 && kind == formProse {
		d.incomplete = true
	}
}

// fieldLead is the start of a sentence that lists an entity's fields: "A Boat SHALL have: …".
type fieldLead struct {
	owner string // empty for "the table", which leaves it to the heading
	list  string // empty where a list or a table follows
}

var (
	haveVerbs      = lex.NewSet("have|has|contain|contains|include|includes|consist of|consists of|store|stores|with|包含|包括|具有|含有")
	fieldNoun      = lex.NewSet("fields|columns|attributes|properties|字段|栏位|属性")
	subjectFillers = lex.NewSet("a|an|the|each|every|shall|must|should|will|system|maintain|define|provide|create|store|persist|" +
		"record|records|row|rows|table|entity|struct|model|object|schema|structure|type|new|it|this|key|is|defined|following")
)

func readFieldLead(text string) (lead fieldLead, ok bool) {
	if !strings.ContainsAny(text, ":：") {
		return lead, false
	}
	text = lex.Narrow(lex.Unmark(text))
	colon := lex.Index(text, ":")
	if colon < 0 {
		return lead, false
	}
	sentences := lex.Sentences(text[:colon])
	if len(sentences) == 0 {
		return lead, false
	}
	head := sentences[len(sentences)-1]
	folded := lex.Fold(head)
	_, start, end := haveVerbs.Find(folded)
	for start >= 0 && folded[start:end] == "store" && haveVerbs.In(folded[end:]) {
		_, next, stop := haveVerbs.Find(folded[end:])
		start, end = end+next, end+stop
	}
	if start < 0 || negations.In(folded) || len(head) > 200 {
		return lead, false
	}
	if tail := afterLead(head[end:]); tail != "" && !fieldNoun.In(lex.Fold(tail)) {
		return lead, false
	}
	if rest := lex.Sentences(text[colon+1:]); len(rest) > 0 {
		lead.list = rest[0]
	}
	if lead.owner, ok = leadOwner(head[:start]); lead.owner == "" {
		lead.owner = tableNamedIn(text[:colon])
	}
	return lead, ok && (fieldNoun.In(folded) || lead.owner != "" && (lead.list == "" || isIdentifierList(lead.list)))
}

// leadOwner finds the entity in "The system SHALL store each Boat".
func leadOwner(words string) (owner string, ok bool) {
	if spans := lex.CodeSpans(words); len(spans) > 0 {
		return spans[0].Code, lex.IsIdent(spans[0].Code)
	}
	var kept []string
	for _, word := range strings.Fields(strings.Map(func(r rune) rune {
		if lex.IsWide(r) {
			return ' '
		}
		return r
	}, words)) {
		if !subjectFillers.Get(lex.Fold(word)) {
			kept = append(kept, word)
		}
	}
	if owner = strings.Join(kept, " "); owner == "" && lex.HasWide(words) {
		return chineseOwner(words)
	}
	if !strings.Contains(owner, "_") && owner != "" && !strings.Contains(words, "表") && !strings.Contains(words, " table") {
		owner = strings.ToUpper(owner[:1]) + owner[1:] // a noun in prose does not name the table
	}
	return owner, len(kept) <= 2 && (owner == "" || nameIn(owner).name != "")
}

var chineseFillers = lex.NewSet("每个|每条|每一个|一个|该|此|其|它|系统|shall|must|应当|应该|应|必须|需要|至少|表结构|表|实体|记录|数据")

// chineseOwner finds the entity in "每个船只 SHALL".
func chineseOwner(words string) (owner string, ok bool) {
	for range 4 {
		words = strings.TrimSpace(words)
		_, size := chineseFillers.Prefix(lex.Fold(words))
		_, end := chineseFillers.Suffix(lex.Fold(words[size:]))
		words = words[size : size+end]
	}
	return words, words == "" || lex.IsIdent(words) && len(words) <= 18
}

var messageWords = lex.NewSet("response|responses|payload|request body|dialog|form|csv|响应|返回|请求|表单|导出")

// ownerOf returns the subject that a sentence lists the fields of, or nil.
func (r *reader) ownerOf(lead fieldLead, line int) *subject {
	s := r.scope()
	switch {
	case s.subject != nil && s.subject.name != "" && (lead.owner == "" && (s.inModel || s.subject.marked) || entityKey(lead.owner) == entityKey(s.subject.name)):
		return s.subject
	case s.requirement != nil && messageWords.In(lex.Fold(s.requirement.Text[:min(len(s.requirement.Text), 200)])):
		return nil
	case lead.owner == "" || whyNotStored(lead.owner, true) != "" || !s.inModel && s.requirement == nil && !s.role.listsRequirements():
		return nil
	}
	owner := r.newSubject(lead.owner, &scope{line: line, level: listLabel})
	owner.direct = true
	return owner
}

// narrowList keeps Chinese's two commas apart: "、" parts the items of a list, and "，" ends it.
func narrowList(text string) string {
	if lex.Index(lex.Narrow(text), "(") < 0 || strings.Contains(text, "、") {
		text = strings.ReplaceAll(text, "，", "；")
	}
	return lex.Narrow(lex.Unmark(text))
}

// isBareList is true of a description that is nothing but three or more short names.
func isBareList(sentence string) bool {
	items := lex.Split(sentence, ",")
	for _, item := range items {
		head, _, _, _ := cutAside(item)
		if strings.Count(head, " ") > 2 || len(head) > 30 || strings.ContainsAny(head, ";:") || attributeLeads.Starts(lex.Fold(head)) ||
			articles.Starts(lex.Fold(head)) && !strings.HasPrefix(head, "and ") {
			return false
		}
	}
	return len(items) >= 3
}

// tableNamedIn finds the name in "the `boats` table" and "boats 表".
func tableNamedIn(text string) string {
	for _, mark := range []string{"` table", "` 表", "`表", " 表", "表"} {
		if end := strings.Index(text, mark); end > 0 {
			start := end
			for start > 0 && lex.IsWordByte(text[start-1]) {
				start--
			}
			if name := text[start:end]; looksLikeIdentifier(name) || lex.IsWord(name) && mark[0] == '`' {
				return name
			}
		}
	}
	return ""
}
