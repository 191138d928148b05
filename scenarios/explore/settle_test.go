package explore

import (
	"context"
	"testing"
	"time"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/internal/errand"
)

func TestAScriptThatEndsIsWaitedOut(t *testing.T) {
	for name, script := range map[string]kubeletfake.ContainerScript{
		"failing pulls": {Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound, Times: 6}},
		"a slow pull":   {Pull: &kubeletfake.Pull{Takes: 20 * time.Minute}},
	} {
		target := errand.Target(errand.Flaws{})
		target.Rules, target.Settle = properties.Rules{Settled: []string{"Running"}}, time.Minute
		e := New(target, Options{})
		s := e.blank()
		s.Pods = []kubeletfake.PodScript{{Containers: map[string]kubeletfake.ContainerScript{"app": script}}}
		result := e.improvise(t.Context(), s, func(ctx context.Context, st *stage) error {
			return st.playAll(ctx, []step{{Create: &scenarios.Fields{}}})
		})
		if result.Verdict != scenarios.Passed {
			t.Errorf("%s: %s", name, result.Report(""))
		}
	}
}

// A fault that is added here must be added to what a target may avoid.
func TestEveryFaultCanBeAvoided(t *testing.T) {
	target := errand.Target(errand.Flaws{})
	target.Actions = map[string]scenarios.Action{"idle": {Steps: []step{wait(time.Second)}}}
	target.Exploration.Steps = []step{wait(time.Second)}
	e := New(target, Options{})
	if err := e.prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	avoiding := &scenarios.Target{Actions: target.Actions}
	for _, f := range e.faults() {
		avoiding.Exploration.Avoid = append(avoiding.Exploration.Avoid, f.name)
	}
	if err := avoiding.Validate(); err != nil || len(avoiding.Exploration.Avoid) < 25 {
		t.Errorf("of %v: %v", avoiding.Exploration.Avoid, err)
	}
}
