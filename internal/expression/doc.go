// Package expression holds the CEL environment of scenarios and invariants, and
// tells which fields an expression reads, so that they can be checked before it runs.
package expression
