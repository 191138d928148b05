package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/upstream/rapidflags"
	"github.com/podsim/podsim/scenarios"
)

// replayEvery is how often a passing run is made twice, to notice a controller that does not replay.
const replayEvery = 64

// An Explorer generates and plays scenarios for one target. It is not safe for concurrent use.
type Explorer struct {
	setting *setting

	once      sync.Once
	generator *rapid.Generator[plan]
	// undisturbed is a run without faults that did not pass, if there was one.
	undisturbed *scenarios.Result
	// refusal says why the target cannot be explored.
	refusal error
}

// New returns an explorer of a target, which needs a sample.
func New(target *scenarios.Target, o Options) *Explorer {
	return &Explorer{setting: newSetting(target, o)}
}

func (e *Explorer) prepare(ctx context.Context) error {
	if e.setting.target.Kind().Empty() {
		return fmt.Errorf("the target %q has no sample, so there is nothing to create", e.setting.target.Name)
	}
	e.once.Do(func() {
		g := &planner{setting: e.setting}
		g.survey, e.undisturbed = e.setting.takeSurvey(ctx)
		g.faults, g.scriptKinds = faultsFor(g.survey), scriptKindsFor(g.survey)
		switch {
		case e.undisturbed != nil && broken(e.undisturbed) == "":
			e.refusal = errors.New(e.undisturbed.Failure.Summary)
		case g.survey.unfit != "":
			e.refusal = unfitError(e.setting.target, g.survey.unfit)
		case len(g.faults) == 0 && len(g.scriptKinds) == 0:
			e.refusal = fmt.Errorf("the target %q avoids every fault that could strike it, so there is nothing to explore",
				e.setting.target.Name)
		default:
			e.generator = rapid.Custom(g.draw)
		}
	})
	return e.refusal
}

// Run plays the scenario that a seed generates, and shrinks nothing. Seeds start at 1.
func (e *Explorer) Run(ctx context.Context, seed uint64) (*scenarios.Result, error) {
	if err := e.prepare(ctx); err != nil {
		return nil, err
	}
	return e.setting.play(ctx, e.planFor(seed)), nil
}

func (e *Explorer) planFor(seed uint64) plan { return e.generator.Example(int(seed)) }

// An Outcome is what one seed gave.
type Outcome struct {
	Coverage Coverage
	// Invariant names the guarantee that the run broke, if any.
	Invariant string
	// Finding is set if that is a new one, or if a run without faults breaks a new one.
	Finding *Finding
	// Divergence is set if a run that passed went differently a second time.
	Divergence string
	// Skipped says why the backend could not finish the run.
	Skipped string
}

// Try plays the scenario that a seed generates. If that breaks an invariant that
// is not among the known ones, it shrinks it. The error is a mistake in the target, or a failure of the harness.
func (e *Explorer) Try(ctx context.Context, seed uint64, known []string) (Outcome, error) {
	if err := e.prepare(ctx); err != nil {
		return Outcome{}, err
	}
	result := e.undisturbed
	if result == nil || recoverable(result) {
		result = e.setting.play(ctx, e.planFor(seed))
	}
	outcome := Outcome{Coverage: coverageOf(e.setting.target, result), Invariant: broken(result)}
	err := unjudged(result)
	switch {
	case err != nil:
		return outcome, fmt.Errorf("seed %d: %w", seed, err)
	case result.Verdict == scenarios.Skipped:
		outcome.Skipped = result.Failure.Summary
	case outcome.Invariant == "" && e.setting.virtual && seed%replayEvery == 1:
		again := e.setting.play(ctx, e.planFor(seed))
		if parting := divergence(result.Trace, again.Trace); parting != "" && ctx.Err() == nil {
			outcome.Divergence = whyRunsPart(result) + parting
		}
	}
	isNew := func(r *scenarios.Result) bool {
		return r != nil && broken(r) != "" && !slices.Contains(known, broken(r))
	}
	switch {
	case isNew(e.undisturbed) && (!isNew(result) || broken(result) == broken(e.undisturbed)):
		outcome.Finding, err = e.searchFrom(ctx, e.undisturbed).finding()
	case isNew(result):
		s := e.searchFrom(ctx, result)
		s.plan = new(e.planFor(seed))
		if recoverable(result) {
			s.withRapid(discardingT{}, rapidflags.OneRun(seed))
		}
		outcome.Finding, err = s.finding()
	}
	if err != nil {
		err = fmt.Errorf("seed %d, while shrinking: %w", seed, err)
	}
	return outcome, err
}

// searchFrom returns a search that has a failing run to shrink, unless that is nil.
func (e *Explorer) searchFrom(ctx context.Context, failing *scenarios.Result) *search {
	return &search{setting: e.setting, generator: e.generator, ctx: ctx, smallest: failing}
}
