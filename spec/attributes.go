package spec

import (
	"fmt"
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

var collections = lex.NewSet("list|collection|列表|清单|集合")

// entityBullet reads "**Boat**: a vessel, with attributes including name and price".
func (r *reader) entityBullet(b *md.Block) bool {
	s := r.scope()
	title, text, sure := cutEntityBullet(b.Text, b.Kind == md.Item)
	owner := r.newSubject(tidyHeading(title), &scope{line: b.Line, level: listLabel})
	if head, _, _, _ := cutAside(owner.title); s.role == roleEntities && sure && lex.IsASCII(head) && lex.Word(head) != "" && len(head) < 60 &&
		(owner.name == "" && b.Text[0] == '*' || !owner.marked && strings.HasPrefix(head, owner.name+" ") && !strings.ContainsAny(head, "/-:")) {
		owner.name, owner.table = head, "" // every word counts here, as in "Car Model" and "Terms of Hire"
	}
	found, whole := roleOf(owner.title)
	if owner.name == "" || whole && s.role != roleEntities && (found.isPart() || found == roleNotes && !listsRow(text)) {
		return false
	}
	owner.direct, owner.listed = true, s.role == roleEntities && sure
	owner.description = lex.Shorten(lex.Plain(text), 400)
	list, leadsToList := listedAttributes(narrowList(text), s.role == roleEntities)
	if b.Kind != md.Item && !listsRow(text) && (!sure || whole && found == roleNotes && list == "") {
		return false
	}
	owner.amongTables = sure && owner.table != "" && b.Kind == md.Item && s.role.isModel() && tableNoun.In(lex.Fold(s.title))
	if list == "" && len(b.Children) == 0 && !owner.listed && !owner.amongTables {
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
func cutEntityBullet(text string, isItem bool) (title, rest string, sure bool) {
	switch {
	case strings.HasPrefix(text, "**"):
		title, rest, sure = strings.Cut(text[2:], "**")
	case strings.HasPrefix(text, "`"):
		code, size := lex.CodeSpan(text)
		title, rest, sure = code, text[size:], true
	default:
		if name := lex.Word(text); name != "" && listsRow(lex.TrimLead(text[len(name):])) {
			return name, lex.TrimLead(text[len(name):]), true
		}
		if title, rest, _, sure = cutLabel(text); !sure {
			return text, "", lex.IsWord(text)
		}
		return title, rest, isItem || !strings.Contains(title, " ")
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
		"consists of|identified by|defined by|具有|拥有|记录|存储|储存")
	leadFillers = lex.NewSet("include|includes|including|such as|like|are|is|of|for|the following|attributes|properties|fields|" +
		"包括|包含|有|为|如下|以下字段|以下属性|以下栏位|以下|字段|属性")
	listEnds = lex.NewSet("等|etc|and so on|and more")
)

// listedAttributes finds the attributes in an entity's description. If they are announced and not given, the bullets below hold them.
func listedAttributes(text string, loose bool) (list string, leadsToList bool) {
	if inner, _, ok := lex.Group(strings.Trim(text, "`")); ok && isIdentifierList(inner) {
		return inner, false
	}
	if open := lex.Index(text, "("); open >= 0 {
		inner, _, _ := lex.Group(text[open:])
		if _, size := attributeLeads.Prefix(lex.Fold(inner)); size > 0 {
			return afterLead(inner[size:]), false
		}
		if isIdentifierList(inner) && !attributeLeads.In(lex.Fold(text[:open])) && !looseLeads.In(lex.Fold(text[:open])) {
			return inner, false
		}
	}
	if isIdentifierList(strings.TrimRight(text, ".。")) && !opensWithProse(text) {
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
				end += restartOfList(folded[end:])
			}
			list = afterLead(sentence[end:])
			if denials.Starts(lex.Fold(list)) {
				continue
			}
			if list == "" && strings.HasSuffix(sentence, ":") {
				return "", true
			}
			first := list[:max(lex.Index(list+";", ";"), 0)]
			if lex.HasWide(first) && lex.Index(first, ",") < 0 && !strings.Contains(first, "等") && !isShortPair(first) &&
				(!fieldNoun.Get(folded[start:end]) || !strings.HasPrefix(folded[end:], ":")) {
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

// isShortPair is true of "名称和位置".
func isShortPair(list string) bool {
	pair := splitAtAnd(strings.TrimRight(list, ".。"))
	return len(pair) == 2 && len(pair[0]) <= 12 && len(pair[1]) <= 12 && !strings.Contains(list, "的")
}

var listRestarts = lex.NewSet("having|including|containing|capturing|storing")

// restartOfList skips "a dock," in "kept with a dock, having a name and a price".
func restartOfList(folded string) int {
	comma := lex.Index(folded, ",")
	rest := strings.TrimLeft(folded[comma+1:], " ")
	if _, size := listRestarts.Prefix(rest); comma >= 0 && size > 0 && (lex.Index(rest, ",") > 0 || strings.Contains(rest, " and ")) && !phraseEnds.Starts(strings.TrimSpace(rest[size:])) {
		return len(folded) - len(rest) + size
	}
	return 0
}

// opensWithProse is true of "A vessel. Key attributes: a, b, c", where the list starts further on.
func opensWithProse(list string) bool {
	first := list[:max(lex.Index(list+",", ",("), 0)]
	_, _, how := cutFieldNames(first)
	return how < bareName && (attributeLeads.In(lex.Fold(first)) || looseLeads.In(lex.Fold(first)))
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

var (
	negations = lex.NewSet("not|no|never|without|不|无|没有|未")
	denials   = lex.NewSet("no|not|neither|none|nothing")
)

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

// listsRow is true of "id, title".
func listsRow(s string) bool {
	s = lex.Narrow(strings.Trim(s, "`{} "))
	if strings.Count(s, "`")%2 == 1 {
		s = strings.ReplaceAll(s, "`", "")
	}
	return isID(lex.Word(s)) && isIdentifierList(s)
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

// listItems cuts at semicolons where each is followed by a name in backticks. Otherwise one ends a list that has commas.
func listItems(list string) []string {
	groups := lex.Split(list, ";")
	if len(groups) > 2 && !slices.ContainsFunc(groups, func(group string) bool { return group[0] != '`' || strings.Contains(group, "`, `") }) {
		return groups
	}
	if len(groups) > 1 && strings.Contains(groups[0], ",") {
		list = groups[0]
	}
	return lex.Split(list, ",;")
}

// splitAttributes cuts "name, seat count (optional) and price", and stops where the sentence moves on.
func splitAttributes(list string) []string {
	var items []string
	parts := listItems(list)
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
		if i > 0 && !strings.HasPrefix(part, "是否") && (phraseEnds.Starts(lex.Fold(part)) || clauseStarts.Starts(lex.Fold(strings.TrimPrefix(part, "and ")))) {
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
	clauseStarts = lex.NewSet("each|it|they|belongs|linked|links to|owns|is|can|may|must|no|related|associated|where|but|是|每个|一个|属于|与|可以|并")
	conjunctions = lex.NewSet("and|以及|和|及|与")
)

func splitAtAnd(s string) []string {
	for at := 0; at < len(s) && at < longestName; {
		_, start, end := conjunctions.Find(lex.Fold(s[at:]))
		if start < 0 {
			break
		}
		if before := s[:at+start]; len(before) > 3 && !strings.Contains(before, " between ") && strings.Count(before, "(") == strings.Count(before, ")") && len(s)-at-end > 3 {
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
	if code, _ := lex.CodeSpan(list); strings.HasPrefix(list, "`") && len(lex.Split(lex.Narrow(code), ",")) > 1 {
		list = strings.Replace(list[1:], "`", "", 1) // one pair of backticks holds several names
	}
	var fields []*field
	identifiers := 0
	items := splitAttributes(strings.TrimRight(lex.Narrow(list), ".。 "))
	for _, item := range items {
		read, how := r.readFields(strings.TrimPrefix(item, "and "), r.at(line))
		if how == phrase && strings.Contains(read[0].Name, "`") { // "a nullable `sunk_at`"
			if quoted := r.quotedItem(item, r.at(line)); quoted != nil {
				read, how = quoted, sureField
			}
		}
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
	if s := r.scope(); owner.listed && owner.level == listLabel || owner.level == 0 && !isTransferName(owner.name, true) {
		d.setting = nil
	} else if d.setting != nil && !owner.marked {
		d.setting.inPassing = owner.level == listLabel && s.requirement == nil && s.role == roleEntity && s.subject != owner
	}
	if _, stop, _ := listEnds.Find(lex.Fold(list)); stop >= 0 && kind == formProse {
		d.incomplete = true
	}
}
