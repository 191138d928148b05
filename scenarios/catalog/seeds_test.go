package catalog_test

import (
	"flag"
	"regexp"
	"slices"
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
	chosen := regexp.MustCompile(*only)
	all = slices.DeleteFunc(all, func(s *scenarios.Scenario) bool { return !chosen.MatchString(s.Target.Name + "/" + s.Name) })
	if len(all) == 0 {
		t.Fatalf("no scenario matches %q", *only)
	}
	for _, s := range all {
		for seed := range *seeds {
			expectPass(t, s, seed+1)
		}
	}
}

func TestSeedsThatGiveRareOrders(t *testing.T) {
	for path, seeds := range map[string][]uint64{
		// The first Event's write is slow enough for the second to overtake it, unless the scenario waits.
		"memberset/scheduling-failure-comes-and-goes.yaml": {33, 44, 65, 69},
		// A live read sees that the pod is unschedulable, and the next pass's cache does not.
		"taskrun/exceeds-node-resources.yaml": {11, 22, 23, 36},
	} {
		loaded, err := load(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, seed := range seeds {
			expectPass(t, loaded[0], seed)
		}
	}
}
