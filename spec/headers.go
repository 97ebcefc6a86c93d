package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
)

var headerJoiners = lex.NewSet("(|/|&|and|与|及|和")

// headerHead returns the first of the things that a header names, as in "Type / Length".
// Constraints that share their column with remarks are read as remarks.
func headerHead(word string) string {
	_, start, end := headerJoiners.Find(word)
	if start <= 0 {
		return word
	}
	head, tail := strings.TrimSpace(word[:start]), strings.TrimSpace(word[end:])
	if lex.HasWide(head) && headerWords.Get(head) == columnConstraints && headerWords.Get(tail) == columnDescription {
		return tail
	}
	return head
}

// guessByEnding knows "Principal fields" and "英文字段" by their last word, where no header says it plainly.
// Flags are never guessed, since a word in front can turn their meaning round.
func (c *columns) guessByEnding(heads []string) {
	for i, head := range heads {
		if c.kinds[i] != columnOther || strings.Contains(head, "_") { // such a header names another table
			continue
		}
		kind, _ := headerWords.Suffix(head)
		switch {
		case c.has(kind):
		case kind == columnName && (c.has(columnEntity) || c.has(columnType)) && !c.has(columnFields) && !c.has(columnLooseName) && !c.has(columnParameter),
			kind == columnFields && c.has(columnEntity) && !c.has(columnName),
			(kind == columnType || kind == columnDescription || kind == columnConstraints) && c.has(columnName):
			c.kinds[i], c.first[kind] = kind, i+1
		}
	}
}
