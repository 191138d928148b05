package explorer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/checks"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A setting is a target on a backend.
type setting struct {
	target  *scenarios.Target
	options Options
	virtual bool
	pace    pace
	budget  budget

	checker *checks.Checker
	// checks are those that compare runs, and that the target and the backend allow.
	checks []string
	// tolerated are known to be broken with no fault.
	tolerated []cause.Cause
	// derives says that some of the steps come from the schema.
	derives bool
}

// A run is a result, and what else was seen on the way.
type run struct {
	*scenarios.Result
	// judged names the checks that could judge it.
	judged []string
	// writes are the controller's, from the step in focus on.
	writes []runspec.Request
	code   []uint32
	// unfit says that a step could not be played at all.
	unfit bool
	// behind names a tolerated invariant that it broke, if any.
	behind string
}

func newSetting(target *scenarios.Target, o Options) *setting {
	if o.Backend == nil {
		o.Backend = sim.Memory()
	}
	s := &setting{target: target, options: o, pace: realPace, budget: realBudget, checker: checks.New(runner.Options{Backend: o.Backend})}
	if s.virtual = o.Backend.Capabilities().VirtualClock; s.virtual {
		s.pace, s.budget = virtualPace, virtualBudget
		s.checks = slices.DeleteFunc(properties.Comparisons(), func(name string) bool { return slices.Contains(target.Rules.Waive, name) })
	}
	return s
}

func (s *setting) blank() *scenarios.Scenario {
	return &scenarios.Scenario{Name: "generated", Target: s.target, TargetName: s.options.TargetName, Kubernetes: s.release()}
}

// release is written into each scenario, so that a finding replays whatever its target says later.
func (s *setting) release() scenarios.Release {
	return cmp.Or(s.options.Kubernetes, s.target.Kubernetes)
}

// expect returns a step that waits for a state, for as long as the backend can afford.
func (s *setting) expect(p verbs.Predicate) step {
	expect := &verbs.Expect{Predicate: p}
	if !s.virtual {
		expect.Within = &s.pace.milestone
	}
	return step{Expect: expect}
}

// expectPod waits for a pod in a phase, or in any if that is "".
func (s *setting) expectPod(phase string) step {
	return s.expect(verbs.Predicate{Object: &verbs.Selector{Kind: podKind.Kind}, Phase: phase})
}

var podKind = schema.GroupKind{Kind: "Pod"}

// settleFor returns the target's time to settle plus what the scripts may use up of it, or nil if that is little.
// Scripts go on after the last step, and a controller need converge only once they have ended.
func (s *setting) settleFor(scripts []kubeletfake.PodScript) *time.Duration {
	var lasting time.Duration
	for _, script := range scripts {
		lasting += podscripts.Lasts(script)
	}
	settle := cmp.Or(s.target.Settle, scenarios.DefaultSettle)
	const negligible = 10 // times less than the time to settle
	if s.target.Exploration.FaultsPersist || lasting <= settle/negligible {
		return nil
	}
	if s.virtual {
		return new(settle + lasting)
	}
	// A scenario whose own time is past the limit would be skipped when it is run from its file.
	if settle >= scenarios.DefaultRealTimeLimit {
		return nil
	}
	return new(min(settle+lasting, scenarios.DefaultRealTimeLimit))
}

// rerun plays a scenario as podsim run would.
func (s *setting) rerun(ctx context.Context, scenario *scenarios.Scenario) *run {
	r := &run{}
	r.Result, _ = checks.New(runner.Options{Backend: s.options.Backend}).Run(ctx, scenario, runner.Hooks{Tolerates: s.tolerates(r)})
	return r
}

// repeat plays a failing scenario again. As a file it may fail too early, for a part that has no effect and that shrinking will remove.
func (s *setting) repeat(ctx context.Context, scenario *scenarios.Scenario) *run {
	r := s.rerun(ctx, scenario)
	if r.Verdict == scenarios.Failed && broken(r) == "" {
		return s.replay(ctx, scenario)
	}
	return r
}

func (s *setting) tolerates(r *run) func(*properties.Violation) bool {
	return func(v *properties.Violation) bool {
		// The target's set-up, and so its rules, are for its own namespace.
		if v.Subject != nil && v.Subject.Meta().Namespace == otherNamespace {
			return true
		}
		known := slices.ContainsFunc(s.tolerated, func(c cause.Cause) bool { return c.Symptom == cause.SymptomOf(v) })
		if known {
			r.behind = v.Invariant
		}
		return known
	}
}
