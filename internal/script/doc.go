// Package script defines how a scripted container behaves: the types of the file format, their defaults, and the rules
// that follow from them. The fake kubelet and the stub in kind's containers both act on these.
//
// It is compiled into the stub, so it imports only the standard library and builds with Go 1.24.
package script
