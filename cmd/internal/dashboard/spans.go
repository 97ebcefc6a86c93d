package dashboard

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// span is a declaration's lines, counted from 1. The name stands on the line own.
type span struct {
	name             string
	first, own, last int
}

func goSpans(source []byte) (spans []span) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	line := func(at token.Pos) int { return files.PositionFor(at, false).Line }
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			s := span{function.Name.Name, line(function.Pos()), line(function.Pos()), line(function.End())}
			if function.Doc != nil {
				s.first = line(function.Doc.Pos())
			}
			spans = append(spans, s)
		}
	}
	return spans
}

// pythonSpans ends a top-level function or class where the margin is next used, outside a long string.
func pythonSpans(lines []string) (spans []span) {
	quote, open, lead := "", false, 0
	for i, line := range lines {
		atMargin := quote == "" && line != "" && !strings.ContainsAny(line[:1], " \t)]}")
		quote = quoteAfter(line, quote)
		keyword, rest, _ := strings.Cut(strings.TrimPrefix(line, "async "), " ")
		switch {
		case !atMargin && open && strings.TrimSpace(line) != "":
			spans[len(spans)-1].last = i + 1
		case !atMargin, line[0] == '#':
		case line[0] == '@':
			open, lead = false, lead+1
		case keyword == "def" || keyword == "class":
			name, _, _ := strings.Cut(strings.ReplaceAll(rest, ":", "("), "(")
			spans = append(spans, span{strings.TrimSpace(name), i + 1 - lead, i + 1, i + 1})
			open, lead = true, 0
		default:
			open, lead = false, 0
		}
	}
	return spans
}

// quoteAfter returns the quotes of the long string that is open after a line, given those before it.
func quoteAfter(line, quote string) string {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case quote != "" && strings.HasPrefix(line[i:], quote):
			i, quote = i+len(quote)-1, ""
		case quote != "":
		case c == '#':
			return ""
		case strings.HasPrefix(line[i:], `"""`), strings.HasPrefix(line[i:], `'''`):
			i, quote = i+2, line[i:i+3]
		case c == '"', c == '\'':
			quote = line[i : i+1]
		}
	}
	if len(quote) == 1 {
		return ""
	}
	return quote
}
