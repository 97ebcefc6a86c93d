// Package about names the subjects of the notes that a later stage must find again, to
// offer choices for them or to take an answer. A note's id is made from its subject, and
// users' specs cite those ids, so none of these words can change.
package about

import "strings"

// The subjects that stand alone.
const (
	Storage        = "storage"
	ModuleName     = "module name"
	Unmapped       = "unmapped requirements"
	Endpoints      = "endpoints"
	PlantedDefects = "planted defects"
)

// Aspect is what a note says of an entity or a field. It is the last word of the subject.
type Aspect string

// The aspects of an entity.
const (
	Types Aspect = "types"
	Key   Aspect = "key"
	Links Aspect = "links"
	Rules Aspect = "rules"
)

// The aspects of a field, whose owner is written "Entity.field".
const (
	Type      Aspect = "type"
	Nullable  Aspect = "nullable"
	Values    Aspect = "values"
	Reference Aspect = "reference"
)

// Conflict is the aspect of a declaration that update could not merge.
const Conflict Aspect = "conflict"

// Ends reports whether a subject is about this aspect of something.
func (a Aspect) Ends(subject string) bool { return strings.HasSuffix(subject, " "+string(a)) }

// Of returns the subject of a note on this aspect of owner.
func (a Aspect) Of(owner string) string { return owner + " " + string(a) }

// Split undoes Of. A subject of one word has no owner.
func Split(subject string) (owner string, aspect Aspect) {
	at := strings.LastIndexByte(subject, ' ')
	return subject[:max(at, 0)], Aspect(subject[at+1:])
}

// PartlyMet follows a requirement's id at the start of the note that says why it is partial.
const PartlyMet = " is only partly met"
