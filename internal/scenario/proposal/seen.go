package proposal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	// maxPhases is the most values that something can have and still be a phase.
	maxPhases = 24
	// maxKeys bounds how many fields, and how many conditions, are followed.
	maxKeys = 128
	// maxText is the longest phase, path or condition type that is kept.
	maxText = 100
)

// Seen is what the subjects of some passing runs did. The zero value is ready for [Seen.Add].
type Seen struct {
	Runs int `json:"runs,omitempty"`
	// Rested counts the subjects that were there, and not being deleted, when their run settled.
	Rested int `json:"rested,omitempty"`
	// Phaseless counts the subjects that ended with a status, but with no phase.
	Phaseless int `json:"phaseless,omitempty"`
	// Phase follows the target's phase.
	Phase course `json:"phase,omitzero"`
	// Candidates follow the fields of the status that could be the phase, for a target that names none.
	Candidates map[string]course `json:"candidates,omitempty"`
	// Fields are by path, and Conditions by "status:type".
	Fields     map[string]stay `json:"fields,omitempty"`
	Conditions map[string]stay `json:"conditions,omitempty"`
}

// A course is how the phases of subjects went.
type course struct {
	// Unfit says that the values are too many, or not to be shown. Nothing else is kept then.
	Unfit bool `json:"unfit,omitempty"`
	// Moves counts changes: from, then to.
	Moves map[string]map[string]int `json:"moves,omitempty"`
	// Rests counts the subjects that were in a phase when their run settled. Those that had none are left out.
	Rests map[string]int `json:"rests,omitempty"`
}

// A stay is how a field or condition behaved once it was set.
type stay struct {
	// Kept counts the subjects whose status changed afterwards.
	Kept int `json:"kept,omitempty"`
	// Unfit says that it changed in some subject, or is not the sort of thing to stay.
	Unfit bool `json:"unfit,omitempty"`
}

// Add adds other runs. The order in which runs are added makes no difference, and s shares nothing with other afterwards.
func (s *Seen) Add(other Seen) {
	s.Runs += other.Runs
	s.Rested += other.Rested
	s.Phaseless += other.Phaseless
	s.Phase = s.Phase.plus(other.Phase)
	s.Candidates = merged(s.Candidates, other.Candidates, course.plus)
	s.Fields = merged(s.Fields, other.Fields, stay.plus)
	s.Conditions = merged(s.Conditions, other.Conditions, stay.plus)
}

// merged adds one map into another, and keeps the first keys in a fixed order.
// A key that is among the first of all is so in every part too, so nothing that is known of it gets lost.
func merged[V any](into, from map[string]V, plus func(V, V) V) map[string]V {
	if into == nil && len(from) > 0 {
		into = map[string]V{}
	}
	for key, value := range from {
		into[key] = plus(into[key], value)
	}
	if len(into) > maxKeys {
		shallowFirst := func(a, b string) int { return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), cmp.Compare(a, b)) }
		for _, key := range slices.SortedFunc(maps.Keys(into), shallowFirst)[maxKeys:] {
			delete(into, key)
		}
	}
	return into
}

func sum(a, b int) int { return a + b }

func (s stay) plus(other stay) stay { return stay{s.Kept + other.Kept, s.Unfit || other.Unfit} }

// plus reuses the maps of c.
func (c course) plus(other course) course {
	c.Moves = merged(c.Moves, other.Moves, func(a, b map[string]int) map[string]int { return merged(a, b, sum) })
	c.Rests = merged(c.Rests, other.Rests, sum)
	if c.Unfit || other.Unfit || len(c.phases()) > maxPhases {
		return course{Unfit: true}
	}
	return c
}

// phases returns those that were entered, sorted, but not the lack of one.
func (c course) phases() (phases []string) {
	for _, next := range c.Moves {
		phases = slices.AppendSeq(phases, maps.Keys(next))
	}
	slices.Sort(phases)
	return slices.DeleteFunc(slices.Compact(phases), func(phase string) bool { return phase == "" })
}
