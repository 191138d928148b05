package explorer

import (
	"fmt"
	"strings"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
)

type step = verbs.Step

// A plan is a generated scenario whose steps are not aimed yet. Which pod or node
// a step strikes is decided as the run goes, from what exists by then.
type plan struct {
	scenario *scenarios.Scenario // without steps
	faults   []plannedFault
	// leaveBroken lets nodes and probes stay as they are at the end, where the target allows that.
	leaveBroken bool
}

// A plannedFault is a fault, and the moment for it.
type plannedFault struct {
	// moment is the wait or the expectation that comes first, if any.
	moment []step
	steps  []step
	aim    verbs.Aim
	// undoes has it end an earlier fault, in place of steps of its own.
	undoes bool
	pick   int // among what it could be aimed at
}

// GoString is how rapid shows a plan. Plans that read alike run alike.
func (p plan) GoString() string {
	head, _ := p.scenario.YAML() // a generated scenario always encodes
	var text strings.Builder
	fmt.Fprintf(&text, "%sleaveBroken: %t\n", head, p.leaveBroken)
	for _, f := range p.faults {
		fmt.Fprintln(&text, f.moment, f.steps, f.aim, f.undoes, f.pick)
	}
	return text.String()
}
