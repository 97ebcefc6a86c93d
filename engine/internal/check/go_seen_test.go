package check

import (
	"go/parser"
	"go/token"
	"reflect"
	"testing"

	"coding-agent/engine/internal/draft"
)

const seenFunction = "func known(a int) string {\n\t// a comment\n\treturn \"`\" + `x`\n}"

// FuzzSeenFunctions holds the outline of a file, once its functions have been seen, against a plain parse.
func FuzzSeenFunctions(f *testing.F) {
	for _, rest := range []string{
		seenFunction + "\n",
		"// Doc.\n" + seenFunction + " // trailing\n\nfunc other() {\n\t1 +\n}\n",
		"var text = `\n" + seenFunction + "\n`\n",
		"/*\n" + seenFunction + "\n*/\n",
		"var f = func() {\n" + seenFunction + "\n}\n",
		seenFunction + " {}\n",
		"func wide(\n\ta int,\n) {\n}\n\nfunc short() {}\n\ntype T struct {\n}\n",
	} {
		f.Add("package p\n\n" + rest)
	}
	f.Fuzz(func(t *testing.T, source string) {
		draftsParsed.Add(1)
		outlineGo(draft.File{Path: "seen.go", Content: []byte("package p\n\n" + seenFunction + "\n")})
		file, positions := draft.File{Path: "a.go", Content: []byte(source)}, token.NewFileSet()
		tree, err := parser.ParseFile(positions, file.Path, file.Content, parser.SkipObjectResolution|parser.ParseComments)
		for range 2 {
			got, problems := outlineGo(file)
			if (err != nil) != (len(problems) > 0) {
				t.Fatalf("got the problems %q, but go/parser says %v", problems, err)
			}
			if err == nil && !reflect.DeepEqual(got, OutlineGoTree(file.Path, file.Content, positions, tree)) {
				t.Fatalf("the outline differs: %+v", got)
			}
		}
	})
}
