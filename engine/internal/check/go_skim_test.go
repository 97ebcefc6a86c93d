package check

import (
	"go/parser"
	"go/scanner"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"coding-agent/engine/internal/skim"
	"coding-agent/internal/testenv"
)

// skimAgrees fails the test if skim vouches for a file that go/parser refuses, or outlines differently.
func skimAgrees(t *testing.T, source []byte) (accepted bool) {
	t.Helper()
	skimmedPositions, skimmed := skim.File("a.go", source)
	if skimmed == nil {
		return false
	}
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, "a.go", source, parser.SkipObjectResolution|parser.ParseComments)
	if err != nil {
		t.Fatalf("skim accepts this, but go/parser says %v:\n%s", err, source)
	}
	if got, want := OutlineGoTree("a.go", source, skimmedPositions, skimmed), OutlineGoTree("a.go", source, positions, tree); !reflect.DeepEqual(got, want) {
		t.Fatalf("got the outline\n%+v\nwant\n%+v\nof\n%s", got, want, source)
	}
	return true
}

func readAll(t testing.TB, pattern string) (sources [][]byte) {
	names, _ := filepath.Glob(pattern)
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	if sources == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return sources
}

const generatedGo = "../../../examples/*/*.go"

func TestSkimAcceptsGeneratedCode(t *testing.T) {
	for _, source := range readAll(t, generatedGo) {
		if !skimAgrees(t, source) {
			t.Errorf("the speed of a run depends on skim accepting\n%.300s", source)
		}
	}
}

// skimmablePieces cuts files at their blank lines, and returns the pieces that skim accepts alone.
func skimmablePieces(t testing.TB, pattern string) (pieces []string) {
	for _, source := range readAll(t, pattern) {
		for piece := range strings.SplitSeq(string(source), "\n\n") {
			piece = "package p\n\n" + piece + "\n"
			if _, tree := skim.File("a.go", []byte(piece)); tree != nil && len(tree.Decls) > 0 {
				pieces = append(pieces, piece)
			}
		}
	}
	return pieces
}

func tokenStarts(source string) (starts []int) {
	var tokens scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	tokens.Init(file, []byte(source), nil, scanner.ScanComments)
	for pos, tok, _ := tokens.Scan(); tok != token.EOF; pos, tok, _ = tokens.Scan() {
		starts = append(starts, file.Offset(pos))
	}
	return starts
}

func TestSkimAcceptsNoDamagedCode(t *testing.T) {
	pieces := slices.Concat(skimmablePieces(t, generatedGo), skimmablePieces(t, "../*/*.go"))
	inserts := append(strings.Fields(`( ) [ ] { } , ; : . ... := = == * & - ! < ++ += <- 0 1.5 0x 'a' "a" a a.b [] [4] () {} _ ~ // /*
		func if else for range switch case default type var const map struct interface return break defer go chan import`), "", "", "", "\n", "\n\n", "// c\n")
	random, accepted, rounds := rand.New(rand.NewPCG(1, 2)), 0, testenv.Cases(20_000, 100_000)
	for range rounds {
		source := pieces[random.IntN(len(pieces))]
		for range 1 + random.IntN(2) {
			starts := append(tokenStarts(source), len(source))
			from := random.IntN(len(starts))
			to := min(from+random.IntN(3), len(starts)-1)
			source = source[:starts[from]] + inserts[random.IntN(len(inserts))] + " "[:random.IntN(2)] + source[starts[to]:]
		}
		if skimAgrees(t, []byte(source)) {
			accepted++
		}
	}
	if accepted < rounds/50 {
		t.Errorf("only %d of %d changes left a file that skim accepts, which tests little", accepted, rounds)
	}
}

func FuzzSkim(f *testing.F) {
	for _, piece := range skimmablePieces(f, "../../../examples/user_store/*.go") {
		f.Add([]byte(piece))
	}
	f.Add([]byte("package p // a\n// b\n\n// c\nconst (\n\tA T = 1 // d\n)\n// e\nvar x, y []int; type U struct{ a, b int }\n"))
	f.Fuzz(func(t *testing.T, source []byte) { skimAgrees(t, source) })
}
