package plan

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"coding-agent/internal/words"
)

// termsOf splits a name or a sentence into lower-case words. Chinese is glossed
// into English where the glossary knows it, so that one grammar reads both.
func termsOf(text string) []string {
	split := words.Split(text)
	if !slices.ContainsFunc(split, isHan) {
		return split
	}
	var terms []string
	for _, word := range split {
		if isHan(word) {
			terms = appendGlossed(terms, []rune(word))
		} else {
			terms = append(terms, word)
		}
	}
	return terms
}

func isHan(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return first >= utf8.RuneSelf && unicode.Is(unicode.Han, first)
}

// appendGlossed takes the longest known phrase each time, or else one character.
func appendGlossed(terms []string, runes []rune) []string {
	const longestPhrase = 6
	for len(runes) > 0 {
		size := min(longestPhrase, len(runes))
		for size > 1 && glossary()[string(runes[:size])] == nil {
			size--
		}
		if english := glossary()[string(runes[:size])]; english != nil {
			terms = append(terms, english...)
		} else {
			terms = append(terms, string(runes[:size]))
		}
		runes = runes[size:]
	}
	return terms
}

// cut removes the first of the phrases that the terms start with.
func cut(terms []string, phrases ...string) ([]string, bool) {
next:
	for _, phrase := range phrases {
		if len(terms) == 0 || !strings.HasPrefix(phrase, terms[0]) {
			continue
		}
		rest := terms
		for word := range strings.SplitSeq(phrase, " ") {
			if len(rest) == 0 || rest[0] != word {
				continue next
			}
			rest = rest[1:]
		}
		return rest, true
	}
	return terms, false
}

// mentions reports whether any of the phrases stands anywhere in the terms.
func mentions(terms []string, phrases ...string) bool {
	for i := range terms {
		if _, ok := cut(terms[i:], phrases...); ok {
			return true
		}
	}
	return false
}

func last(terms []string) string {
	if len(terms) == 0 {
		return ""
	}
	return terms[len(terms)-1]
}

func isPlural(term string) bool { return words.Singular(term) != term }

func stem(terms []string) string {
	if len(terms) == 0 {
		return ""
	}
	return strings.Join(terms[:len(terms)-1], "") + words.Singular(last(terms))
}

// names finds things by name. A name that two things share finds neither.
type names[T any] struct {
	byKey map[string]*T
	// longest is the most terms in any name.
	longest int
}

func (n *names[T]) add(key string, terms int, thing *T) {
	if n.byKey == nil {
		n.byKey = map[string]*T{}
	}
	if other, taken := n.byKey[key]; taken && other != thing {
		thing = nil
	}
	n.byKey[key] = thing
	n.longest = max(n.longest, terms)
}

// addSpare adds a name that gives way to any added before.
func (n *names[T]) addSpare(key string, terms int, thing *T) {
	if _, taken := n.byKey[key]; !taken && key != "" {
		n.add(key, terms, thing)
	}
}

// nameSet hands out SQL names that differ in more than case.
type nameSet map[string]bool

func (s nameSet) claim(wanted string) string {
	name := ShortName(wanted)
	for n := 2; s[strings.ToLower(name)]; n++ {
		name = ShortName(fmt.Sprintf("%s_%d", wanted, n))
	}
	s[strings.ToLower(name)] = true
	return name
}

// ShortName fits a name into PostgreSQL's 63 bytes, past which it would be cut in silence.
func ShortName(name string) string {
	const most, kept = 63, 54
	if len(name) <= most {
		return name
	}
	return fmt.Sprintf("%s_%08x", strings.ToValidUTF8(name[:kept], ""), crc32.ChecksumIEEE([]byte(name)))
}

// sqlName keeps an identifier as it is spelt, and turns a phrase into snake case.
// The result never holds a quote, so no dialect or language needs to escape it.
func sqlName(name, otherwise string) string {
	// MySQL allows no character past the Basic Multilingual Plane in a name.
	unfit := func(r rune) bool { return r > 0xFFFF || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if strings.ContainsFunc(name, unfit) {
		name = words.Snake(strings.Join(strings.FieldsFunc(name, unfit), " "))
	}
	if name == "" {
		return otherwise
	}
	return name
}
