package explore

import (
	"context"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/scenarios"
)

type (
	// An Outcome is what one seed gave.
	Outcome = explorer.Outcome
	// A Finding is a scenario that breaks an invariant.
	Finding = explorer.Finding
	// Coverage is what runs really did. The zero value is ready for its Add.
	Coverage = explorer.Coverage
)

// An Explorer generates and plays the random scenarios of one target. It is not safe for concurrent use.
type Explorer struct{ inner *explorer.Explorer }

// New returns an explorer of a target, which needs a sample. Of the options it takes Backend, TargetName and Narrate.
func New(target *scenarios.Target, o Options) *Explorer {
	return &Explorer{explorer.New(target, o.ofExplorer())}
}

// Run plays the scenario that a seed generates, once, and shrinks nothing. Seeds start at 1.
func (e *Explorer) Run(ctx context.Context, seed uint64) (*scenarios.Result, error) {
	return e.inner.Run(ctx, seed)
}

// Try plays the scenario that a seed generates, with the checks that compare runs. If that breaks an invariant that
// is not among the known ones, it shrinks it. The error is a mistake in the target, or a failure of the harness.
func (e *Explorer) Try(ctx context.Context, seed uint64, known []string) (Outcome, error) {
	return e.inner.Try(ctx, seed, known)
}
