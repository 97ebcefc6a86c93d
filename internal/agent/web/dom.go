package web

import (
	"html"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/html"
)

// maxDepth keeps the work on a page in proportion to its size. Deeper elements lose their form, not their text.
const maxDepth = 100

// node is an element, or with no tag a text.
type node struct {
	tag, text string
	attrs     [][2]string
	children  []*node
}

func (n *node) attr(name string) string {
	value, _ := n.lookUp(name)
	return value
}

func (n *node) lookUp(name string) (value string, found bool) {
	for _, attr := range n.attrs {
		if attr[0] == name {
			return attr[1], true
		}
	}
	return "", false
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func (n *node) find(tag string) (first *node) {
	n.walk(func(m *node) {
		if first == nil && m.tag == tag {
			first = m
		}
	})
	return first
}

// plain is the text as it stands, with a line for each <br> and each <div>.
func (n *node) plain() string {
	var text strings.Builder
	n.walk(func(m *node) {
		if m.tag == "br" || m.tag == "div" && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
		text.WriteString(m.text)
	})
	return text.String()
}

// oneOf reports whether tag is among tags, which has a space before and after each.
func oneOf(tag, tags string) bool { return strings.Contains(tags, " "+tag+" ") }

const (
	voidTags  = " area base br col embed hr img input link meta param source track wbr "
	rawTags   = " script style iframe textarea title xmp "
	blockTags = " address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form " +
		"h1 h2 h3 h4 h5 h6 header hr li main menu nav ol p pre section summary table td th tr ul "
)

// tree is the open elements, outermost first.
type tree []*node

// parseHTML builds enough of a tree for reading. x/net/html would build the exact
// one, but it fills its table of entities at every start of the program.
func parseHTML(source string) *node {
	open, element := tree{{tag: "document"}}, &node{}
	tokens := lexer.NewLexer(parse.NewInputString(source))
	for {
		switch kind, data := tokens.Next(); kind {
		case lexer.ErrorToken:
			return open[0]
		case lexer.StartTagToken:
			element = &node{tag: string(tokens.Text())}
		case lexer.AttributeToken:
			element.attrs = append(element.attrs, [2]string{string(tokens.AttrKey()), attrValue(string(tokens.AttrVal()))})
		case lexer.StartTagCloseToken, lexer.StartTagVoidToken:
			open.start(element, kind == lexer.StartTagVoidToken || oneOf(element.tag, voidTags))
		case lexer.EndTagToken:
			open.end(string(tokens.Text()))
		case lexer.TextToken:
			open.add(&node{text: html.UnescapeString(string(tokens.Text()))})
		case lexer.MathToken:
			open.add(&node{text: formula(string(data))})
		}
	}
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

// formula is a MathML element's own description, or else its characters.
func formula(source string) string {
	start, content, _ := strings.Cut(source, ">")
	if _, rest, found := strings.Cut(start, `alttext="`); found {
		description, _, _ := strings.Cut(rest, `"`)
		return html.UnescapeString(description)
	}
	var text strings.Builder
	for part := range strings.SplitSeq(content, ">") {
		characters, _, _ := strings.Cut(part, "<")
		text.WriteString(characters + " ")
	}
	return html.UnescapeString(text.String())
}

func (t *tree) add(n *node) {
	parent := (*t)[len(*t)-1]
	parent.children = append(parent.children, n)
}

// start first ends the elements whose end tags may be left out.
func (t *tree) start(n *node, empty bool) {
	switch n.tag {
	case "li":
		t.closeWithin(" li ", " ul ol menu table ")
	case "dt", "dd":
		t.closeWithin(" dt dd ", " dl table ")
	case "td", "th":
		t.closeWithin(" td th ", " table ")
	case "tr":
		t.closeWithin(" tr ", " table ")
	case "thead", "tbody", "tfoot":
		t.closeWithin(" thead tbody tfoot ", " table ")
	case "a":
		t.closeWithin(" a ", blockTags)
	}
	if oneOf(n.tag, blockTags) {
		t.closeWithin(" p ", blockTags)
	}
	t.add(n)
	if !empty && (len(*t) < maxDepth || oneOf(n.tag, rawTags)) {
		*t = append(*t, n)
	}
}

// end lets no stray tag in a cell end the table.
func (t *tree) end(tag string) {
	tag = strings.ToLower(tag)
	t.closeWithin(" "+tag+" ", " table ")
}

// closeWithin ends the innermost of tags, unless one of bounds lies inside it.
func (t *tree) closeWithin(tags, bounds string) {
	for i, n := range slices.Backward((*t)[1:]) {
		if oneOf(n.tag, tags) {
			*t = (*t)[:i+1]
			return
		}
		if oneOf(n.tag, bounds) {
			return
		}
	}
}
