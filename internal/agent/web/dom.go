package web

import (
	"slices"
	"strings"
)

const (
	voidTags    = " area base br col embed hr img input link meta param source track wbr "
	rawTags     = " script style iframe textarea title xmp "
	unreadTags  = " script style noscript template iframe title select button textarea nav dialog svg xml "
	headingTags = " h1 h2 h3 h4 h5 h6 "
	// layoutTags do not fit on one line.
	layoutTags = " table pre h1 h2 h3 "
)

// oneOf reports whether tag is among tags, which has a space before and after each.
func oneOf(tag, tags string) bool { return strings.Contains(tags, " "+tag+" ") }

func isBlock(tag string) bool {
	switch tag {
	case "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset",
		"figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "menu", "nav",
		"ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul":
		return true
	}
	return false
}

// node is an element, or with no tag a text.
type node struct {
	tag, text string
	attrs     [][2]string
	children  []*node
	// holdsLayout says that one of layoutTags lies somewhere inside.
	holdsLayout bool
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

// unread reports an element that is no part of what the page says.
func (n *node) unread() bool {
	when, hidden := n.lookUp("hidden")
	return n.tag != "" && (hidden && when != "until-found" || oneOf(n.tag, unreadTags) || n.attr("role") == "navigation" || n.isSignpost())
}

// isSignpost reports the link to itself that a site puts beside a heading or a line of code.
func (n *node) isSignpost() bool {
	if n.tag != "a" || len(n.children) != 1 {
		return false
	}
	id, inPage := strings.CutPrefix(n.attr("href"), "#")
	text := strings.TrimSpace(n.children[0].text)
	return inPage && (oneOf(text, " ¶ § # ") || text == id && id == n.attr("id"))
}

// walk visits the nodes inside n, and goes into those for which visit says so.
func (n *node) walk(visit func(*node) bool) {
	for _, child := range n.children {
		if visit(child) {
			child.walk(visit)
		}
	}
}

func (n *node) find(tag string) (first *node) {
	n.walk(func(m *node) bool {
		if first == nil && m.tag == tag {
			first = m
		}
		return first == nil && m.tag != "svg"
	})
	return first
}

// plain is the text as it stands, with a line for each <br> and each block.
func (n *node) plain() string {
	var text strings.Builder
	n.writePlain(&text)
	return text.String()
}

func (n *node) writePlain(text *strings.Builder) {
	for _, child := range n.children {
		// Sites put the versions of an example side by side in one <pre>.
		ownLines := isBlock(child.tag) || n.tag == "pre" && child.tag == "code" && strings.Contains(child.attr("class"), "language-")
		endLine := func() {
			if ownLines && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
				text.WriteByte('\n')
			}
		}
		if child.tag == "br" {
			text.WriteByte('\n')
		} else if !child.unread() {
			endLine()
			text.WriteString(child.text)
			child.writePlain(text)
			endLine()
		}
	}
}

// maxDepth bounds recursion, as in browsers. Deeper elements lose their form, not their text.
const maxDepth = 512

// tree is a document being built. No step searches the open elements, so depth costs nothing.
type tree struct {
	// open has the outermost element first.
	open []*node
	// depths lists where in open each tag is, and blocks where the blocks are.
	depths map[string][]int
	blocks []int
	nodes  int
}

func newTree() *tree { return &tree{open: []*node{{tag: "document"}}, depths: map[string][]int{}} }

func (t *tree) add(n *node) {
	parent := t.open[min(len(t.open), maxDepth)-1]
	parent.children = append(parent.children, n)
	t.nodes++
}

// addText gives a script its own text at any depth, so that it stays unread.
func (t *tree) addText(text string) {
	if inner := t.open[len(t.open)-1]; len(t.open) > maxDepth && oneOf(inner.tag, rawTags) {
		inner.children = append(inner.children, &node{text: text})
	} else {
		t.add(&node{text: text})
	}
}

// start first ends the elements whose end tags may be left out.
func (t *tree) start(n *node, empty bool) {
	switch n.tag {
	case "li":
		t.closeInside(t.innermost("ul", "ol", "menu", "table"), "li")
	case "dt", "dd":
		t.closeInside(t.innermost("dl", "table"), "dt", "dd")
	case "thead", "tbody", "tfoot":
		t.closeInside(t.innermost("table"), "thead", "tbody", "tfoot")
		fallthrough
	case "tr":
		t.closeInside(t.innermost("table"), "tr")
		fallthrough
	case "td", "th":
		t.closeInside(t.innermost("table"), "td", "th", "caption")
	case "a":
		t.closeInside(last(t.blocks), "a")
	}
	if isBlock(n.tag) {
		t.closeInside(last(t.blocks), "p")
	}
	if oneOf(n.tag, layoutTags) {
		for i := len(t.open) - 1; i >= 0 && !t.open[i].holdsLayout; i-- {
			t.open[i].holdsLayout = true
		}
	}
	if t.add(n); empty {
		return
	}
	if isBlock(n.tag) {
		t.blocks = append(t.blocks, len(t.open))
	}
	t.depths[n.tag] = append(t.depths[n.tag], len(t.open))
	t.open = append(t.open, n)
}

// end lets no stray tag in a cell end the table, and any heading's tag end a heading.
func (t *tree) end(tag string) {
	if oneOf(tag, headingTags) {
		t.closeInside(t.innermost("table"), "h1", "h2", "h3", "h4", "h5", "h6")
	} else {
		t.closeInside(t.innermost("table"), tag)
	}
}

// innermost is the depth of the innermost open element among tags, or 0 for none.
func (t *tree) innermost(tags ...string) (depth int) {
	for _, tag := range tags {
		depth = max(depth, last(t.depths[tag]))
	}
	return depth
}

func last(depths []int) int {
	if len(depths) == 0 {
		return 0
	}
	return depths[len(depths)-1]
}

// closeInside ends the innermost of tags, unless it lies outside the element at the depth bound.
func (t *tree) closeInside(bound int, tags ...string) {
	depth := t.innermost(tags...)
	if depth < max(bound, 1) {
		return
	}
	for _, n := range slices.Backward(t.open[depth:]) {
		t.depths[n.tag] = t.depths[n.tag][:len(t.depths[n.tag])-1]
	}
	for last(t.blocks) >= depth {
		t.blocks = t.blocks[:len(t.blocks)-1]
	}
	t.open = t.open[:depth]
}
