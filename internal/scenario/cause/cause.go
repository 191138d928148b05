package cause

import (
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/properties"
)

// A Cause is what sets one finding apart from the others.
type Cause struct {
	Symptom
	// Triggers are the sorts of step and script in its shortest scenario, sorted.
	Triggers []string `json:"triggers,omitempty"`
}

// Of returns the cause of a violation in a scenario. It is telling only once that is shrunk.
func Of(s *model.Scenario, v *properties.Violation) Cause { return Cause{SymptomOf(v), Triggers(s)} }

// MayExplain reports whether another run showed this symptom, and had all that it takes.
func (c Cause) MayExplain(other Cause) bool {
	lacks := func(trigger string) bool { return !slices.Contains(other.Triggers, trigger) }
	return c.Symptom == other.Symptom && !slices.ContainsFunc(c.Triggers, lacks)
}

// Explains reports whether another run showed this symptom, and had nothing else that could have led to it.
func (c Cause) Explains(other Cause) bool {
	return c.Symptom == other.Symptom && (len(c.Triggers) == 0 || slices.Equal(c.Triggers, other.Triggers))
}

// String reads like "converges after oomKill and watch".
func (c Cause) String() string {
	if len(c.Triggers) == 0 {
		return c.Invariant
	}
	return c.Invariant + " after " + strings.Join(c.Triggers, " and ")
}
