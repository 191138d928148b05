package scenarios

import (
	"context"

	"github.com/podsim/podsim/internal/scenario/checks"
	"github.com/podsim/podsim/internal/scenario/match"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/unserved"
)

type (
	// RunOptions say how to run a scenario: its Backend, its Seed, and limits for a real clock.
	RunOptions = runner.Options
	// A Result is what one run of a scenario gave.
	Result = result.Result
	// A Verdict is how a scenario ended.
	Verdict = result.Verdict
	// A Failure is why a scenario failed, was skipped or could not run.
	Failure = result.Failure
	// An Unserved tells of objects that nothing acted on, such as a HorizontalPodAutoscaler, and says why.
	Unserved = unserved.Note
	// A Comparison is one part of an expectation, beside what was seen.
	Comparison = match.Comparison
)

// The verdicts.
const (
	Passed  = result.Passed
	Failed  = result.Failed  // an expectation or an invariant did not hold
	Skipped = result.Skipped // the backend cannot realise it
	Errored = result.Errored // bad input, or a failure of the harness
)

// DefaultRealTimeLimit is the default of the RealTimeLimit in [RunOptions].
const DefaultRealTimeLimit = runner.DefaultRealTimeLimit

// Run plays a scenario, and the runs that its Checks compare it with.
func Run(ctx context.Context, s *Scenario, o RunOptions) *Result { return checks.Run(ctx, s, o) }
