// Package stacks points at the user's own code in a dump of goroutines.
package stacks
