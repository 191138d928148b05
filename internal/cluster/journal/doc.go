// Package journal collects the trace entries of one run, from any goroutine.
package journal
