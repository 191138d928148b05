package explorer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// waysToFit returns the runs that may bring a subject to where a limited action applies, the plainest first.
func (s *setting) waysToFit(k *verbs.Knowledge, name string) (runs [][]step) {
	pause := verbs.Wait(s.pace.watching)
	before := [][]step{{pause}, nil} // a subject may have moved on, or gone, after the pause
	if asksOnlyOfSpec(k.Actions[name].When) {
		for _, other := range s.exploredActions() {
			if other != name {
				before = append(before, []step{s.do(other)})
			}
		}
		if !k.Avoids(verbs.OwnSteps) {
			before = slices.AppendSeq(before, slices.Chunk(k.Steps, 1))
		}
	}
	for _, first := range before {
		for _, variant := range append([]scenarios.Fields{{}}, k.Variants...) {
			runs = append(runs, slices.Concat([]step{{Create: new(maps.Clone(variant))}}, first, []step{s.do(name), pause}))
		}
	}
	return runs
}

// asksOnlyOfSpec reports whether no fault can make a condition true.
func asksOnlyOfSpec(when string) bool {
	reading := expression.ReadingOf(when)
	return !reading.Pods && !reading.Owned && !reading.Outside && !slices.ContainsFunc(reading.Reads, func(r expression.Read) bool {
		return r.Root != expression.Object || r.Path[0].Name != "spec"
	})
}

func hasRun(t *trace.Trace, action string) bool {
	return slices.ContainsFunc(t.Entries, func(e trace.Entry) bool { return e.Fault != nil && e.Fault.Kind == "do/"+action })
}

func unfitError(target *scenarios.Target, action string) error {
	return fmt.Errorf(`the action %q of the target %q would never be explored: its "when" holds of neither the sample nor a variant, `+
		`even after another action. Add a variant that it fits, or avoid do/%[1]s`, action, target.Name)
}

// limitedAndNeverRun returns the actions with a When that no run has played.
func (c *Coverage) limitedAndNeverRun(target *scenarios.Target) []string {
	return slices.DeleteFunc(verbs.LimitedActions(target.Actions, target.Exploration), func(name string) bool {
		return len(c.Faults["do/"+name]) > 0
	})
}
