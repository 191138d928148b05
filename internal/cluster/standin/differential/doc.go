// Package differential holds the test that compares the stand-ins with kube-controller-manager and kube-scheduler.
//
// It makes up a sequence of steps while it plays them on the memory API server, and notes where things come to rest after
// each. Then it plays the same steps against the real programs. docs/stand-ins.md has the method and what is left out.
package differential
