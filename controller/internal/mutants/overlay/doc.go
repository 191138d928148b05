// Overlay writes DIR/overlay.json, with which the go command sees a copy of a controller for each
// mutant whose name begins with PREFIX. Run it at the root of the repository:
//
//	overlay DIR [PREFIX]
package main
