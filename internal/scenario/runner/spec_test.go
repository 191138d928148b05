package runner

import (
	"testing"
	"time"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim"
)

func withAction(steps ...verbs.Step) *model.Scenario {
	return &model.Scenario{
		Target: &model.Target{Actions: map[string]verbs.Action{"act": {Steps: steps}}},
		Steps:  []verbs.Step{{Do: &verbs.Do{Action: "act"}}},
	}
}

func TestAnActionOnANodeNeedsAClusterOfItsOwn(t *testing.T) {
	if specOf(withAction(verbs.Wait(time.Second)), &model.Prepared{}).Exclusive {
		t.Error("a wait needs a cluster of its own")
	}
	if !specOf(withAction(verbs.Step{Node: &verbs.Node{Action: verbs.NodeDown}}), &model.Prepared{}).Exclusive {
		t.Error("a node may go down under other runs")
	}
}

func TestAnActionsWaitsCountOnARealClock(t *testing.T) {
	envtest := sim.Envtest(sim.EnvtestOptions{}) // it starts nothing before its first run
	defer envtest.Close()
	scenario := withAction(verbs.Wait(time.Hour))
	if err := checkAvailable(scenario, 0, Options{Backend: sim.Memory(), RealTimeLimit: time.Minute}); err != nil {
		t.Errorf("on memory: %v", err)
	}
	if err := checkAvailable(scenario, 0, Options{Backend: envtest, RealTimeLimit: time.Minute}); !GaveUp(err) {
		t.Errorf("on envtest: %v", err)
	}
}
