package spec

// Source is one Markdown document, as saved. Name is used in positions.
type Source struct {
	Name string
	Data []byte
}
