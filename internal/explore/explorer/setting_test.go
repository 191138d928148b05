package explorer

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func TestAScriptThatEndsIsWaitedOut(t *testing.T) {
	for name, script := range map[string]kubeletfake.ContainerScript{
		"failing pulls": {Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound, Times: 6}},
		"a slow pull":   {Pull: &kubeletfake.Pull{Takes: 20 * time.Minute}},
	} {
		target := onepod.Target(onepod.Flaws{})
		target.Rules, target.Settle = properties.Rules{Settled: []string{"Running"}}, time.Minute
		e := newSetting(target, Options{})
		s := e.blank()
		s.Pods = []kubeletfake.PodScript{{Containers: map[string]kubeletfake.ContainerScript{"app": script}}}
		result := e.interactive(t.Context(), s, func(ctx context.Context, p *player) error {
			return p.playAll(ctx, []step{{Create: &scenarios.Fields{}}})
		})
		if result.Verdict != scenarios.Passed {
			t.Errorf("%s: %s", name, result.Report(""))
		}
	}
}

func TestEveryFaultCanBeAvoided(t *testing.T) {
	target := onepod.Target(onepod.Flaws{})
	target.Actions = map[string]scenarios.Action{"idle": {Steps: []step{verbs.Wait(time.Second)}}}
	target.Exploration.Steps = []step{verbs.Wait(time.Second)}
	survey, failed := newSetting(target, Options{}).takeSurvey(t.Context())
	if failed != nil {
		t.Fatal(failed)
	}
	avoiding := &scenarios.Target{Actions: target.Actions}
	for _, f := range faultsFor(survey) {
		avoiding.Exploration.Avoid = append(avoiding.Exploration.Avoid, f.Name)
	}
	if err := avoiding.Validate(); err != nil || len(avoiding.Exploration.Avoid) < 25 {
		t.Errorf("of %v: %v", avoiding.Exploration.Avoid, err)
	}
}

// A name that no verb has would order nothing, and change what each seed draws.
func TestTheOrderOfDrawingNamesVerbsThatHaveFaults(t *testing.T) {
	known := verbs.FaultNames(nil)
	for _, name := range simplestFirst {
		if _, ok := known[name]; !ok {
			t.Errorf("no verb %q has faults", name)
		}
	}
}

func TestWhatABackendCannotRealiseIsNotDrawn(t *testing.T) {
	for _, backend := range []sim.Capabilities{{}, {RealNodes: true}} {
		known := &survey{Knowledge: verbs.Knowledge{Backend: backend, Lags: realPace.lags}, containers: make([]podscripts.Container, 1)}
		drawn := slices.ContainsFunc(faultsFor(known), func(f verbs.Fault) bool { return f.Name == "evict/preemption" })
		if drawn == backend.RealNodes {
			t.Errorf("on %+v, preemption is drawn: %t", backend, drawn)
		}
	}
}
