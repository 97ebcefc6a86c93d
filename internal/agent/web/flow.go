package web

import (
	"slices"
	"strings"
	"unicode"
)

// The gaps that can be owed between two texts. A wider one stands for a narrower.
const (
	noGap = iota
	spaceGap
	lineGap
	blockGap
)

// widestMargin keeps deep lists readable.
const widestMargin = 32

// flow writes Markdown from start to end, each byte once. Gaps, list markers and
// emphasis wait for the next text, so an empty element leaves nothing behind.
type flow struct {
	out strings.Builder
	gap int
	// The first indented of indents, and the first marked of marks, have been written.
	indents          []indent
	marks            []mark
	indented, marked int
	// oneLine turns every gap into a space, and inCell escapes the bars that would end a cell.
	oneLine, inCell bool
}

// indent starts its first line with marker, and the others with margin.
type indent struct{ marker, margin string }

type mark struct{ before, after string }

func (f *flow) full() bool { return f.out.Len() > maxBodyBytes }

func (f *flow) separate(gap int) {
	if f.oneLine {
		gap = min(gap, spaceGap)
	}
	f.gap = max(f.gap, gap)
}

func (f *flow) put(text string) {
	if text == "" || f.full() {
		return
	}
	if f.gap >= lineGap || f.out.Len() == 0 {
		f.startLine()
	} else if f.gap == spaceGap {
		f.out.WriteByte(' ')
	}
	for f.gap = noGap; f.marked < len(f.marks); f.marked++ {
		f.out.WriteString(f.marks[f.marked].before)
	}
	if f.inCell {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	f.out.WriteString(text)
}

func (f *flow) startLine() {
	f.endMarks(0) // none can span lines, so they start again
	margin := f.margin(f.indented)
	if f.out.Len() > 0 {
		if f.gap == blockGap {
			f.out.WriteString("\n" + strings.TrimRight(margin, " "))
		}
		f.out.WriteByte('\n')
	}
	for f.out.WriteString(margin); f.indented < len(f.indents); f.indented++ {
		f.out.WriteString(f.indents[f.indented].marker)
	}
}

func (f *flow) margin(indents int) string {
	if indents == 0 {
		return ""
	}
	return f.indents[indents-1].margin
}

func (f *flow) endMarks(keep int) {
	for ; f.marked > keep; f.marked-- {
		f.out.WriteString(f.marks[f.marked-1].after)
	}
}

// spaced puts text with the white space that source has at its ends.
func (f *flow) spaced(source, text string) {
	if strings.TrimLeftFunc(source, unicode.IsSpace) != source {
		f.separate(spaceGap)
	}
	if f.put(text); strings.TrimRightFunc(source, unicode.IsSpace) != source {
		f.separate(spaceGap)
	}
}

// verbatim puts whole lines as they are.
func (f *flow) verbatim(text string) {
	f.withoutMarks(func() {
		for line := range strings.SplitSeq(text, "\n") {
			if !f.full() {
				f.startLine()
				f.out.WriteString(line)
				f.gap = lineGap
			}
		}
	})
}

func (f *flow) withoutMarks(write func()) {
	f.endMarks(0)
	marks := f.marks
	f.marks = nil
	write()
	f.marks = marks
}

// withMark does not nest a mark in another of its kind.
func (f *flow) withMark(m mark, write func()) {
	if slices.ContainsFunc(f.marks, func(outer mark) bool { return outer.before == m.before }) {
		write()
		return
	}
	f.marks = append(f.marks, m)
	write()
	f.endMarks(len(f.marks) - 1)
	f.marks = f.marks[:len(f.marks)-1]
}

func (f *flow) withIndent(marker, rest string, write func()) {
	if f.oneLine {
		write()
		return
	}
	margin := f.margin(len(f.indents))
	if len(margin) < widestMargin {
		margin += rest
	}
	f.indents = append(f.indents, indent{marker, margin})
	write()
	f.indents = f.indents[:len(f.indents)-1]
	f.indented = min(f.indented, len(f.indents))
}

func (f *flow) onOneLine(write func()) {
	was := f.oneLine
	f.oneLine = true
	write()
	f.oneLine = was
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
