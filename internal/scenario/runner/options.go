package runner

import (
	"time"

	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const defaultSeed = 1

// DefaultRealTimeLimit is the default of [Options.RealTimeLimit].
const DefaultRealTimeLimit = 5 * time.Minute

// Options say how to run a scenario.
type Options struct {
	// Backend defaults to [sim.Memory].
	Backend sim.Backend
	// Seed, if set, wins over the scenario's. The default is 1.
	Seed *uint64
	// RealTimeLimit is the longest that a scenario's waits, or its own Settle, may take on a real clock.
	// A longer one is skipped. A run that has not converged by then fails. The default is five minutes.
	RealTimeLimit time.Duration
	// FastKubelet all but removes the fake kubelet's own delays, which saves time on a real clock.
	// Back-offs, probe periods, grace periods and scripted times stay.
	FastKubelet bool
	// Sink, if set, receives the trace's entries, and the result keeps none. It is for
	// runs too long to hold; expectations on a history of phases do not work with it.
	Sink func(trace.Entry)
}
