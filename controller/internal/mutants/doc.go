// Package mutants makes faulty copies of the reference controllers, to show that the harness catches
// them. A mutant is a few substitutions in a controller's testdata/mutants.yaml.
//
// The copies exist only in a build overlay. Each is a package of its own, so that one binary holds
// them all and is linked once: the command overlay writes the overlay, and hunt is built with it.
package mutants
