// Package protocol is what podsim and a stub say to each other. A stub asks for its container's URL
// and reads a stream of JSON values: one Start, then any number of Commands.
//
// It is compiled into the stub, so it imports only the standard library and package script.
package protocol
