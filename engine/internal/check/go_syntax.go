package check

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"coding-agent/engine/internal/draft"
)

var golang = language{ending: ".go", outline: outlineGo, uses: goUses, build: buildGo, test: testGo}

func outlineGo(file draft.File) (*Outline, []string) {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file.Path, file.Content, parser.SkipObjectResolution|parser.ParseComments)
	var problems []string
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, problem := range list {
			problems = append(problems, problem.Error())
		}
	}
	if tree.Name.Name == "" {
		return nil, problems
	}
	o := goOutliner{source: file.Content, lines: positions.File(tree.FileStart), Outline: &Outline{
		File: file.Path, Package: tree.Name.Name, Scope: tree.Name.Name, Test: strings.HasSuffix(file.Path, "_test.go"),
		Declarations: make([]Declaration, 0, len(tree.Decls)), Names: make([]Name, 0, len(tree.Decls)),
	}}
	if o.Test {
		o.Package = strings.TrimSuffix(o.Package, "_test")
	}
	o.readConstraints(tree)
	for _, decl := range tree.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			o.function(decl)
		case *ast.GenDecl:
			o.general(decl)
		}
	}
	return o.Outline, problems
}

type goOutliner struct {
	*Outline
	source []byte
	lines  *token.File
}

// line disregards //line comments, since it must point into this file.
func (o *goOutliner) line(pos token.Pos) int { return o.lines.PositionFor(pos, false).Line }

func (o *goOutliner) function(decl *ast.FuncDecl) {
	name := decl.Name.Name
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		name = typeName(decl.Recv.List[0].Type) + "." + name
	}
	if decl.Name.Name != "_" && name != "init" {
		o.Names = append(o.Names, Name{name, o.line(decl.Pos())})
	}
	o.Declarations = append(o.Declarations, Declaration{name, o.line(decl.Pos()), o.hash(decl.Doc, decl), true})
}

func (o *goOutliner) general(decl *ast.GenDecl) {
	label := ""
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			o.importName(spec)
		case *ast.TypeSpec:
			label = cmp.Or(label, spec.Name.Name)
			o.declare(spec.Name)
		case *ast.ValueSpec:
			// An enum's block is named for its type, which outlives changes to its values.
			if name := typeName(spec.Type); decl.Tok == token.CONST && decl.Lparen.IsValid() && token.IsExported(name) {
				label = cmp.Or(label, name)
			}
			for _, name := range spec.Names {
				label = cmp.Or(label, name.Name)
				o.declare(name)
			}
		}
	}
	if label == "" {
		return
	}
	if decl.Lparen.IsValid() {
		label = decl.Tok.String() + "(" + label + ")"
	}
	o.Declarations = append(o.Declarations, Declaration{Name: label, Line: o.line(decl.Pos()), Hash: o.hash(decl.Doc, decl)})
}

func (o *goOutliner) declare(name *ast.Ident) {
	if name.Name != "_" {
		o.Names = append(o.Names, Name{name.Name, o.line(name.Pos())})
	}
}

// importName knows an unnamed import's name only for the standard library, where the path tells it.
func (o *goOutliner) importName(spec *ast.ImportSpec) {
	imported := strings.Trim(spec.Path.Value, "\"`")
	name := path.Base(strings.TrimSuffix(imported, "/v2"))
	if spec.Name != nil {
		name = spec.Name.Name
	} else if strings.Contains(imported, ".") {
		return
	}
	if name != "_" && name != "." {
		o.Imports = append(o.Imports, Name{name, o.line(spec.Pos())})
	}
}

func typeName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.StarExpr:
		return typeName(expr.X)
	case *ast.ParenExpr:
		return typeName(expr.X)
	case *ast.IndexExpr:
		return typeName(expr.X)
	case *ast.IndexListExpr:
		return typeName(expr.X)
	}
	return ""
}

// hash covers a declaration from its doc comment to the end of any // comment on its last line.
func (o *goOutliner) hash(doc *ast.CommentGroup, decl ast.Decl) string {
	start := decl.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	from := o.lines.Offset(start)
	to := max(from, o.lines.Offset(decl.End()))
	if rest, _, _ := bytes.Cut(o.source[to:], []byte("\n")); bytes.HasPrefix(bytes.TrimSpace(rest), []byte("//")) {
		to += len(rest)
	}
	sum := sha256.Sum256(o.source[from:to])
	return hex.EncodeToString(sum[:8])
}

// readConstraints reads the file's name and its //go:build line.
func (o *goOutliner) readConstraints(tree *ast.File) {
	base := path.Base(o.File)
	o.Ignored = base[0] == '_' || base[0] == '.' || strings.Contains("/"+o.File, "/testdata/")
	if parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(base, ".go"), "_test"), "_"); len(parts) > 1 {
		o.Apart = isPlatform(parts[len(parts)-1])
	}
	for _, group := range tree.Comments {
		if group.Pos() > tree.Package {
			return
		}
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil {
				o.Apart = true
				o.Ignored = o.Ignored || !canHold(expr, true)
			}
		}
	}
}

// canHold reports whether expr can come out as want in a build with no -tags.
func canHold(expr constraint.Expr, want bool) bool {
	both := func(x, y constraint.Expr, needsBoth bool) bool {
		if needsBoth {
			return canHold(x, want) && canHold(y, want)
		}
		return canHold(x, want) || canHold(y, want)
	}
	switch expr := expr.(type) {
	case *constraint.NotExpr:
		return canHold(expr.X, !want)
	case *constraint.AndExpr:
		return both(expr.X, expr.Y, want)
	case *constraint.OrExpr:
		return both(expr.X, expr.Y, !want)
	case *constraint.TagExpr:
		return !want || isPlatform(expr.Tag) || strings.HasPrefix(expr.Tag, "go1.") || slices.Contains([]string{"unix", "cgo", "gc"}, expr.Tag)
	}
	return true
}

func isPlatform(word string) bool {
	const platforms = " aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows" +
		" 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm "
	return strings.Contains(platforms, " "+word+" ")
}

func goUses(file draft.File, names map[string]bool, asset string) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile(file.Path, -1, len(file.Content)), file.Content, nil, scanner.ScanComments)
	for {
		_, kind, text := tokens.Scan()
		switch {
		case kind == token.EOF:
			return ""
		case kind == token.IDENT && names[text]:
			return text
		case kind == token.COMMENT && embeds(text, path.Dir(file.Path), asset):
			return asset
		}
	}
}

func embeds(comment, dir, asset string) bool {
	patterns, ok := strings.CutPrefix(comment, "//go:embed ")
	return ok && slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		pattern = path.Join(dir, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
		matches, _ := path.Match(pattern, asset)
		return matches || strings.HasPrefix(asset, pattern+"/")
	})
}
