package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/controller/internal/mutants"
	"github.com/podsim/podsim/scenarios"
)

func TestJudge(t *testing.T) {
	of := func(scenario string, c catch, times int) []result {
		return slices.Repeat([]result{{Mutant: mutants.Mutant{Scenario: scenario}, catch: c}}, times)
	}
	scripted, explored := catch{ScenarioFails: true}, catch{Invariant: "i", ScenarioFails: true}
	missing := func(n int) []result { return append(of("s", scripted, n), of("s", explored, ofAll-n)...) }
	for name, c := range map[string]struct {
		hunted   ranges
		ruleFree bool
		want     string
	}{
		"an unlucky range":        {ranges{missing(2)}, false, ""},
		"too many missed":         {ranges{missing(3)}, false, "caught 36"},
		"a good median":           {ranges{missing(5), missing(1), missing(0)}, false, ""},
		"a bad median":            {ranges{missing(2), missing(2), missing(0)}, false, "caught 37"},
		"enough with no rules":    {ranges{missing(21), missing(21)}, true, ""},
		"too few with no rules":   {ranges{missing(22), missing(22)}, true, "caught 17"},
		"shrunk too little":       {ranges{of("", catch{Invariant: "i", Steps: 7}, 3)}, false, "caught 0"},
		"a scenario that passes":  {ranges{of("s", catch{Invariant: "i"}, 1)}, false, "does not catch it"},
		"caught by neither means": {ranges{of("", catch{}, 1)}, false, "nothing catches it"},
	} {
		if err := c.hunted.judge(c.ruleFree); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestOnlyAnExpectationOrAnInvariantCatchesAMutant(t *testing.T) {
	counts := map[string]bool{"expect: {phase: Running}": true, "api: {verb: create}": false, "never: {phase: Failed}": false}
	for step, want := range counts {
		if got := failsOnItsMerits(&scenarios.Result{Verdict: scenarios.Failed, Failure: &scenarios.Failure{StepText: step}}); got != want {
			t.Errorf("a failure of %s with no object counts: %t", step, got)
		}
	}
}
