package spec

import (
	"slices"
	"strings"

	"coding-agent/spec/internal/lex"
)

// A constraintKind is the kind of a rule on a whole table.
type constraintKind int

const (
	keyConstraint constraintKind = iota + 1
	uniqueConstraint
	indexConstraint
	foreignConstraint
	checkConstraint
	otherConstraint
)

var constraintWords = lex.NewTable(func() map[constraintKind]string {
	return map[constraintKind]string{
		keyConstraint: "primary key|composite primary key|composite key|primary index|pk|主键|联合主键|复合主键|主键索引",
		uniqueConstraint: "unique|unique key|unique index|unique constraint|composite unique|composite unique index|" +
			"composite unique constraint|unique compound index|唯一|唯一约束|唯一索引|唯一键|联合唯一|联合唯一索引|复合唯一索引",
		indexConstraint:   "index|key|composite index|compound index|索引|普通索引|联合索引|复合索引",
		foreignConstraint: "foreign key",
		checkConstraint:   "check",
		otherConstraint:   "fulltext|fulltext key|fulltext index|spatial key|spatial index|exclude|exclude using",
	}
})

// isTableConstraint tells "UNIQUE (a, b)" and "KEY by_name (name)" from a column such as "key VARCHAR(40)".
func isTableConstraint(text string) bool {
	if !strings.Contains(text, "(") {
		return false
	}
	c := newCursor(lex.Shorten(text, 200))
	if c.take("constraint") {
		return true
	}
	kind, size := constraintWords.Prefix(c.folded)
	c.advance(size)
	c.skip(" \t\n")
	if !strings.HasPrefix(c.text, "(") && (kind == indexConstraint || kind == uniqueConstraint || kind == foreignConstraint || kind == otherConstraint) {
		if name := c.name(); name == "" || typeNames.Get(lex.Fold(name)) != "" && !isNameList(c.text) {
			return false
		}
		c.skip(" \t\n")
		c.take("using btree", "using hash")
	}
	return kind != 0 && strings.HasPrefix(c.text, "(") && (kind >= foreignConstraint || isNameList(c.text))
}

func isNameList(s string) bool {
	inner, _, closed := lex.Group(strings.TrimSpace(s))
	first := lex.Ident(strings.TrimLeft(inner, " \n\t`\"[("))
	return !closed || lex.IsIdent(first) && (typeNames.Get(lex.Fold(first)) == "" || strings.Contains(inner, ",") || strings.Contains(inner, "`") || first == "date")
}

// columnList reads "a, `b` DESC, c(10)". It is nil if an item is an expression.
func columnList(list string) []string {
	var names []string
	for _, item := range lex.Split(strings.ReplaceAll(list, " and ", ","), ",+") {
		c := newCursor(item)
		name := c.name()
		if inner, _ := c.group(); inner != "" && !lex.IsNumber(inner) {
			return nil
		}
		if c.take("asc", "desc", ": 1", ": -1"); name == "" || c.text != "" {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// applyConstraint reads a key, a unique rule, an index, a foreign key or a CHECK, in SQL or nearly so.
func (m *model) applyConstraint(e *entity, text string, n note) bool {
	if n.about == nil {
		text = strings.TrimRight(lex.Plain(text), ".。;")
		if list, ok := strings.CutPrefix(text, "@@unique(["); ok {
			text = "UNIQUE (" + strings.Replace(list, "])", ")", 1)
		}
	}
	c := newCursor(text)
	if c.take("create") {
		table, index, ok := parseIndex(c)
		if e = m.find(table); ok && e != nil {
			index.Pos = n.Pos
			e.Indexes = append(e.Indexes, index)
		}
		return ok && e != nil
	}
	if e == nil {
		return n.role == roleIndexes && !strings.Contains(c.folded, "unique") && !strings.Contains(c.folded, "唯一")
	}
	name := ""
	if c.take("constraint") {
		name = c.name()
		c.skip(" \t\n")
	}
	kind, size := constraintWords.Prefix(c.folded)
	if kind != 0 && e.field(lex.Word(text)) != nil && !isTableConstraint(text) && size == len(lex.Word(text)) {
		kind, size = 0, 0
	}
	c.advance(size)
	switch kind {
	case otherConstraint:
		return false
	case checkConstraint:
		condition, ok := c.group()
		return ok && c.text == "" && applyCheck(condition, e.field)
	case foreignConstraint:
		return applyForeignKey(e, c)
	}
	return m.applyIndex(e, c, kind, Index{Name: name, Pos: n.Pos}, n)
}

func applyForeignKey(e *entity, c cursor) bool {
	if !strings.HasPrefix(strings.TrimSpace(c.text), "(") {
		c.skip(" \t\n")
		c.name()
	}
	list, _ := c.group()
	names := columnList(list)
	return len(names) == 1 && e.field(names[0]) != nil && c.text != "" && e.field(names[0]).understand(c.text, asSQL)
}

var (
	uniqueWords  = lex.NewSet("unique|唯一")
	partialWords = lex.NewSet("where|when|if|unless|except|only|partial|among|active|not|non|当|仅|未|非|不")
)

func (m *model) applyIndex(e *entity, c cursor, kind constraintKind, index Index, n note) bool {
	if kind == 0 {
		kind = map[role]constraintKind{roleKey: keyConstraint, roleUnique: uniqueConstraint, roleIndexes: indexConstraint}[n.role]
	}
	var remark string
	c.skip(" \t\n:")
	c.take("on")
	index.Fields, remark = indexedColumns(e, &index, c.text, n.about != nil)
	folded := lex.Fold(remark)
	saysUnique := uniqueWords.In(folded)
	if kind == 0 && len(index.Fields) > 1 && (&field{}).saysOnlyUnique(remark) || kind == indexConstraint && saysUnique {
		kind = uniqueConstraint
	}
	switch {
	case kind == indexConstraint && index.Fields == nil:
		return n.role == roleIndexes && !uniqueWords.In(c.folded) || n.about != nil // it affects only speed
	case kind == 0 || index.Fields == nil || kind != indexConstraint && partialWords.In(folded):
		return false
	case kind == keyConstraint || kind == indexConstraint && constraintWords.Get(strings.Trim(folded, " ()-:")) == keyConstraint:
		if slices.ContainsFunc(index.Fields, func(name string) bool { return e.field(name) == nil }) {
			return false
		}
		for _, name := range index.Fields {
			e.field(name).PrimaryKey = true
		}
	default:
		index.Unique = kind == uniqueConstraint
		e.Indexes = append(e.Indexes, index)
	}
	return true
}

func (f *field) saysOnlyUnique(remark string) bool {
	for _, filler := range []string{"combination", "pair", "together", "组合", "組合", "联合"} {
		remark = strings.ReplaceAll(remark, filler, "")
	}
	return f.understand(remark, asConstraint) && f.Unique
}

// indexedColumns finds the columns in "(a, b)", "by_name (name)", "by_name on name" or "a + b - for lookups".
func indexedColumns(e *entity, index *Index, text string, isSQL bool) (names []string, remark string) {
	areFields := func(names []string) bool {
		return names != nil && !slices.ContainsFunc(names, func(name string) bool { return e.field(name) == nil })
	}
	end := len(text)
	for _, mark := range []string{"(", " - ", " — ", ":", " for ", " must ", " is ", " are "} {
		if i := strings.Index(text[:end], mark); i >= 0 {
			end = i
		}
	}
	head := strings.TrimSpace(text[:end])
	if names = columnList(head); areFields(names) && !isSQL {
		return names, text[end:]
	}
	if name, rest, ok := strings.Cut(strings.Replace(strings.Replace(text, " ON ", " on ", 1), ": ", " on ", 1), " on "); ok && lex.IsWord(name) && index.Name == "" && !isSQL {
		index.Name = name
		return indexedColumns(e, index, rest, false)
	}
	open := strings.IndexAny(text, "([{")
	if open < 0 {
		return nil, text
	}
	list, rest, _ := lex.Group(text[open:])
	if names = columnList(list); !isSQL && !areFields(names) {
		return nil, text
	}
	if head = lex.Unquote(text[:open]); lex.IsWord(head) && index.Name == "" && !strings.EqualFold(head, e.Table) {
		index.Name, head = head, ""
	}
	return names, strings.TrimPrefix(strings.TrimPrefix(head, "The "), "the ") + rest
}

// parseIndex reads what follows CREATE. A unique index that is partial, or on an expression, is not read.
func parseIndex(c cursor) (table string, index Index, ok bool) {
	index.Unique = c.take("unique")
	if !c.take("index") {
		return "", index, false
	}
	c.take("concurrently")
	c.take("if not exists")
	if !c.take("on") {
		index.Name = lastOf(c.path())
		c.take("on")
	}
	table = lastOf(c.path())
	if c.take("using") {
		c.name()
	}
	list, ok := c.group()
	index.Fields = columnList(list)
	return table, index, ok && (!index.Unique || index.Fields != nil && !strings.Contains(c.folded, "where"))
}

func lastOf[T any](list []T) (last T) {
	if len(list) == 0 {
		return last
	}
	return list[len(list)-1]
}
