package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// replayEvery is how often a passing run is made twice, to notice a controller that does not replay.
const replayEvery = 64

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

// An Explorer generates and plays scenarios for one target. It is not safe for concurrent use.
type Explorer struct {
	target  *scenarios.Target
	options Options
	pace    pace

	once      sync.Once
	survey    *survey
	generator *rapid.Generator[plan]
	// undisturbed is a run without faults that did not pass, if there was one.
	undisturbed *scenarios.Result
	// refusal says why the target cannot be explored.
	refusal error
}

// New returns an explorer of a target, which needs a sample.
func New(target *scenarios.Target, o Options) *Explorer {
	if o.Backend == nil {
		o.Backend = sim.Memory()
	}
	e := &Explorer{target: target, options: o, pace: realPace}
	if e.virtual() {
		e.pace = virtualPace
	}
	return e
}

func (e *Explorer) virtual() bool { return e.options.Backend.Name() == sim.Memory().Name() }

func (e *Explorer) blank() *scenarios.Scenario {
	return &scenarios.Scenario{Name: "generated", Target: e.target, TargetName: e.options.TargetName}
}

func (e *Explorer) prepare(ctx context.Context) error {
	if e.target.Kind().Empty() {
		return fmt.Errorf("the target %q has no sample, so there is nothing to create", e.target.Name)
	}
	e.once.Do(func() {
		e.survey, e.undisturbed = e.takeSurvey(ctx)
		switch {
		case e.undisturbed != nil && broken(e.undisturbed) == "":
			e.refusal = errors.New(e.undisturbed.Failure.Summary)
		case len(e.faults()) == 0 && len(e.scriptKinds()) == 0:
			e.refusal = fmt.Errorf("the target %q avoids every fault that could strike it, so there is nothing to explore", e.target.Name)
		default:
			e.generator = e.plans()
		}
	})
	return e.refusal
}

func (e *Explorer) improvise(ctx context.Context, s *scenarios.Scenario, direct func(context.Context, *stage) error) *scenarios.Result {
	s = new(*s)
	s.Settle = e.settleFor(s.Pods)
	return scenarios.Improvise(ctx, s, scenarios.RunOptions{Backend: e.options.Backend}, func(ctx context.Context, session *scenarios.Session) error {
		return direct(ctx, &stage{explorer: e, scenario: new(*s), session: session})
	})
}

func (e *Explorer) play(ctx context.Context, p plan) *scenarios.Result {
	return e.improvise(ctx, p.scenario, func(ctx context.Context, st *stage) error { return st.perform(ctx, p) })
}

// Run plays the scenario that a seed generates, and shrinks nothing. Seeds start at 1.
func (e *Explorer) Run(ctx context.Context, seed uint64) (*scenarios.Result, error) {
	if err := e.prepare(ctx); err != nil {
		return nil, err
	}
	return e.play(ctx, e.planFor(seed)), nil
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
		result = e.play(ctx, e.planFor(seed))
	}
	outcome := Outcome{Coverage: coverageOf(e.target, result), Invariant: broken(result)}
	err := unjudged(result)
	switch {
	case err != nil:
		return outcome, fmt.Errorf("seed %d: %w", seed, err)
	case result.Verdict == scenarios.Skipped:
		outcome.Skipped = result.Failure.Summary
	case outcome.Invariant == "" && e.virtual() && seed%replayEvery == 1:
		again := e.play(ctx, e.planFor(seed))
		if parting := divergence(result.Trace, again.Trace); parting != "" && ctx.Err() == nil {
			outcome.Divergence = whyRunsPart(result) + parting
		}
	}
	isNew := func(r *scenarios.Result) bool {
		return r != nil && broken(r) != "" && !slices.Contains(known, broken(r))
	}
	switch {
	case isNew(e.undisturbed) && (!isNew(result) || broken(result) == broken(e.undisturbed)):
		outcome.Finding, err = (&search{explorer: e, ctx: ctx, smallest: e.undisturbed}).finding()
	case isNew(result):
		s := &search{explorer: e, ctx: ctx, smallest: result, plan: new(e.planFor(seed))}
		if recoverable(result) {
			s.withRapid(quietly{}, map[string]string{"seed": fmt.Sprint(seed), "checks": oneCheck(), "nofailfile": "true", "failfile": ""})
		}
		outcome.Finding, err = s.finding()
	}
	if err != nil {
		err = fmt.Errorf("seed %d, while shrinking: %w", seed, err)
	}
	return outcome, err
}

// unjudged returns an error if a run was not skipped, and yet neither passed nor broke an invariant.
func unjudged(result *scenarios.Result) error {
	if result.Verdict == scenarios.Passed || result.Verdict == scenarios.Skipped || broken(result) != "" {
		return nil
	}
	file, _ := result.Scenario.YAML() // a generated scenario always encodes
	return fmt.Errorf("%s\nin this generated scenario:\n%s", result.Failure.Summary, Listing(result.Scenario.Target, file))
}

// broken returns the name of the invariant that a run broke, or "".
func broken(result *scenarios.Result) string {
	if result.Verdict != scenarios.Failed || result.Failure.Violation == nil {
		return ""
	}
	return result.Failure.Violation.Invariant
}

// recoverable is false after a run that may have left a goroutine spinning, and takes seconds to repeat.
func recoverable(result *scenarios.Result) bool { return broken(result) != properties.NoHang }

func phaseOf(target *scenarios.Target, o *trace.Object) string {
	if target.Rules.Phase != nil {
		return target.Rules.Phase(o)
	}
	return properties.StatusPhase(o)
}

// rerun plays a scenario as podsim run would.
func (e *Explorer) rerun(ctx context.Context, s *scenarios.Scenario) *scenarios.Result {
	return scenarios.Run(ctx, s, scenarios.RunOptions{Backend: e.options.Backend})
}
