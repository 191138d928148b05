// Package properties judges traces.
//
// [Rules] say what must hold of one kind of object, the subjects: which phase
// may follow which, what must never change, and any [Invariant] in Go or CEL.
// A [Judge] reads entries one at a time and reports each [Violation]. It makes no
// API calls and has no clock, so it gives one verdict on a running cluster and on
// the stored trace of it.
package properties
