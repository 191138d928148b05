package explore

import (
	"time"

	"github.com/podsim/podsim/internal/explore/explorer"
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
	// Kubernetes, if set, wins over the target's release.
	Kubernetes scenarios.Release
	// Narrate, if set, is called before each step with the scenario so far. It tells
	// what was running when a controller takes the whole process down.
	Narrate func(*scenarios.Scenario)

	// Runs and Seed are what [Check] uses unless -rapid.checks and -rapid.seed are given.
	// By default it makes 100 runs, from a random seed.
	Runs int
	Seed uint64
	// Duration, if set, ends it too. With no Runs, it alone does.
	Duration time.Duration
	// FailFast stops it at the first finding.
	FailFast bool
	// Processes, if above one, is how many worker processes there are. Each is this test, run again up to its call of [Check].
	Processes int

	// Out is the folder where [Check] writes findings' files. The default is testdata/findings.
	Out string
	// Expected are files and folders with the scenarios of known defects, besides those in Out.
	Expected []string
	// Corpus, if set, is a folder in which the search is kept, for the next to resume.
	Corpus string
	// Summary, if set, is a folder for summary.json.
	Summary string
}

func (o Options) ofExplorer() explorer.Options {
	return explorer.Options{Backend: o.Backend, TargetName: o.TargetName, Kubernetes: o.Kubernetes, Narrate: o.Narrate}
}
