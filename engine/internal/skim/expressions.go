package skim

import "go/token"

// shape is as much as the grammar needs to know of an expression.
type shape int

const (
	other shape = iota
	word
	typeName // it may be one: "pkg.T" or "T[int]"
	call
)

func (s *skimmer) expressions() (count int) {
	for count = 1; ; count++ {
		if s.expression(); !s.got(token.COMMA) {
			return count
		}
	}
}

func (s *skimmer) expression() shape {
	s.enter()
	found := s.unary()
	for s.got(token.EQL) || s.got(token.ADD) || s.got(token.MUL) {
		s.unary()
		found = other
	}
	s.depth--
	return found
}

func (s *skimmer) unary() shape {
	plain := true
	for s.got(token.ADD) || s.got(token.MUL) || s.got(token.NOT) {
		plain = false
	}
	if found := s.suffixes(s.operand()); plain {
		return found
	}
	return other
}

// enclosed reads an expression in brackets of any kind, where a brace always starts a literal.
func (s *skimmer) enclosed(read func()) {
	outer := s.inHeader
	s.inHeader = false
	read()
	s.inHeader = outer
}

func (s *skimmer) operand() shape {
	switch {
	case s.got(token.IDENT):
		return word
	case s.got(token.INT), s.got(token.STRING):
	case s.got(token.LPAREN):
		if s.tok == token.MUL && s.peek(0) == '[' { // as in "(*[]byte)(p)"
			s.typ()
		} else {
			s.enclosed(func() { s.expression() })
		}
		s.expect(token.RPAREN)
	case s.got(token.FUNC):
		s.signature()
		s.enclosed(s.block)
	default:
		isArgument, isInterface := s.start == s.argument, s.tok == token.INTERFACE
		switch s.typ(); {
		case s.tok == token.LBRACE && !isInterface:
			s.enclosed(s.literal)
		case s.tok == token.LPAREN:
		case !isArgument || s.tok != token.COMMA && s.tok != token.RPAREN && s.tok != token.RBRACK:
			s.fail()
		}
	}
	return other
}

func (s *skimmer) suffixes(found shape) shape {
	for {
		switch {
		case s.got(token.PERIOD):
			found = s.selector(found)
		case s.got(token.LPAREN):
			s.enclosed(s.arguments)
			found = call
		case s.got(token.LBRACK):
			sliced := false
			s.enclosed(func() { sliced = s.index() })
			if found != word && found != typeName || sliced {
				found = other
			} else {
				found = typeName
			}
		case s.tok == token.LBRACE && !s.inHeader && (found == word || found == typeName):
			s.literal()
			found = other
		default:
			return found
		}
	}
}

func (s *skimmer) selector(of shape) shape {
	if !s.got(token.LPAREN) {
		if s.expect(token.IDENT); of == word {
			return typeName
		}
		return other
	}
	s.typ()
	s.expect(token.RPAREN)
	return other
}

func (s *skimmer) arguments() {
	for s.before(token.RPAREN) {
		s.argument = s.start
		s.expression()
		if spread := s.got(token.ELLIPSIS); spread || s.tok == token.RPAREN {
			s.got(token.COMMA)
			break
		}
		s.expect(token.COMMA)
	}
	s.expect(token.RPAREN)
}

func (s *skimmer) index() (sliced bool) {
	if s.argument = s.start; s.tok != token.COLON {
		s.expression()
	}
	if sliced = s.got(token.COLON); sliced && s.tok != token.RBRACK {
		s.expression()
	}
	s.expect(token.RBRACK)
	return sliced
}

func (s *skimmer) literal() {
	s.enter()
	for s.expect(token.LBRACE); s.before(token.RBRACE); {
		if s.element(); s.got(token.COLON) {
			s.element()
		}
		if s.tok != token.RBRACE {
			s.expect(token.COMMA)
		}
	}
	s.expect(token.RBRACE)
	s.depth--
}

func (s *skimmer) element() {
	if s.tok == token.LBRACE {
		s.literal()
	} else {
		s.expression()
	}
}
