package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	unreadTags = " script style noscript template iframe title select button textarea nav dialog "
	// maxIndents bounds how often a line is copied to be indented.
	maxIndents = 8
	// maxTags bounds the time and memory that a page of nothing but markup can take.
	maxTags = 200_000
)

// markdown returns a page's text and structure. It reports a page that had too many tags, or too long links, to keep whole.
func markdown(source string, address *url.URL) (text string, cut bool) {
	source, cut = firstTags(source)
	root := parseHTML(source)
	c := &converter{base: address, linkBytes: maxBodyBytes}
	if base := root.find("base"); base != nil {
		if resolved, err := address.Parse(base.attr("href")); err == nil && len(base.attr("href")) <= maxURLBytes {
			c.base = resolved
		}
	}
	text = c.content(root)
	if title := root.find("title"); title != nil && root.find("h1") == nil && oneLine(title.plain()) != "" {
		text = strings.TrimSpace("# " + oneLine(title.plain()) + "\n\n" + text)
	}
	if len(text) > maxBodyBytes {
		return strings.ToValidUTF8(text[:maxBodyBytes], ""), true
	}
	return text, cut
}

func firstTags(source string) (head string, cut bool) {
	tags := 0
	for i := range len(source) {
		if source[i] == '<' {
			if tags++; tags > maxTags {
				return source[:i], true
			}
		}
	}
	return source, false
}

type converter struct {
	base *url.URL
	// linkBytes is what resolved URLs may still take, since each can be far longer than its markup.
	linkBytes int
	indents   int
}

// flow joins words and blocks with as little white space as keeps them apart.
type flow struct {
	strings.Builder
	// gap is owed before whatever comes next.
	gap string
}

func (f *flow) separate(gap string) {
	if len(gap) > len(f.gap) || gap == "\n" && f.gap == " " {
		f.gap = gap
	}
}

func (f *flow) put(text string) {
	if text == "" {
		return
	}
	if f.Len() > 0 {
		f.WriteString(f.gap)
	}
	f.gap = ""
	f.WriteString(text)
}

func (f *flow) block(text, gap string) {
	f.separate(gap)
	f.put(text)
	f.separate(gap)
}

// inline puts text with the white space that source has at its ends.
func (f *flow) inline(text, source string) {
	if strings.TrimLeft(source, " \t\n\r\u00a0") != source {
		f.separate(" ")
	}
	f.put(text)
	if strings.TrimRight(source, " \t\n\r\u00a0") != source {
		f.separate(" ")
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (c *converter) content(n *node) string {
	var f flow
	c.children(&f, n)
	return f.String()
}

func (c *converter) children(f *flow, n *node) {
	for _, child := range n.children {
		if _, hidden := child.lookUp("hidden"); !hidden && !oneOf(child.tag, unreadTags) {
			c.write(f, child)
		}
	}
}

func (c *converter) write(f *flow, n *node) {
	switch n.tag {
	case "":
		f.inline(oneLine(n.text), n.text)
	case "br":
		f.separate("\n")
	case "hr":
		f.block("---", "\n\n")
	case "h1", "h2", "h3", "h4", "h5", "h6":
		f.block(around(strings.Repeat("#", int(n.tag[1]-'0'))+" ", oneLine(c.content(n)), ""), "\n\n")
	case "pre":
		f.block(codeBlock(n), "\n\n")
	case "blockquote":
		f.block(c.indented(n, "> ", "> "), "\n\n")
	case "ul", "ol", "menu":
		c.list(f, n)
	case "table":
		c.table(f, n)
	case "img":
		f.put(around("!", link(oneLine(n.attr("alt")), c.resolve(n.attr("src"))), ""))
	case "a", "b", "strong", "i", "em", "del", "s", "code", "kbd", "tt", "sup":
		if text := c.span(n); strings.Contains(text, "\n\n") {
			f.block(text, "\n\n")
		} else {
			f.inline(text, n.plain())
		}
	default:
		if oneOf(n.tag, blockTags) {
			f.separate("\n\n")
			defer f.separate("\n\n")
		}
		c.children(f, n)
	}
}

func around(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func (c *converter) span(n *node) string {
	if oneOf(n.tag, " code kbd tt ") && n.find("pre") == nil {
		code := oneLine(n.plain())
		if fence := fenceFor(code, 1); len(fence) > 1 {
			return fence + " " + code + " " + fence
		}
		return around("`", code, "`")
	}
	text, target := c.content(n), c.resolve(n.attr("href"))
	switch {
	case strings.Contains(text, "\n\n"): // no mark can span blocks
		return text + around("\n\n<", target, ">")
	case n.tag == "a" && target == "":
		return strings.Trim(text, "¶")
	case n.tag == "a":
		return link(oneLine(text), target)
	case n.tag == "sup":
		return around("^", text, "")
	case n.tag == "b", n.tag == "strong":
		return around("**", text, "**")
	case n.tag == "del", n.tag == "s":
		return around("~~", text, "~~")
	}
	return around("*", text, "*")
}

func link(text, target string) string {
	return around("[", text, "]"+around("(", target, ")"))
}

// resolve returns nothing for a link that leads nowhere new, or to a script or inline data.
func (c *converter) resolve(reference string) string {
	if reference = strings.TrimSpace(reference); reference == "" || reference[0] == '#' || c.linkBytes < 0 {
		return ""
	}
	u, err := c.base.Parse(reference)
	if err != nil || !oneOf(u.Scheme, " http https mailto ") {
		return ""
	}
	address := strings.ReplaceAll(strings.ReplaceAll(u.String(), ")", "%29"), " ", "%20")
	c.linkBytes -= len(address)
	return address
}

// fenceFor is longer than any run of backticks in code.
func fenceFor(code string, least int) string {
	run := 0
	for _, r := range code {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func codeBlock(pre *node) string {
	code, language := strings.Trim(pre.plain(), "\n"), ""
	for class := range strings.FieldsSeq(pre.attr("class") + " " + cmp.Or(pre.find("code"), pre).attr("class")) {
		if name, ok := strings.CutPrefix(class, "language-"); ok {
			language = name
		}
	}
	fence := fenceFor(code, 3)
	return around(fence+language+"\n", code, "\n"+fence)
}

func (c *converter) indented(n *node, first, rest string) string {
	c.indents++
	text := c.content(n)
	if c.indents--; c.indents < maxIndents {
		text = strings.ReplaceAll(text, "\n", "\n"+rest)
	}
	return around(first, text, "")
}

func (c *converter) list(f *flow, n *node) {
	number, err := strconv.Atoi(n.attr("start"))
	if err != nil {
		number = 1
	}
	var items flow
	for _, item := range n.children {
		if item.tag != "li" {
			c.children(&items, &node{children: []*node{item}})
			continue
		}
		marker := "- "
		if n.tag == "ol" {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		items.block(c.indented(item, marker, strings.Repeat(" ", len(marker))), "\n")
	}
	if c.indents > 0 {
		f.block(items.String(), "\n")
	} else {
		f.block(items.String(), "\n\n")
	}
}

// table prints one that only lays out the page as the blocks that it holds.
func (c *converter) table(f *flow, n *node) {
	var rows []*node
	layout := false
	n.walk(func(m *node) {
		if layout = layout || m != n && oneOf(m.tag, " table pre h1 h2 h3 "); m.tag == "tr" {
			rows = append(rows, m)
		}
	})
	if layout || len(rows) < 2 {
		c.write(f, &node{tag: "div", children: n.children})
		return
	}
	if caption := n.find("caption"); caption != nil {
		f.block(c.content(caption), "\n\n")
	}
	cells, width := make([][]string, len(rows)), 0
	for i, row := range rows {
		cells[i] = c.cells(row)
		width = max(width, len(cells[i]))
	}
	cells[0] = append(cells[0], make([]string, width-len(cells[0]))...)
	var lines flow
	for _, row := range slices.Insert(cells, 1, slices.Repeat([]string{"---"}, width)) {
		lines.block(around("| ", strings.Join(row, " | "), " |"), "\n")
	}
	f.block(lines.String(), "\n\n")
}

func (c *converter) cells(row *node) (cells []string) {
	const widestSpan = 8
	for _, cell := range row.children {
		if cell.tag != "" {
			span, _ := strconv.Atoi(cell.attr("colspan"))
			cells = append(cells, strings.ReplaceAll(oneLine(c.content(cell)), "|", `\|`))
			cells = append(cells, make([]string, min(max(span, 1), widestSpan)-1)...)
		}
	}
	return cells
}
