// Package soak keeps faults coming at one controller and many of its objects, for hours if need be.
//
// A soak is a series of rounds. In a storm, objects churn under seeded, weighted faults. In the calm
// that follows, everything must converge; then every object is deleted, and nothing may be left.
// The target's invariants are judged throughout. Only the present round is held in memory.
package soak
