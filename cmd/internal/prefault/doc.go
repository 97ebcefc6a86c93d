// Package prefault has an idle core map the heap's first pages while the other packages
// initialise. Page faults are a third of a short run, and this takes a tenth off it.
//
// It is imported for that effect, which it has only on Linux 5.14 and later. It must import
// next to nothing, since Go initialises a package only after all that it imports.
package prefault
