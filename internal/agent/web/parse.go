package web

import (
	"bytes"
	"context"
	"html"
	"strings"

	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/html"
)

const (
	// maxNodes bounds the memory that a page of nothing but markup can take.
	maxNodes       = 500_000
	readAttributes = " alt alttext charset class colspan content hidden href http-equiv id role rowspan src start "
)

// parseHTML builds enough of a tree for reading, and stops short at maxNodes or when ctx ends.
// x/net/html would build the exact one, but it fills its table of entities at every start of the program.
func parseHTML(ctx context.Context, source string) (root *node, cut bool) {
	t, element, input := newTree(), &node{}, parse.NewInputString(source)
	tokens := lexer.NewLexer(input)
	for t.nodes < maxNodes && ctx.Err() == nil {
		switch nextToken(tokens, input.Bytes()[input.Offset():]) {
		case lexer.ErrorToken:
			return t.open[0], false
		case lexer.StartTagToken:
			element = &node{tag: strings.ToLower(string(tokens.Text()))}
		case lexer.AttributeToken:
			if name := string(tokens.AttrKey()); oneOf(name, readAttributes) {
				element.attrs = append(element.attrs, [2]string{name, attrValue(string(tokens.AttrVal()))})
			}
		case lexer.StartTagCloseToken:
			t.start(element, oneOf(element.tag, voidTags))
		case lexer.StartTagVoidToken:
			t.start(element, true)
			tokens = lexer.NewLexer(input) // or it would take the rest of the page for the text of a <title/>
		case lexer.EndTagToken:
			t.end(string(tokens.Text()))
		case lexer.TextToken:
			t.addText(html.UnescapeString(string(tokens.Text())))
		}
	}
	return t.open[0], true
}

// parseSnippet is for markup too short to need cancelling.
func parseSnippet(source string) *node {
	root, _ := parseHTML(context.Background(), source)
	return root
}

// nextToken disguises, while it is being read, a start tag whose whole element the lexer would take for one token.
// That loses the rest of the page if the element closes itself, or has a lone quotation mark in its text.
func nextToken(tokens *lexer.Lexer, rest []byte) lexer.TokenType {
	starts := func(tag string) bool { return len(rest) >= len(tag) && bytes.EqualFold(rest[:len(tag)], []byte(tag)) }
	if starts("<svg") || starts("<math") || starts("<xml") {
		defer func(letter byte) { rest[1] = letter }(rest[1])
		rest[1] = 'z'
	}
	kind, _ := tokens.Next()
	return kind
}

// attrValue leaves alone a query such as "?a=1&copy=2", in which text would have an entity.
func attrValue(raw string) string {
	if raw != "" && (raw[0] == '"' || raw[0] == '\'') {
		raw = strings.TrimSuffix(raw[1:], raw[:1])
	}
	parts := strings.Split(raw, "&")
	for i, part := range parts[1:] {
		if name, _, closed := strings.Cut(part, ";"); closed && !strings.Contains(name, "=") {
			parts[i+1] = html.UnescapeString("&" + part)
		} else {
			parts[i+1] = "&" + part
		}
	}
	return strings.Join(parts, "")
}
