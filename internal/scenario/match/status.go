package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podsim/podsim/sim/trace"
)

// shownExtraPhases bounds the text of a history, which is made for each version of an object that flaps.
const shownExtraPhases = 10

// Phases compares two histories of phases.
func Phases(want, got []string) Comparison {
	shown := got
	if limit := len(want) + shownExtraPhases; len(got) > limit {
		shown = slices.Concat(got[:limit], []string{"..."})
	}
	return Comparison{"phases", fmt.Sprint(want), fmt.Sprint(shown), slices.Equal(want, got)}
}

// Condition compares the status of the condition of one type.
func Condition(o *trace.Object, kind, status string) Comparison {
	comparison := Comparison{What: "condition " + kind, Expected: status, Seen: Absent}
	for _, c := range o.Conditions() {
		if c.Type != kind {
			continue
		}
		comparison.Seen, comparison.Holds = c.Status, strings.EqualFold(c.Status, status)
		if why := strings.Trim(c.Reason+": "+c.Message, ": "); why != "" {
			comparison.Seen += " (" + why + ")"
		}
	}
	return comparison
}
