package explore

import (
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// Options configure an exploration.
type Options struct {
	// Backend defaults to [sim.Memory].
	Backend sim.Backend
	// TargetName is what a finding's file gives as its target. Leave it empty for a
	// target that is given in Go.
	TargetName string
	// Narrate, if set, is called before each step with the scenario so far. It tells
	// what was running when a controller takes the whole process down.
	Narrate func(*scenarios.Scenario)

	// Runs and Seed are what [Check] uses unless -rapid.checks and -rapid.seed are given.
	// Zero leaves rapid's defaults: 100 runs, from a random seed.
	Runs int
	Seed uint64
	// Out is the folder where [Check] writes a finding's file. The default is testdata/findings.
	Out string
}
