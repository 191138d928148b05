package explorer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// replayEvery is how often a passing run is made twice, to notice a controller that does not replay.
const replayEvery = 64

// Options configure an explorer.
type Options struct {
	// Backend defaults to memory.
	Backend sim.Backend
	// TargetName is what a finding's file gives as its target.
	TargetName string
	// Kubernetes, if set, wins over the target's release.
	Kubernetes scenarios.Release
	// Narrate, if set, is called before each step with the scenario so far.
	Narrate func(*scenarios.Scenario)
	// ShrinkTime, if set, bounds the shrinking of one finding.
	ShrinkTime time.Duration
}

// An Explorer generates and plays scenarios for one target. It is not safe for concurrent use.
type Explorer struct {
	*planner

	once      sync.Once
	generator *rapid.Generator[plan]
	// undisturbed is a run without faults that did not pass, if there was one.
	undisturbed *run
	// refusal says why the target cannot be explored.
	refusal error
	// usual holds what creating the sample breaks, once that has been asked.
	usual map[cause.Symptom]bool
	// reported holds the features that earlier replies have had.
	reported map[Feature]bool
}

// New returns an explorer of a target, which needs a sample.
func New(target *scenarios.Target, o Options) *Explorer {
	return &Explorer{planner: &planner{setting: newSetting(target, o)}, reported: map[Feature]bool{}}
}

func (e *Explorer) prepare(ctx context.Context) error {
	if e.target.Kind().Empty() {
		return fmt.Errorf("the target %q has no sample, so there is nothing to create", e.target.Name)
	}
	e.once.Do(func() {
		e.survey, e.undisturbed = e.takeSurvey(ctx)
		e.faults, e.scriptKinds = faultsFor(e.survey), scriptKindsFor(e.survey)
		switch {
		case e.undisturbed != nil && broken(e.undisturbed) == "":
			e.refusal = errors.New(e.undisturbed.Failure.Summary)
		case e.survey.unfit != "":
			e.refusal = unfitError(e.target, e.survey.unfit)
		case len(e.faults) == 0 && len(e.scriptKinds) == 0:
			e.refusal = fmt.Errorf("the target %q avoids every fault that could strike it, so there is nothing to explore", e.target.Name)
		default:
			e.generator = rapid.Custom(e.draw)
		}
	})
	return e.refusal
}

// Run plays the scenario that a seed generates, once, and shrinks nothing.
func (e *Explorer) Run(ctx context.Context, seed uint64) (*scenarios.Result, error) {
	if err := e.prepare(ctx); err != nil {
		return nil, err
	}
	return e.play(ctx, e.planFor(seed), nil).Result, nil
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

// Try plays the scenario that a seed generates. If that breaks an invariant that is not among the known ones, it shrinks it.
func (e *Explorer) Try(ctx context.Context, seed uint64, known []string) (Outcome, error) {
	if err := e.prepare(ctx); err != nil {
		return Outcome{}, err
	}
	result := e.undisturbed
	if result == nil || recoverable(result) {
		result = e.play(ctx, e.planFor(seed), e.checks)
	}
	outcome, err := e.outcomeOf(ctx, result, seed, func() *run { return e.play(ctx, e.planFor(seed), nil) })
	if err != nil {
		return outcome, err
	}
	isNew := func(r *run) bool { return r != nil && broken(r) != "" && !slices.Contains(known, broken(r)) }
	switch {
	case isNew(e.undisturbed) && (!isNew(result) || broken(result) == broken(e.undisturbed)):
		outcome.Finding, err = e.searchFrom(ctx, e.undisturbed, nil).finding()
	case isNew(result):
		s := e.searchFrom(ctx, result, nil)
		s.shrinkPlan(seed)
		outcome.Finding, err = s.finding()
	}
	if err != nil {
		err = fmt.Errorf("seed %d, while shrinking: %w", seed, err)
	}
	return outcome, err
}

// outcomeOf now and then plays a run again, to see whether it replays.
func (e *Explorer) outcomeOf(ctx context.Context, result *run, seed uint64, again func() *run) (Outcome, error) {
	outcome := Outcome{Coverage: coverageOf(e.target, result), Invariant: broken(result)}
	switch err := unjudged(result); {
	case err != nil:
		return outcome, fmt.Errorf("seed %d: %w", seed, err)
	case result.Verdict == scenarios.Skipped:
		outcome.Skipped = result.Failure.Summary
	case outcome.Invariant == "" && e.virtual && seed%replayEvery == 1:
		if parting := divergence(result.Trace, again().Trace); parting != "" && ctx.Err() == nil {
			outcome.Divergence = whyRunsPart(result) + parting
		}
	}
	return outcome, nil
}
