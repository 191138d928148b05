package devworkspacetest_test

import (
	"testing"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
)

// For a longer search, give -rapid.checks and -rapid.seed.
func TestInvariantsHoldUnderGeneratedFaults(t *testing.T) {
	explore.Check(t, devworkspacetest.Target(), explore.Options{TargetName: "devworkspace", Runs: 100, Seed: 1})
}

func TestCountersMoveOnceThoughWritesFail(t *testing.T) {
	before, err := targetkit.Counters()
	if err != nil {
		t.Fatal(err)
	}
	suite := podsimtest.Suite{Target: devworkspacetest.Target()}
	suite.Run(t, suite.Parse(t, `
steps:
  - api: {verb: update, resource: devworkspaces/status, times: 3}
  - create: {}
  - expect: {phase: Running}
  - patch: {merge: {spec: {configMaps: [missing]}}}
  - expect: {phase: Starting}
  - api: {verb: update, resource: devworkspaces/status, fault: conflict, times: 3}
  - expect: {phase: Failed}
`))
	after, err := targetkit.Counters()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{
		"devworkspace_started_total": 1, "devworkspace_running_total": 1, "devworkspace_failed_total": 1,
	} {
		if got := after[name] - before[name]; got != want {
			t.Errorf("%s moved by %v, want %v", name, got, want)
		}
	}
}
