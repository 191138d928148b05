package explore

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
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
}

func newSetting(target *scenarios.Target, o Options) *setting {
	if o.Backend == nil {
		o.Backend = sim.Memory()
	}
	if o.Backend.Capabilities().VirtualClock {
		return &setting{target: target, options: o, virtual: true, pace: virtualPace, budget: virtualBudget}
	}
	return &setting{target: target, options: o, pace: realPace, budget: realBudget}
}

func (s *setting) blank() *scenarios.Scenario {
	return &scenarios.Scenario{Name: "generated", Target: s.target, TargetName: s.options.TargetName}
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
		for _, container := range script.Containers {
			lasting += podscripts.Lasts(container)
		}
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
func (s *setting) rerun(ctx context.Context, scenario *scenarios.Scenario) *scenarios.Result {
	return scenarios.Run(ctx, scenario, scenarios.RunOptions{Backend: s.options.Backend})
}
