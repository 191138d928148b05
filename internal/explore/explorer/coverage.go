package explorer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/proposal"
	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// noPhase is the column of faults that fired while no subject had a phase.
const noPhase = "(none)"

// Coverage is what runs really did. The zero value is ready for [Coverage.Add].
type Coverage struct {
	Runs int `json:"runs"`
	// Faults counts those that fired: by kind, then by the phase that the subject was in.
	Faults map[string]map[string]int `json:"faults,omitempty"`
	// Transitions counts changes of phase: from, then to.
	Transitions map[string]map[string]int `json:"transitions,omitempty"`
	// Refusals counts the runs in which the controller lacked a rule or was kept from reaching outside, by what it tried.
	Refusals map[string]int `json:"refusals,omitempty"`
	// Unserved counts the runs that made objects which nothing acts on, by their kind and the reason.
	Unserved map[string]int `json:"unserved,omitempty"`
	// Judged counts the runs that each of the checks that compare runs could judge.
	Judged map[string]int `json:"judged,omitempty"`
	// Seen is what rules are proposed from.
	Seen proposal.Seen `json:"seen,omitzero"`
}

func tally(counts *map[string]int, what string, n int) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[what] += n
}

func count(table *map[string]map[string]int, row, column string, n int) {
	if *table == nil {
		*table = map[string]map[string]int{}
	}
	if (*table)[row] == nil {
		(*table)[row] = map[string]int{}
	}
	(*table)[row][column] += n
}

// Add adds other runs.
func (c *Coverage) Add(other Coverage) {
	c.Runs += other.Runs
	for what, n := range other.Refusals {
		tally(&c.Refusals, what, n)
	}
	for what, n := range other.Unserved {
		tally(&c.Unserved, what, n)
	}
	for check, n := range other.Judged {
		tally(&c.Judged, check, n)
	}
	c.Seen.Add(other.Seen)
	for kind, phases := range other.Faults {
		for phase, n := range phases {
			count(&c.Faults, kind, phase, n)
		}
	}
	for from, next := range other.Transitions {
		for to, n := range next {
			count(&c.Transitions, from, to, n)
		}
	}
}

func coverageOf(target *scenarios.Target, result *run) Coverage {
	c := Coverage{Runs: 1}
	if result.Verdict == scenarios.Skipped { // what came of its faults was not judged
		return c
	}
	for _, note := range result.Unserved {
		tally(&c.Unserved, note.Kind+": "+note.Why, 1)
	}
	for _, check := range result.judged {
		tally(&c.Judged, check, 1)
	}
	if result.Verdict == scenarios.Passed {
		c.Seen = proposal.Observe(target, result.Trace)
	}
	phases := map[types.UID]string{}
	owners := map[types.UID]types.UID{}
	var latest types.UID // the subject that changed last, for faults that strike none
	for _, entry := range result.Trace.Entries {
		switch {
		case entry.Fault != nil:
			struck := entry.Fault.UID
			for hops := 0; owners[struck] != "" && hops < len(owners); hops++ {
				struck = owners[struck]
			}
			count(&c.Faults, entry.Fault.Kind, cmp.Or(phases[cmp.Or(struck, latest)], noPhase), 1)
		case entry.Type == trace.Refused:
			tally(&c.Refusals, entry.Refusal, 1)
		case entry.Object == nil:
		case entry.Object.GroupKind() == target.Kind():
			latest = entry.Object.Meta().UID
			if phase := model.PhaseOf(target, entry.Object); phase != phases[latest] {
				count(&c.Transitions, phases[latest], phase, 1)
				phases[latest] = phase
			}
		case entry.Type == trace.Added && len(entry.Object.Meta().OwnerReferences) > 0:
			owners[entry.Object.Meta().UID] = entry.Object.Meta().OwnerReferences[0].UID
		}
	}
	for _, script := range result.Scenario.Pods {
		for _, kind := range podscripts.Kinds {
			if kind.In(script) {
				count(&c.Faults, kind.Name(), noPhase, 1)
			}
		}
	}
	return c
}

// Summary shows the faults that fired in each phase, and the target's transitions that were never seen.
func (c *Coverage) Summary(target *scenarios.Target) string {
	phases := target.Rules.Phases()
	for _, byPhase := range c.Faults {
		phases = slices.AppendSeq(phases, maps.Keys(byPhase))
	}
	slices.Sort(phases)
	phases = slices.Compact(phases)

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	rows, reached := "Faults that fired, by phase\tall\t"+strings.Join(phases, "\t")+"\n", 0
	for _, kind := range slices.Sorted(maps.Keys(c.Faults)) {
		cells, total := "", 0
		for _, phase := range phases {
			cell := "."
			if n := c.Faults[kind][phase]; n > 0 {
				cell, total, reached = fmt.Sprint(n), total+n, reached+1
			}
			cells += "\t" + cell
		}
		rows += fmt.Sprintf("  %s\t%d%s\n", kind, total, cells)
	}
	_, _ = table.Write([]byte(rows)) // a builder takes any write
	_ = table.Flush()
	fmt.Fprintf(&text, "Phase-by-fault pairs reached: %d of %d.\n", reached, len(phases)*len(c.Faults))
	if unseen := c.unseen(target); len(unseen) > 0 {
		fmt.Fprintf(&text, "Declared transitions never seen: %s.\n", strings.Join(unseen, ", "))
	} else if len(target.Rules.Transitions) > 0 {
		text.WriteString("Every declared transition was seen.\n")
	}
	if names := c.limitedAndNeverRun(target); len(names) > 0 {
		fmt.Fprintf(&text, "Actions that never ran, perhaps as their \"when\" never held: %s.\n", strings.Join(names, ", "))
	}
	return text.String() + c.judged(target) + c.refusals() + c.unserved()
}

func (c *Coverage) unserved() (text string) {
	for _, what := range slices.Sorted(maps.Keys(c.Unserved)) {
		text += fmt.Sprintf("In %d of %d runs, nothing acts on the %s.\n", c.Unserved[what], c.Runs, what)
	}
	return text
}

func (c *Coverage) judged(target *scenarios.Target) string {
	var counts []string
	for _, check := range properties.Comparisons() {
		if len(c.Judged) > 0 && !slices.Contains(target.Rules.Waive, check) {
			counts = append(counts, fmt.Sprint(check, " ", c.Judged[check]))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "Runs that each comparison could judge: " + strings.Join(counts, ", ") + ".\n"
}

// refusals names the commonest, since a controller that is refused may never get to what is worth exploring.
func (c *Coverage) refusals() (text string) {
	const shown, width = 3, 140
	commonestFirst := slices.SortedFunc(maps.Keys(c.Refusals), func(a, b string) int {
		return cmp.Or(c.Refusals[b]-c.Refusals[a], strings.Compare(a, b))
	})
	for _, what := range commonestFirst[:min(shown, len(commonestFirst))] {
		text += fmt.Sprintf("In %d of %d runs, %s.\n", c.Refusals[what], c.Runs, timeline.Line(what, width))
	}
	if more := len(commonestFirst) - shown; more > 0 {
		text += fmt.Sprintf("Other attempts that were refused: %d.\n", more)
	}
	return text
}

func (c *Coverage) unseen(target *scenarios.Target) (unseen []string) {
	for _, from := range slices.Sorted(maps.Keys(target.Rules.Transitions)) {
		for _, to := range target.Rules.Transitions[from] {
			if c.Transitions[from][to] == 0 {
				unseen = append(unseen, cmp.Or(from, noPhase)+" -> "+to)
			}
		}
	}
	return unseen
}
