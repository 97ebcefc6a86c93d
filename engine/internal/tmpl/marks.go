package tmpl

import "bytes"

// fence encloses a mark. No text from a spec reaches a template with this byte in it.
const fence = "\x00"

// Mark labels the line of output that it is printed on. Templates call it as "defect".
func Mark(label string) string { return fence + label + fence }

// Marked is a label and the line that carried it.
type Marked struct {
	Label string
	Line  int
}

// TakeMarks removes the marks from finished output, in place, and returns where they stood.
func TakeMarks(text []byte) ([]byte, []Marked) {
	if !bytes.Contains(text, []byte(fence)) {
		return text, nil
	}
	plain := text[:0] // it only shrinks
	var marks []Marked
	line := 1
	for i, piece := range bytes.Split(text, []byte(fence)) {
		if i%2 == 1 {
			marks = append(marks, Marked{string(piece), line})
			continue
		}
		line += bytes.Count(piece, []byte("\n"))
		plain = append(plain, piece...)
	}
	return plain, marks
}
