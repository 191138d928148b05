// Package bubble runs a function under virtual time with seeded randomness, and
// diagnoses it if it stops the clock or leaves goroutines behind.
package bubble
