package web

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
)

// linkWork bounds the bytes that resolving a page's links may copy. Past it, they keep only their text.
const linkWork = 64 << 20

// markdown returns a page's text and structure, in time that is linear in its size.
// It reports a page that was too large to keep whole, and fails only when ctx ends.
func markdown(ctx context.Context, source string, address *url.URL) (text string, cut bool, err error) {
	root, cut := parseHTML(ctx, source)
	c := &converter{stopped: ctx.Err, base: address, linkWork: linkWork}
	if base := root.find("base"); base != nil {
		if resolved, err := url.Parse(c.resolve(base.attr("href"))); err == nil && resolved.Host != "" {
			c.base = resolved
		}
	}
	if title := root.find("title"); title != nil && root.find("h1") == nil {
		c.write(&node{tag: "h1", children: title.children})
	}
	c.children(root)
	if text = c.out.String(); c.full() {
		text, cut = strings.ToValidUTF8(text[:maxBodyBytes], ""), true
	}
	return text, cut, ctx.Err()
}

type converter struct {
	flow
	stopped  func() error
	base     *url.URL
	linkWork int
}

func (c *converter) done() bool { return c.full() || c.stopped() != nil }

func (c *converter) children(n *node) {
	for _, child := range n.children {
		c.write(child)
	}
}

func (c *converter) write(n *node) {
	if n.unread() || c.done() {
		return
	}
	if isBlock(n.tag) {
		gap := blockGap
		if n.tag == "li" || len(c.indents) > 0 && oneOf(n.tag, " ul ol menu ") {
			gap = lineGap
		}
		c.separate(gap)
		defer c.separate(gap)
	}
	inside := func() { c.children(n) }
	switch n.tag {
	case "":
		c.spaced(n.text, oneLine(n.text))
	case "br":
		c.separate(min(max(c.gap, spaceGap)+1, blockGap)) // two make a paragraph
	case "hr":
		c.put("---")
	case "h1", "h2", "h3", "h4", "h5", "h6":
		c.heading(n)
	case "pre":
		c.codeBlock(n)
	case "code", "kbd", "tt", "samp":
		c.code(n)
	case "blockquote":
		c.withIndent("> ", "> ", inside)
	case "ol":
		c.numbered(n)
	case "li":
		c.withIndent("- ", "  ", inside)
	case "table":
		c.table(n)
	case "a":
		c.link(n)
	case "img":
		c.image(n)
	case "math":
		c.formula(n)
	case "b", "strong":
		c.withMark(mark{"**", "**"}, inside)
	case "i", "em":
		c.withMark(mark{"*", "*"}, inside)
	case "del", "s", "strike":
		c.withMark(mark{"~~", "~~"}, inside)
	case "sup":
		c.withMark(mark{"<sup>", "</sup>"}, inside)
	default:
		inside()
	}
}

// heading leaves its lines to one that was never closed.
func (c *converter) heading(n *node) {
	c.withIndent(strings.Repeat("#", int(n.tag[1]-'0'))+" ", "", func() {
		if n.holdsLayout {
			c.children(n)
		} else {
			c.onOneLine(func() { c.children(n) })
		}
	})
}

func (c *converter) numbered(list *node) {
	number, err := strconv.Atoi(list.attr("start"))
	if err != nil {
		number = 1
	}
	for _, item := range list.children {
		if item.tag != "li" || item.unread() {
			c.write(item)
			continue
		}
		marker := strconv.Itoa(number) + ". "
		number++
		c.withIndent(marker, strings.Repeat(" ", len(marker)), func() {
			c.separate(lineGap)
			c.children(item)
			c.separate(lineGap)
		})
	}
}

func (c *converter) link(n *node) {
	if target := c.resolve(n.attr("href")); target != "" {
		c.withMark(mark{"[", "](" + target + ")"}, func() { c.children(n) })
	} else {
		c.children(n)
	}
}

func (c *converter) image(n *node) {
	if description := oneLine(n.attr("alt")); description != "" {
		c.put("![" + description + "]" + around("(", c.resolve(n.attr("src")), ")"))
	}
}

// formula is a MathML element's own description, or else its characters.
func (c *converter) formula(n *node) {
	if description := cmp.Or(n.attr("alttext"), cmp.Or(n.find("annotation"), &node{}).plain()); description != "" {
		c.put(oneLine(description))
		return
	}
	var parts []string
	n.walk(func(m *node) bool {
		parts = append(parts, m.text)
		return true
	})
	c.put(oneLine(strings.Join(parts, " ")))
}

// resolve returns nothing for a link that leads nowhere new, or to a script or inline data.
func (c *converter) resolve(reference string) string {
	if reference = strings.TrimSpace(reference); reference == "" || reference[0] == '#' || len(reference) > maxURLBytes {
		return ""
	}
	// net/url copies the path again for each step up.
	size := len(c.base.Host) + len(c.base.Path) + len(c.base.RawQuery) + len(reference)
	if c.linkWork -= size * (1 + strings.Count(reference, "..")); c.linkWork < 0 {
		return ""
	}
	u, err := c.base.Parse(reference)
	if err != nil || !oneOf(u.Scheme, " http https mailto ") {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(u.String(), ")", "%29"), " ", "%20")
}

func around(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func (c *converter) code(n *node) {
	if n.holdsLayout {
		c.children(n)
		return
	}
	source := n.plain()
	code := oneLine(source)
	if fence := fenceFor(code, 1); len(fence) > 1 {
		c.spaced(source, fence+" "+code+" "+fence)
	} else {
		c.spaced(source, around("`", code, "`"))
	}
}

func (c *converter) codeBlock(pre *node) {
	code, language := strings.Trim(pre.plain(), "\n"), ""
	for class := range strings.FieldsSeq(pre.attr("class") + " " + cmp.Or(pre.find("code"), pre).attr("class")) {
		if name, ok := strings.CutPrefix(class, "language-"); ok {
			language = name
		}
	}
	if fence := fenceFor(code, 3); strings.TrimSpace(code) != "" {
		c.verbatim(fence + language + "\n" + code + "\n" + fence)
	}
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
