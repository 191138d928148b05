// Package overlay changes Go's standard library so that any program that is built with it runs under podsim's virtual
// clock and network. The program's own code and modules are left alone.
//
// The files in _std are added to the library, and edits.go lists the places from which the library then calls them.
// Such a program runs all its goroutines on one thread, with no preemption, and draws all that is random from a seed.
// So what it does depends on nothing but what podsim sends it; package podsimlink says how.
package overlay
