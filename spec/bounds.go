package spec

import (
	"strconv"
	"strings"

	"coding-agent/spec/internal/lex"
)

func (c *clause) figure() string {
	c.skip(" :=`为")
	n := lex.Number(c.text)
	c.advance(len(n))
	c.skip(" `")
	return n
}

func (c *clause) characters() bool {
	found := c.take("characters", "character", "chars", "char", "个字符", "个字元", "字符", "字元", "个字", "字")
	if found {
		c.take("long")
	}
	return found
}

func (c *clause) bound(kind trait) bool {
	c.ofLength = c.take("length of", "length", "len", "长度") || c.ofLength
	n := c.figure()
	c.ofLength = c.characters() || c.ofLength
	return c.limit(kind, n, c.ofLength)
}

func (c *clause) numberRange() bool {
	low := c.figure()
	if low == "" {
		return false
	}
	if !c.take("-", "–", "~", "..", "to", "and", "到", "至") {
		inCharacters := c.characters()
		return (inCharacters && c.take("max", "maximum", "or fewer", "or less", "以内")) && c.limit(traitAtMost, low, true)
	}
	high := c.figure()
	inCharacters := c.characters() || c.ofLength
	c.take("inclusive", "之间")
	return high != "" && (Bound{Value: low}).number() < (Bound{Value: high}).number() &&
		c.limit(traitAtLeast, low, inCharacters) && c.limit(traitAtMost, high, inCharacters)
}

// ownComparison passes over the field's own name in "seats > 0".
func (c *clause) ownComparison() bool {
	if c.Name == "" || !c.take(lex.Fold(c.Name)) {
		return false
	}
	c.skip(" `")
	return strings.IndexAny(c.text, "<>≤≥") == 0
}

// limit sets a bound on the value of a number, or on the length of a text. A bare
// number is too little to go on where the type is unknown.
func (f *field) limit(kind trait, n string, ofLength bool) bool {
	upper, exclusive := kind == traitAtMost || kind == traitBelow, kind == traitAbove || kind == traitBelow
	switch {
	case n == "":
		return false
	case f.numeric() && !ofLength && upper:
		f.setMax(Bound{Value: n, Exclusive: exclusive})
	case f.numeric() && !ofLength:
		f.setMin(Bound{Value: n, Exclusive: exclusive})
	case ofLength && f.textual(), f.Type == String && !exclusive:
		return f.limitLength(n, upper, exclusive)
	default:
		return false
	}
	return true
}

func (f *field) limitLength(digits string, upper, exclusive bool) bool {
	n, err := strconv.Atoi(digits)
	switch {
	case exclusive && upper:
		n--
	case exclusive:
		n++
	}
	switch {
	case err != nil || n < 0 || upper && n == 0:
		return false
	case upper:
		f.setMaxLength(n)
	default:
		f.MinLength = max(f.MinLength, n)
	}
	return true
}

// applyCheck expresses a SQL CHECK as bounds and values. It changes nothing unless it can express all of it.
func applyCheck(condition string, lookup func(name string) *field) bool {
	drafts := map[*field]*field{}
	draftOf := func(name string) *field {
		f := lookup(name)
		if f != nil && drafts[f] == nil {
			draft := *f
			drafts[f] = &draft
		}
		return drafts[f]
	}
	c := clause{cursor: newCursor(lex.Squash(condition)), voice: asSQL}
	for more := true; more; more = c.take("and") {
		if !c.comparison(draftOf) {
			return false
		}
	}
	if c.text != "" {
		return false
	}
	for f, draft := range drafts {
		*f = *draft
	}
	return true
}

func (c *clause) comparison(draftOf func(name string) *field) bool {
	var name string
	if c.ofLength = c.take("length(", "char_length(", "character_length(", "len("); c.ofLength {
		name = c.name()
		c.take(")")
	} else {
		name = c.name()
	}
	if c.field = draftOf(name); c.field == nil {
		return false
	}
	c.skip(" ")
	switch {
	case c.take("is null or"): // a CHECK passes on NULL anyway
		return !strings.Contains(c.folded, " is null") && c.comparison(func(other string) *field { return c.only(other) }) && c.text == ""
	case c.take("in"):
		list, _ := c.group()
		values := literalValues(lex.Split(list, ","))
		if c.Type != Bool {
			c.setEnum(values)
		}
		return values != nil && !c.ofLength
	case c.take("between"):
		return c.operand(traitAtLeast) && c.take("and") && c.operand(traitAtMost)
	case c.take("<> ''", "!= ''"):
		return c.limit(traitAtLeast, "1", true)
	}
	kind, size := traitWords.Prefix(c.folded)
	c.advance(size)
	return (kind == traitAtLeast || kind == traitAtMost || kind == traitAbove || kind == traitBelow) && c.operand(kind)
}

func (c *clause) operand(kind trait) bool {
	return (c.ofLength || c.numeric()) && c.limit(kind, c.figure(), c.ofLength)
}
