// Package skim checks the syntax of everyday Go without building its tree, which takes go/parser
// a fifth of a large run. It knows only a plain subset of the language, and never finds an error:
// whatever it does not accept goes to go/parser. A fuzz test holds the two against each other.
package skim

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"unicode/utf8"
)

// File returns the tree of a valid file, with the preamble whole. Of each later declaration it has
// just the doc comment's place, the names, the receiver's or the constants' type, and the extent.
// It returns nil for a file that it cannot vouch for.
func File(name string, source []byte) (*token.FileSet, *ast.File) {
	if !utf8.Valid(source) || bytes.IndexByte(source, 0) >= 0 || bytes.IndexByte(source, '\r') >= 0 || bytes.Contains(source, []byte("\ufeff")) {
		return nil, nil
	}
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, name, source, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil
	}
	preambleEnd := tree.Name.End()
	if len(tree.Decls) > 0 {
		preambleEnd = tree.Decls[len(tree.Decls)-1].End()
	}
	s := &skimmer{lexer: lexer{source: source, at: int(preambleEnd - tree.FileStart), tok: token.RPAREN}, base: tree.FileStart}
	s.next()
	for s.expect(token.SEMICOLON); s.tok != token.EOF; s.expect(token.SEMICOLON) {
		tree.Decls = append(tree.Decls, s.topLevel())
	}
	if s.failed {
		return nil, nil
	}
	positions.File(tree.FileStart).SetLines(lineStarts(source))
	return positions, tree
}

func lineStarts(source []byte) []int {
	starts, at := make([]int, 0, bytes.Count(source, []byte("\n"))+1), 0
	for line := range bytes.Lines(source) {
		starts, at = append(starts, at), at+len(line)
	}
	return starts
}

type skimmer struct {
	lexer
	base  token.Pos
	depth int
	// inHeader is set between a keyword such as "if" and its brace, where "T {" starts no literal.
	inHeader bool
	// argument is where the latest argument started. Only there may a type stand alone.
	argument int
}

func (s *skimmer) pos() token.Pos { return s.base + token.Pos(s.start) }

// enter bounds the recursion. Its caller lowers depth again.
func (s *skimmer) enter() {
	const deepest = 200
	if s.depth++; s.depth > deepest {
		s.fail()
	}
}

func (s *skimmer) name() *ast.Ident {
	name := &ast.Ident{NamePos: s.pos(), Name: string(s.source[s.start:s.at])}
	s.expect(token.IDENT)
	return name
}

func (s *skimmer) topLevel() ast.Decl {
	var doc *ast.CommentGroup
	if s.doc > 0 {
		doc = &ast.CommentGroup{List: []*ast.Comment{{Slash: s.base + token.Pos(s.doc)}}}
	}
	if s.tok == token.FUNC {
		return s.function(doc)
	}
	decl := s.general()
	decl.Doc = doc
	return decl
}

func (s *skimmer) function(doc *ast.CommentGroup) *ast.FuncDecl {
	decl := &ast.FuncDecl{Doc: doc, Type: &ast.FuncType{Func: s.pos()}}
	if s.next(); s.got(token.LPAREN) {
		s.expect(token.IDENT)
		s.got(token.MUL)
		decl.Recv = &ast.FieldList{List: []*ast.Field{{Type: s.name()}}}
		s.expect(token.RPAREN)
	}
	if decl.Name = s.name(); decl.Recv == nil && s.tok == token.LBRACK {
		s.typeParameters()
	}
	s.signature()
	s.block()
	decl.Body = &ast.BlockStmt{Rbrace: s.base + token.Pos(s.lastEnd-1)}
	return decl
}

func (s *skimmer) general() *ast.GenDecl {
	decl := &ast.GenDecl{TokPos: s.pos(), Tok: s.tok}
	if !s.got(token.TYPE) && !s.got(token.CONST) {
		s.expect(token.VAR)
	}
	if s.tok != token.LPAREN {
		decl.Specs = []ast.Spec{s.spec(decl.Tok)}
		return decl
	}
	decl.Lparen = s.pos()
	for s.next(); s.before(token.RPAREN); s.expect(token.SEMICOLON) {
		decl.Specs = append(decl.Specs, s.spec(decl.Tok))
	}
	decl.Rparen = s.pos()
	s.expect(token.RPAREN)
	return decl
}

func (s *skimmer) spec(keyword token.Token) ast.Spec {
	first := s.name()
	if keyword == token.TYPE {
		if s.tok == token.LBRACK && !s.opensArray() {
			s.fail()
		}
		s.got(token.ASSIGN)
		s.typ()
		return &ast.TypeSpec{Name: first, Type: s.skimmed()}
	}
	spec := &ast.ValueSpec{Names: []*ast.Ident{first}}
	for s.got(token.COMMA) {
		spec.Names = append(spec.Names, s.name())
	}
	switch {
	case s.tok == token.ASSIGN:
	case keyword == token.VAR:
		s.typ()
	default:
		spec.Type = s.name()
	}
	if keyword == token.CONST || s.tok == token.ASSIGN {
		s.expect(token.ASSIGN)
		s.expressions()
	}
	spec.Values = []ast.Expr{s.skimmed()}
	return spec
}

// skimmed stands for what has just been passed, so that its declaration ends in the right place.
func (s *skimmer) skimmed() ast.Expr { return &ast.BadExpr{To: s.base + token.Pos(s.lastEnd)} }
