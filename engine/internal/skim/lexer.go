package skim

import (
	"bytes"
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lexer reads only plain numbers, and only comments that run to the end of their line.
type lexer struct {
	source []byte
	// tok runs from start to at, and the one before it ended at lastEnd.
	tok                token.Token
	start, at, lastEnd int
	// doc is where the comment lines straight above tok start, or 0.
	doc    int
	failed bool
}

// fail gives up. Every loop then ends, as at the end of the file.
func (l *lexer) fail() { l.failed, l.tok, l.at = true, token.EOF, len(l.source) }

func (l *lexer) got(tok token.Token) bool {
	found := l.tok == tok
	if found {
		l.next()
	}
	return found
}

func (l *lexer) expect(tok token.Token) {
	if !l.got(tok) {
		l.fail()
	}
}

func (l *lexer) before(closer token.Token) bool { return l.tok != closer && l.tok != token.EOF }

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.source) {
		return l.source[l.at+ahead]
	}
	return 0
}

func (l *lexer) next() {
	l.lastEnd = l.at
	if l.skipSpace() {
		l.tok = token.SEMICOLON
		return
	}
	l.start = l.at
	switch c := l.peek(0); {
	case c == 0:
		l.tok = token.EOF
	case isLetter(c) || c >= utf8.RuneSelf:
		l.word()
	case isDigit(c):
		l.number()
	case c == '"' || c == '\'' || c == '`':
		l.quoted(c)
	default:
		l.operator(c)
	}
}

// skipSpace reports a line's end that stands for a semicolon, and stops before it.
func (l *lexer) skipSpace() (semicolon bool) {
	l.doc = 0
	for startsLine := false; l.at < len(l.source); {
		switch c := l.source[l.at]; {
		case c == ' ' || c == '\t':
			l.at++
		case c == '\n' && endsStatement(l.tok):
			return true
		case c == '\n':
			l.at, l.doc, startsLine = l.at+1, 0, true
		case c == '/' && l.peek(1) == '/':
			length := bytes.IndexByte(l.source[l.at:], '\n')
			if length < 0 || bytes.HasPrefix(l.source[l.at:], []byte("//line ")) {
				l.fail()
				return false
			}
			if startsLine && l.doc == 0 {
				l.doc = l.at
			}
			if l.at += length; startsLine {
				l.at++
			}
		default:
			return false
		}
	}
	return false
}

func endsStatement(tok token.Token) bool {
	switch tok {
	case token.IDENT, token.INT, token.STRING, token.RPAREN, token.RBRACK, token.RBRACE, token.INC, token.RETURN, token.BREAK:
		return true
	}
	return false
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }

func isDigit(c byte) bool { return c-'0' < 10 }

func (l *lexer) word() {
	for {
		for l.at < len(l.source) && (isLetter(l.source[l.at]) || isDigit(l.source[l.at])) {
			l.at++
		}
		if l.peek(0) < utf8.RuneSelf {
			l.tok = keyword(l.source[l.start:l.at])
			return
		}
		r, size := utf8.DecodeRune(l.source[l.at:])
		if l.at += size; !unicode.IsLetter(r) {
			l.fail()
			return
		}
	}
}

// keyword gives one token to the words that the grammar treats alike.
func keyword(word []byte) token.Token {
	switch string(word) {
	case "break", "continue":
		return token.BREAK
	case "defer", "go":
		return token.DEFER
	case "case", "const", "default", "else", "for", "func", "if", "interface", "map", "range", "return", "struct", "switch", "type", "var":
		return token.Lookup(string(word))
	case "chan", "fallthrough", "goto", "import", "package", "select":
		return token.ILLEGAL
	}
	return token.IDENT
}

func (l *lexer) number() {
	digits := "0123456789"
	switch {
	case l.peek(0) == '0' && l.peek(1) == 'x':
		l.at, digits = l.at+2, "0123456789abcdefABCDEF"
	case l.peek(0) == '0' && l.peek(1) == 'o':
		l.at, digits = l.at+2, "01234567"
	case l.peek(0) == '0' && isDigit(l.peek(1)):
		l.fail()
		return
	}
	from := l.at
	for strings.IndexByte(digits, l.peek(0)) >= 0 {
		l.at++
	}
	if from == l.start && l.peek(0) == '.' && isDigit(l.peek(1)) {
		for l.at++; isDigit(l.peek(0)); {
			l.at++
		}
	}
	if from == l.start && l.peek(0) == 'e' && l.peek(1) == '-' && isDigit(l.peek(2)) {
		for l.at += 2; isDigit(l.peek(0)); {
			l.at++
		}
	}
	if l.tok = token.INT; l.at == from || isLetter(l.peek(0)) || isDigit(l.peek(0)) || l.peek(0) == '.' {
		l.fail()
	}
}

func (l *lexer) quoted(quote byte) {
	characters := 0
	for l.at++; l.peek(0) != quote; characters++ {
		switch c := l.peek(0); {
		case c == 0, c == '\n' && quote != '`':
			l.fail()
			return
		case c != '\\' || quote == '`':
			l.at++
		default:
			escape := string(l.source[l.at:min(l.at+len(`\U0010FFFF`), len(l.source))])
			_, _, rest, err := strconv.UnquoteChar(escape, quote)
			if l.at += len(escape) - len(rest); err != nil {
				l.fail()
				return
			}
		}
	}
	l.at++
	if l.tok = token.STRING; quote == '\'' {
		if l.tok = token.INT; characters != 1 {
			l.fail()
		}
	}
}

// operator gives one token to the operators that the grammar treats alike: ADD for those that are
// both unary and binary, EQL for the other binary ones, ADD_ASSIGN for "x op= y", and INC for "--" too.
func (l *lexer) operator(c byte) {
	size := 1
	switch after := l.peek(1); c {
	case '(':
		l.tok = token.LPAREN
	case ')':
		l.tok = token.RPAREN
	case '[':
		l.tok = token.LBRACK
	case ']':
		l.tok = token.RBRACK
	case '{':
		l.tok = token.LBRACE
	case '}':
		l.tok = token.RBRACE
	case ',':
		l.tok = token.COMMA
	case ';':
		l.tok = token.SEMICOLON
	case '.':
		if l.tok = token.PERIOD; after == '.' && l.peek(2) == '.' {
			l.tok, size = token.ELLIPSIS, 3
		}
	default:
		l.tok, size = arithmetic(c, after)
	}
	// A semicolon of the author's is for a statement's header. After a declaration it would confuse the doc comments.
	if l.at += size; l.tok == token.ILLEGAL || c == ';' && (l.peek(0) != ' ' || l.peek(1) == '/' || l.peek(1) == ' ') {
		l.fail()
	}
}

func arithmetic(c, after byte) (tok token.Token, size int) {
	switch string([]byte{c, after}) {
	case ":=":
		return token.DEFINE, 2
	case "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "&^":
		return token.EQL, 2
	case "++", "--":
		return token.INC, 2
	case "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return token.ADD_ASSIGN, 2
	case "<-", "/*":
		return token.ILLEGAL, 0
	}
	switch c {
	case ':':
		return token.COLON, 1
	case '=':
		return token.ASSIGN, 1
	case '!':
		return token.NOT, 1
	case '*':
		return token.MUL, 1
	case '+', '-', '&', '^':
		return token.ADD, 1
	case '<', '>', '/', '%', '|':
		return token.EQL, 1
	}
	return token.ILLEGAL, 0
}
