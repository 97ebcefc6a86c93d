// Package prefault has an idle core map the heap's pages before they are needed: while the other
// packages initialise, and while a large spec is read. Page faults are a third of a short run, and
// this takes a tenth off it. It has an effect only on Linux 5.14 and later.
//
// It must import next to nothing, since Go initialises a package only after all that it imports.
package prefault
