package check

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"go/ast"
	"go/token"
	"strconv"
	"strings"
)

// readHeader finds the comments before the package clause, and where the imports end.
func (o *goOutliner) readHeader(tree *ast.File) {
	for i, group := range tree.Comments {
		if group.Pos() > tree.Package {
			break
		}
		end, name := tree.Package, HeaderRecord(i+1)
		if i+1 < len(tree.Comments) {
			end = min(end, tree.Comments[i+1].Pos())
		}
		if group == tree.Doc {
			name = DocRecord
		}
		from, to := o.lines.Offset(group.Pos()), o.lines.Offset(end)
		o.Header = append(o.Header, Declaration{Name: name, Hash: Hash(bytes.TrimSpace(o.source[from:to])), End: to})
	}
	end := tree.Name.End()
	for _, decl := range tree.Decls {
		if block, ok := decl.(*ast.GenDecl); !ok || block.Tok != token.IMPORT {
			break
		}
		end = decl.End()
	}
	o.PreambleEnd = o.withRestOfLine(o.lines.Offset(end))
}

// declaration runs from the doc comment to the end of any comment on the last line.
func (o *goOutliner) declaration(name string, doc *ast.CommentGroup, decl ast.Decl, function bool) Declaration {
	d := Declaration{Name: name, Line: o.line(decl.Pos()), Function: function, CodeStart: o.lines.Offset(decl.Pos())}
	d.Start, d.End = d.CodeStart, o.withRestOfLine(max(d.CodeStart, o.lines.Offset(decl.End())))
	d.Hash = Hash(o.source[d.CodeStart:d.End])
	if doc == nil {
		return d
	}
	// The parser may take for a doc comment what ends the line of the declaration before.
	d.Start = max(o.lines.Offset(doc.Pos()), o.PreambleEnd)
	if n := len(o.Declarations); n > 0 {
		d.Start = max(d.Start, o.Declarations[n-1].End)
	}
	d.Start = min(d.Start, d.CodeStart)
	d.Doc = Hash(o.source[d.Start:d.CodeStart])
	return d
}

// withRestOfLine passes over a semicolon, and over the comments that end on the same line.
func (o *goOutliner) withRestOfLine(end int) int {
	line, _, _ := bytes.Cut(o.source[end:], []byte("\n"))
	for rest := line; ; {
		rest = bytes.TrimLeft(rest, " \t\r;")
		_, after, closed := bytes.Cut(rest[min(2, len(rest)):], []byte("*/"))
		switch {
		case len(rest) == 0 || bytes.HasPrefix(rest, []byte("//")):
			return end + len(line)
		case bytes.HasPrefix(rest, []byte("/*")) && closed:
			rest = after
		default:
			return end + len(bytes.TrimRight(line[:len(line)-len(rest)], " \t\r"))
		}
	}
}

// DocRecord names a file's doc comment in the manifest.
const DocRecord = "header(doc)"

// HeaderRecord names the nth of the comments that open a file.
func HeaderRecord(n int) string { return "header(" + strconv.Itoa(n) + ")" }

// ImportRecord names an import that is made for its side effect.
func ImportRecord(path string) string { return "import(" + path + ")" }

// IsExtra reports the name of a record that is not a declaration's.
func IsExtra(name string) bool {
	return strings.HasPrefix(name, "header(") || strings.HasPrefix(name, "import(")
}

// Hash is how the manifest identifies a piece of text.
func Hash(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
