package sim

import "github.com/podsim/podsim/internal/runspec"

// A Handler answers in Go what the controller asks of pods, or of a host outside the cluster. Set exactly one of:
//
//	HTTP func(Callee) http.Handler // returns the handler of one request; podsim has dealt with TLS
//	Conn func(Callee, net.Conn)    // speaks any protocol over one TCP connection
//	Exec func(Callee, Command) int // runs a command, and returns its exit code
//
// Host, a name or a glob, makes it an outside host's. Otherwise Pod, Labels and Container select containers, and by default
// it is that of all. Port is the one that it listens on, or zero for all.
//
// A container's scripted answers come first, and then the first handler that matches. All runs share a handler, so it should
// keep what it remembers in outside state.
type Handler = runspec.Handler

// A Callee is whom a [Handler] speaks for: a Pod and its Container, or else an outside host. Host and Port are what was
// connected to, and TLS is for a Conn that needs it. Its Env has a Context that ends with the call, or with the container.
type Callee = runspec.Callee

// A Command is what the controller runs in a container: Args, with Stdin, Stdout and Stderr.
type Command = runspec.Command

// A CallFailure is a way for a scenario's answer step to fail a call.
type CallFailure = runspec.CallFailure

// The ways in which a call to a container or an outside host can fail.
const (
	CallError   = runspec.CallError   // a 500, or the exit code 1
	CallRefused = runspec.CallRefused // open connections are closed, and new ones refused
	CallReset   = runspec.CallReset   // the connection breaks once the call has been sent
	CallHang    = runspec.CallHang    // no answer ever comes
)
