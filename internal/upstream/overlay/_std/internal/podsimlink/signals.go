package podsimlink

import "runtime"

// Each has a bit for a signal.
var signals struct{ handled, ignored uint64 }

// OnSignal is given the signals that the program handles.
var OnSignal func(signal int)

// fatal are the signals that end a Go program which does not handle them: HUP, INT, QUIT, ABRT, KILL and TERM.
const fatal = 1<<1 | 1<<2 | 1<<3 | 1<<6 | 1<<kill | 1<<15

const kill = 9

// SetSignal says what becomes of a signal.
func SetSignal(signal int, handled, ignored bool) {
	bit := uint64(1) << signal &^ (1 << kill)
	signals.handled, signals.ignored = signals.handled&^bit, signals.ignored&^bit
	if handled {
		signals.handled |= bit
	}
	if ignored {
		signals.ignored |= bit
	}
}

// Ignored reports whether a signal is.
func Ignored(signal int) bool { return signals.ignored>>signal&1 != 0 }

// Raise delivers a signal.
func Raise(signal int) {
	switch {
	case signals.handled>>signal&1 != 0:
		OnSignal(signal)
	case !Ignored(signal) && uint64(fatal)>>signal&1 != 0:
		runtime.PodsimExit(int32(128 + signal)) // as a container's runtime reports it
	}
}
