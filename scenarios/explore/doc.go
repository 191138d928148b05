// Package explore finds faults that nobody scripted.
//
// It watches a target run undisturbed to learn its containers, its requests and the
// states that it passes through. From those it generates scenarios with rapid, plays
// them, and shrinks one that breaks an invariant to a short file to commit.
//
// [Check] does all that inside go test. An [Explorer] does it one seed at a time.
package explore
