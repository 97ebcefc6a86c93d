package lex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// lookAhead bounds the search for a closing mark, so that a line of opening marks takes linear time.
const lookAhead = 1024

// quoted returns the contents and size of a quotation that starts at s[i]. An apostrophe starts none.
func quoted(s string, i int) (inner string, size int) {
	opener, closer := s[i:i+1], s[i:i+1]
	switch {
	case s[i] == '"', s[i] == '\'' && (i == 0 || !IsWordByte(s[i-1])):
	case strings.HasPrefix(s[i:], "“"):
		opener, closer = "“", "”"
	case strings.HasPrefix(s[i:], "‘"):
		opener, closer = "‘", "’"
	case strings.HasPrefix(s[i:], "「"):
		opener, closer = "「", "」"
	default:
		return "", 0
	}
	body := s[i+len(opener) : min(len(s), i+lookAhead)]
	for at := 0; ; {
		n := strings.Index(body[at:], closer)
		if n < 0 {
			return "", 0
		}
		at += n
		switch {
		case at > 0 && body[at-1] == '\\' && strings.Contains(body[at+1:], closer):
			at += len(closer)
		case strings.HasPrefix(body[at:], "''"):
			at += 2
		default:
			return body[:at], len(opener) + at + len(closer)
		}
	}
}

// Quoted returns the value and size of the quotation that s starts with. The size is 0 if there is none.
func Quoted(s string) (value string, size int) {
	if s == "" {
		return "", 0
	}
	value, size = quoted(s, 0)
	if s[0] == '\'' {
		value = strings.ReplaceAll(value, "''", "'")
	}
	return strings.ReplaceAll(value, `\`+s[:1], s[:1]), size
}

// Unquote drops the backticks and quotes around the whole of s.
func Unquote(s string) string {
	s = strings.Trim(s, " \t\n`")
	if value, size := Quoted(s); size == len(s) {
		return value
	}
	return s
}

// CodeSpan reads the code span that s starts with. If the backticks are never closed, code is
// empty and size covers just them.
func CodeSpan(s string) (code string, size int) {
	ticks := len(s) - len(strings.TrimLeft(s, "`"))
	limit := len(s)
	if ticks > 1 {
		limit = min(limit, lookAhead)
	}
	for at := ticks; at < limit; {
		n := strings.IndexByte(s[at:limit], '`')
		if n < 0 {
			break
		}
		start := at + n
		at = len(s) - len(strings.TrimLeft(s[start:], "`"))
		if at-start == ticks {
			return strings.TrimSpace(s[ticks:start]), at
		}
	}
	return "", ticks
}

// Span is a code span and its extent, backticks included.
type Span struct {
	Code       string
	Start, End int
}

// CodeSpans returns the code spans of s.
func CodeSpans(s string) []Span {
	var spans []Span
	for at := 0; ; {
		n := strings.IndexByte(s[at:], '`')
		if n < 0 {
			return spans
		}
		code, size := CodeSpan(s[at+n:])
		if code != "" {
			spans = append(spans, Span{code, at + n, at + n + size})
		}
		at += n + size
	}
}

// Group reads the bracketed group that s starts with.
func Group(s string) (inner, rest string, ok bool) {
	if s == "" {
		return "", s, false
	}
	kind := strings.IndexByte("([{<", s[0])
	if kind < 0 {
		return "", s, false
	}
	closer, depth := ")]}>"[kind], 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case s[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return s[1:i], s[i+1:], true
			}
		case '"', '\'':
			_, size := quoted(s, i)
			i += max(size-1, 0)
		}
	}
	return "", s, false
}

// Index returns the offset of the first of the ASCII characters chars that is outside brackets
// and quotes, or -1. A "<" is a bracket only straight after a word, as in "Map<K, V>".
func Index(s, chars string) int {
	depth, angles := 0, 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if IsWordByte(c) {
			continue
		}
		if depth == 0 && angles == 0 && strings.IndexByte(chars, c) >= 0 {
			return i
		}
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '<':
			if opensTypeArguments(s, i) {
				angles++
			}
		case '>':
			angles = max(angles-1, 0)
		case '"', '\'':
			_, size := quoted(s, i)
			i += max(size-1, 0)
		}
	}
	return -1
}

func opensTypeArguments(s string, i int) bool {
	return i > 0 && i+1 < len(s) && IsWordByte(s[i-1]) && (IsLower(s[i+1]) || IsUpper(s[i+1])) &&
		strings.IndexByte(s[i:min(len(s), i+80)], '>') > 0
}

// Split cuts s at each of chars that Index finds, trims the parts, and drops the empty ones.
func Split(s, chars string) []string {
	parts := make([]string, 0, min(strings.Count(s, chars[:1])+1, 16))
	for s != "" {
		part := s
		if i := Index(s, chars); i >= 0 {
			part, s = s[:i], s[i+1:]
		} else {
			s = ""
		}
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// Sentences cuts prose at full stops outside brackets and code.
func Sentences(s string) []string {
	var sentences []string
	start, depth, inCode := 0, 0, false
	for i, r := range s {
		switch {
		case r == '`':
			inCode = !inCode
		case inCode:
		case r == '(' || r == '（':
			depth++
		case r == ')' || r == '）':
			depth = max(depth-1, 0)
		case depth == 0 && (r == '。' || r == '.' && endsSentence(s, i)):
			sentences = append(sentences, strings.TrimSpace(s[start:i]))
			start = i + utf8.RuneLen(r)
		}
	}
	if last := strings.TrimSpace(s[start:]); last != "" {
		sentences = append(sentences, last)
	}
	return sentences
}

func endsSentence(s string, dot int) bool {
	if dot+1 < len(s) && s[dot+1] != ' ' || dot > 0 && s[dot-1] == '.' {
		return false
	}
	switch Fold(s[max(0, dot-3):dot]) {
	case "e.g", "i.e", "max", "min", " vs":
		return false
	}
	return true
}

// Ident returns the identifier, in any script, that s starts with.
func Ident(s string) string {
	for i, r := range s {
		if r < utf8.RuneSelf && !IsWordByte(s[i]) || r >= utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return s[:i]
		}
	}
	return s
}

// Word returns the ASCII identifier that s starts with.
func Word(s string) string {
	i := 0
	for i < len(s) && IsWordByte(s[i]) {
		i++
	}
	return s[:i]
}

// IsIdent reports whether s is one identifier, in any script, and not a number.
func IsIdent(s string) bool {
	return Ident(s) == s && strings.ContainsFunc(s, unicode.IsLetter)
}

// IsWord reports whether s is one ASCII identifier that does not start with a digit.
func IsWord(s string) bool { return s != "" && Word(s) == s && !IsDigit(s[0]) }

// Number returns the plain decimal number that s starts with.
func Number(s string) string {
	unsigned := strings.TrimPrefix(s, "-")
	rest := strings.TrimLeft(unsigned, "0123456789")
	if len(rest) == len(unsigned) {
		return ""
	}
	if len(rest) > 1 && rest[0] == '.' && IsDigit(rest[1]) {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	}
	return s[:len(s)-len(rest)]
}

// IsNumber reports whether s is one plain decimal number.
func IsNumber(s string) bool { return s != "" && Number(s) == s }
