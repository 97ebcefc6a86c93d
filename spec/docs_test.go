package spec_test

import (
	"os"
	"strings"
	"testing"
)

// TestManual reads each example in the manual, and compares it with the reading that is printed after it.
func TestManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/spec-format.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(strings.ReplaceAll(string(manual), "\r\n", "\n"), "````markdown\n")[1:]
	if len(examples) == 0 {
		t.Fatal("the manual has no example")
	}
	for _, example := range examples {
		text, rest, _ := strings.Cut(example, "````\n")
		_, rest, _ = strings.Cut(rest, "```text\n")
		want, _, _ := strings.Cut(rest, "```\n")
		if got := outcome(source(text)); got != want {
			t.Errorf("%s\nis read as:\n%s\nbut the manual says:\n%s", text, got, want)
		}
	}
}
