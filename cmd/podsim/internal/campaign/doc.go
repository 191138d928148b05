// Package campaign spreads an exploration over worker processes.
//
// A process holds one bubble at a time, so processes are how exploration uses more
// than one core. They also contain a controller that spins, or that panics in a
// goroutine of its own: the campaign reports it, and goes on with a new worker.
package campaign
