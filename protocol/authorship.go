package protocol

// ModelFunction is a function that a model wrote, and how far it was verified.
type ModelFunction struct {
	Symbol string `json:"symbol"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// VerifiedBy is the strongest check that it passed: "examples" (the spec's,
	// run as tests), "build", "syntax" or "nothing". A model's own tests do not count.
	VerifiedBy string `json:"verified_by"`
	// Tests names the tests of those examples.
	Tests []string `json:"tests"`
}
