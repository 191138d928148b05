package catalog_test

import (
	"flag"
	"testing"

	"github.com/podsim/podsim/scenarios"
)

var seeds = flag.Uint64("seeds", 0, "run the catalog on memory under each seed from 1 to this")

func expectPass(t *testing.T, s *scenarios.Scenario, seed uint64) {
	t.Helper()
	if result := scenarios.Run(t.Context(), s, scenarios.RunOptions{Seed: &seed}); result.Verdict != scenarios.Passed {
		t.Errorf("%s/%s, seed %d:\n%s", s.Target.Name, s.Name, seed, result.Report(""))
	}
}

func TestTheCatalogPassesUnderEachSeed(t *testing.T) {
	if *seeds == 0 {
		t.Skip("it takes minutes: make catalog-seeds")
	}
	all, err := load(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		for seed := range *seeds {
			expectPass(t, s, seed+1)
		}
	}
}

// Under these seeds the first Event's write is slow enough for the second to overtake it, unless the scenario waits.
func TestASlowEventFailsNoScenario(t *testing.T) {
	loaded, err := load("memberset/scheduling-failure-comes-and-goes.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, seed := range []uint64{33, 44, 65, 69} {
		expectPass(t, loaded[0], seed)
	}
}
