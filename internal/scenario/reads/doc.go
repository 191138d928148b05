// Package reads finds the fields that a predicate or a target's rules look at.
package reads
