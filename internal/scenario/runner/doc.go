// Package runner plays a scenario on a backend, and gives its verdict.
//
// The files depend one way. run.go brings a cluster up, and ends with the checks of unfired.go and uncontrolled.go.
// A [Session] plays steps through the table of verbs, and settles. expect.go, never.go, negatives.go and spelling.go
// judge predicates. All of them read the trace through reader.go.
package runner
