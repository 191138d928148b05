package membersettest_test

import (
	"os"
	"slices"
	"testing"

	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim/trace"
)

// For a longer search, give -rapid.checks and -rapid.seed.
func TestInvariantsHoldUnderGeneratedFaults(t *testing.T) {
	explore.Check(t, membersettest.Target(), explore.Options{TargetName: "memberset", Runs: 100, Seed: 1})
}

func TestATraceWithTheDatabaseInAConfigMapIsStillJudged(t *testing.T) {
	file, err := os.Open("testdata/database-in-a-configmap.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stored, err := trace.Read(file.Name(), file)
	if err != nil {
		t.Fatal(err)
	}
	target := membersettest.Target()
	if found := properties.Violations(target.Rules, target.Kind(), stored); len(found) > 0 {
		t.Errorf("it breaks %v", found)
	}
	stored.Entries = slices.DeleteFunc(stored.Entries, func(e trace.Entry) bool {
		return e.Object != nil && e.Object.String() == "ConfigMap/database-view"
	})
	if found := properties.Violations(target.Rules, target.Kind(), stored); len(found) != 1 || found[0].Invariant != "status-follows-pods" {
		t.Errorf("without the ConfigMap it breaks %v, want status-follows-pods", found)
	}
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
