package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/controller/internal/mutants"
)

func TestJudge(t *testing.T) {
	of := func(controller, scenario string, c catch, times int) []result {
		return slices.Repeat([]result{{Mutant: mutants.Mutant{Controller: controller, Scenario: scenario}, catch: c}}, times)
	}
	scripted := catch{ScenarioFails: true}
	for name, c := range map[string]struct {
		results []result
		want    string
	}{
		"few missed":              {append(of("taskrun", "s", scripted, 3), of("workspace", "s", scripted, 1)...), ""},
		"too many missed":         {of("taskrun", "s", scripted, 5), "missed 5"},
		"two of the workspace's":  {of("workspace", "s", scripted, 2), "2 of them"},
		"shrunk too little":       {of("workspace", "", catch{Invariant: "i", Steps: 7}, 2), "2 of them"},
		"a scenario that passes":  {of("taskrun", "s", catch{Invariant: "i"}, 1), "does not catch it"},
		"caught by neither means": {of("taskrun", "", catch{}, 1), "nothing catches it"},
	} {
		if err := judge(c.results); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
