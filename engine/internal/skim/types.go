package skim

import "go/token"

func startsType(tok token.Token) bool {
	switch tok {
	case token.IDENT, token.MUL, token.LBRACK, token.MAP, token.FUNC, token.STRUCT, token.INTERFACE:
		return true
	}
	return false
}

// opensArray tells the bracket of "[]T" and "[4]T" from that of "List[T]".
func (s *skimmer) opensArray() bool { return s.peek(0) == ']' || isDigit(s.peek(0)) }

func (s *skimmer) typ() {
	s.enter()
	switch {
	case s.got(token.IDENT):
		s.restOfTypeName()
	case s.got(token.MUL):
		s.typ()
	case s.got(token.LBRACK):
		s.got(token.INT)
		s.expect(token.RBRACK)
		s.typ()
	case s.got(token.MAP):
		s.expect(token.LBRACK)
		s.typ()
		s.expect(token.RBRACK)
		s.typ()
	case s.got(token.FUNC):
		s.signature()
	case s.got(token.STRUCT):
		s.members(s.field)
	default:
		s.expect(token.INTERFACE)
		s.members(s.method)
	}
	s.depth--
}

func (s *skimmer) restOfTypeName() {
	if s.got(token.PERIOD) {
		s.expect(token.IDENT)
	}
	if s.got(token.LBRACK) {
		s.types()
		s.expect(token.RBRACK)
	}
}

func (s *skimmer) types() {
	for s.typ(); s.got(token.COMMA); {
		s.typ()
	}
}

// members reads what stands in braces, one to a line.
func (s *skimmer) members(member func()) {
	for s.expect(token.LBRACE); s.before(token.RBRACE); {
		if member(); s.tok != token.RBRACE {
			s.expect(token.SEMICOLON)
		}
	}
	s.expect(token.RBRACE)
}

func (s *skimmer) field() {
	for s.expect(token.IDENT); s.got(token.COMMA); {
		s.expect(token.IDENT)
	}
	s.typ()
	s.got(token.STRING)
}

func (s *skimmer) method() {
	s.expect(token.IDENT)
	s.signature()
}

func (s *skimmer) typeParameters() {
	s.expect(token.LBRACK)
	for more := true; more; more = s.got(token.COMMA) {
		s.expect(token.IDENT)
		s.expect(token.IDENT)
	}
	s.expect(token.RBRACK)
}

func (s *skimmer) signature() {
	if s.parameters(true); s.tok == token.LPAREN {
		s.parameters(false)
	} else if startsType(s.tok) {
		s.typ()
	}
}

// parameters holds to the rule that all have names or none has. A lone word may be either.
func (s *skimmer) parameters(mayVary bool) {
	var named, unnamed, loneWord bool
	for s.expect(token.LPAREN); s.before(token.RPAREN); {
		word := s.got(token.IDENT)
		switch {
		case word && (s.tok == token.COMMA || s.tok == token.RPAREN):
			loneWord = true
		case word && (s.tok == token.PERIOD || s.tok == token.LBRACK && !s.opensArray()):
			s.restOfTypeName()
			unnamed = true
		default:
			varies := mayVary && (!word || !loneWord) && s.got(token.ELLIPSIS)
			if s.typ(); varies && s.tok != token.RPAREN {
				s.fail()
			}
			named, unnamed, loneWord = named || word, unnamed || !word, false
		}
		if s.tok != token.RPAREN {
			s.expect(token.COMMA)
		}
	}
	if s.expect(token.RPAREN); named && (unnamed || loneWord) {
		s.fail()
	}
}
