package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
)

// cursor walks a text, with its folded twin for matching words.
type cursor struct {
	text, folded string
}

func newCursor(text string) cursor { return cursor{text, lex.Fold(text)} }

func (c *cursor) advance(n int) { c.text, c.folded = c.text[n:], c.folded[n:] }

func (c *cursor) skip(chars string) { c.advance(len(c.text) - len(strings.TrimLeft(c.text, chars))) }

// take passes over the first of the phrases that comes next, and the space after it.
func (c *cursor) take(phrases ...string) bool {
	for _, phrase := range phrases {
		n := len(phrase)
		if strings.HasPrefix(c.folded, phrase) && (n == len(c.text) || !lex.IsWordByte(phrase[n-1]) || !lex.IsWordByte(c.text[n])) {
			c.advance(n)
			c.skip(" \t\n")
			return true
		}
	}
	return false
}

func (c *cursor) group() (inner string, ok bool) {
	c.skip(" \t\n")
	if !strings.HasPrefix(c.text, "(") {
		return "", false
	}
	inner, rest, ok := lex.Group(c.text)
	c.advance(len(c.text) - len(rest))
	c.skip(" \t\n")
	return strings.TrimSpace(inner), ok
}

// name reads an identifier, bare or quoted in the manner of any SQL dialect.
func (c *cursor) name() string {
	if c.text == "" {
		return ""
	}
	if kind := strings.IndexByte("`\"['", c.text[0]); kind >= 0 {
		end := strings.IndexByte(c.text[1:min(len(c.text), 256)], "`\"]'"[kind])
		if end < 0 {
			return ""
		}
		name := c.text[1 : end+1]
		c.advance(end + 2)
		return name
	}
	name := lex.Ident(c.text)
	c.advance(len(name))
	return name
}

func (c *cursor) path() []string {
	var path []string
	for {
		word := lex.Word(c.text)
		if word == "" {
			word = c.name()
		} else {
			c.advance(len(word))
		}
		if word == "" {
			return path
		}
		name, column, hasColumn := strings.Cut(strings.TrimSuffix(word, ")"), "(")
		if path = append(path, strings.Split(name, ".")...); hasColumn {
			path = append(path, column)
		}
		if len(c.text) < 2 || c.text[0] != '.' || c.text[1] == ' ' {
			c.skip(" \t\n")
			return path
		}
		c.advance(1)
	}
}
