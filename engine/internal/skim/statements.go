package skim

import "go/token"

func (s *skimmer) block() { s.members(s.statement) }

func (s *skimmer) statement() {
	s.enter()
	switch {
	case s.tok == token.VAR, s.tok == token.CONST, s.tok == token.TYPE:
		s.general()
	case s.tok == token.LBRACE:
		s.block()
	case s.got(token.BREAK):
	case s.got(token.RETURN):
		if s.tok != token.SEMICOLON && s.tok != token.RBRACE {
			s.expressions()
		}
	case s.got(token.DEFER):
		if s.expression() != call {
			s.fail()
		}
	case s.got(token.IF):
		s.ifStatement()
	case s.got(token.FOR):
		s.header(s.forHeader)
		s.block()
	case s.got(token.SWITCH):
		if s.typeGuard() {
			s.cases(s.types)
		} else {
			s.header(s.switchHeader)
			s.cases(func() { s.expressions() })
		}
	default:
		s.simple(false)
	}
	s.depth--
}

// simple returns the operator that makes the statement: RANGE for a range clause, and ILLEGAL for a bare expression.
func (s *skimmer) simple(mayRange bool) token.Token {
	left := s.expressions()
	operator := s.tok
	switch {
	case s.got(token.ASSIGN), s.got(token.DEFINE):
		if mayRange && left <= 2 && s.got(token.RANGE) {
			s.expression()
			return token.RANGE
		}
		s.expressions()
	case left > 1:
		s.fail()
	case s.got(token.ADD_ASSIGN):
		s.expression()
	case !s.got(token.INC):
		return token.ILLEGAL
	}
	return operator
}

func (s *skimmer) header(read func()) {
	s.inHeader = true
	read()
	s.inHeader = false
}

func (s *skimmer) ifStatement() {
	for more := true; more; more = s.got(token.IF) {
		s.header(func() {
			if s.simple(false) != token.ILLEGAL || s.tok == token.SEMICOLON {
				s.expect(token.SEMICOLON)
				s.expression()
			}
		})
		if s.block(); !s.got(token.ELSE) {
			return
		}
	}
	s.block()
}

func (s *skimmer) forHeader() {
	if s.tok == token.LBRACE {
		return
	}
	if s.got(token.RANGE) {
		s.expression()
		return
	}
	if s.tok != token.SEMICOLON {
		if first := s.simple(true); first == token.RANGE || first == token.ILLEGAL && s.tok == token.LBRACE {
			return
		}
	}
	if s.expect(token.SEMICOLON); s.tok != token.SEMICOLON {
		s.expression()
	}
	if s.expect(token.SEMICOLON); s.tok != token.LBRACE {
		s.simple(false)
	}
}

func (s *skimmer) switchHeader() {
	if s.tok == token.LBRACE {
		return
	}
	if first := s.simple(false); first != token.ILLEGAL || s.tok == token.SEMICOLON {
		if s.expect(token.SEMICOLON); s.tok != token.LBRACE {
			s.expression()
		}
	}
}

// typeGuard passes "v := x.(type)", or else nothing.
func (s *skimmer) typeGuard() bool {
	start := s.lexer
	if s.got(token.IDENT) && s.got(token.DEFINE) && s.got(token.IDENT) && s.got(token.PERIOD) && s.got(token.LPAREN) && s.got(token.TYPE) && s.got(token.RPAREN) {
		return true
	}
	s.lexer = start
	return false
}

func (s *skimmer) cases(values func()) {
	for s.expect(token.LBRACE); s.before(token.RBRACE); {
		if !s.got(token.DEFAULT) {
			s.expect(token.CASE)
			values()
		}
		for s.expect(token.COLON); s.before(token.RBRACE) && s.tok != token.CASE && s.tok != token.DEFAULT; s.expect(token.SEMICOLON) {
			s.statement()
		}
	}
	s.expect(token.RBRACE)
}
