package membersettest_test

import (
	"testing"

	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
)

// For a longer search, give -rapid.checks and -rapid.seed.
func TestInvariantsHoldUnderGeneratedFaults(t *testing.T) {
	explore.Check(t, membersettest.Target(), explore.Options{TargetName: "memberset", Runs: 100, Seed: 1})
}

func TestCountersMoveOnceThoughWritesFail(t *testing.T) {
	before, err := targetkit.Counters()
	if err != nil {
		t.Fatal(err)
	}
	suite := podsimtest.Suite{Target: membersettest.Target()}
	suite.Run(t, suite.Parse(t, `
steps:
  - create: {}
  - expect: {phase: Ready, for: 5s}
  - api: {verb: update, resource: membersets/status, times: 3}
  - oomKill: {pod: Pod/a-db-1}
  - expect: {cel: size(allPods) == 4}
  - controller: {action: restart}
  - expect: {phase: Ready}
`))
	after, err := targetkit.Counters()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"memberset_container_restarts_total": 1} {
		if got := after[name] - before[name]; got != want {
			t.Errorf("%s moved by %v, want %v", name, got, want)
		}
	}
}
