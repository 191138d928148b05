package verbs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/runspec"
)

// Exploration tells the generators what they cannot learn by watching the target. All of it is optional.
type Exploration struct {
	// Variants are merged into the sample to make other kinds of subject.
	Variants []Fields `json:"variants,omitempty"`
	// Messages are termination messages and logs worth trying, besides general ones.
	Messages []string `json:"messages,omitempty"`
	// ExitCodes are worth trying, besides general ones.
	ExitCodes []int32 `json:"exitCodes,omitempty"`
	// Steps are further things that may happen, such as a patch to the spec.
	Steps []Step `json:"steps,omitempty"`
	// NodesStayDown lets a run end with a node still down or deleted. Otherwise
	// the nodes return before it settles.
	NodesStayDown bool `json:"nodesStayDown,omitempty"`
	// FaultsPersist lets pod scripts and failing probes go on for ever, for a controller
	// that must come to rest in spite of them. Otherwise each ends by itself.
	FaultsPersist bool `json:"faultsPersist,omitempty"`
	// ChildOOMKills lets the kernel kill a container's child process alone, as on a node with cgroup v1 or
	// singleProcessOOMKill. On any other, the whole container dies.
	ChildOOMKills bool `json:"childOOMKills,omitempty"`
	// Avoid lists faults not to generate, by their names in the trace:
	// "node" for all of a verb, "node/delete" for one variety. Pod scripts are
	// "pods/pull", "pods/runs", "pods/onTerm", "pods/hook", "pods/reject", "pods/sandbox" and "pods/volumes".
	Avoid []string `json:"avoid,omitempty"`
}

// Avoids reports whether a fault, or its whole verb, is not to be generated.
func (e Exploration) Avoids(fault string) bool {
	verb, _, _ := strings.Cut(fault, "/")
	return slices.Contains(e.Avoid, fault) || slices.Contains(e.Avoid, verb)
}

// Knowledge is what faults are drawn from.
type Knowledge struct {
	Exploration
	Actions map[string]Action
	Backend runspec.Capabilities

	// These are the requests that the controller is known to make. Conflictable are the writes that a competing one can fail.
	Writes, Reads, Conflictable []runspec.Request
	// WritesNothing says that the controller has been watched, and that no fault should wait for a write of its.
	WritesNothing bool
	Watched       []string
	// Answered are its calls to containers and outside hosts that are known to be answered.
	Answered []runspec.Calls
	// Lags are how far a cache may be made to run behind.
	Lags []time.Duration

	// Brief asks for faults that take effect at once on any backend, and are soon over. A soak overlaps many of them.
	Brief bool
}

// An Aim says what a drawn step leaves open, to be filled in from what exists when it is played.
type Aim int

// What a step can leave open.
const (
	AtNothing Aim = iota
	AtNewSubject
	AtSubject
	// AtOwned is anything but a pod that a subject owns.
	AtOwned
	AtPod
	AtContainer
	AtNode
)

// A Fault is one thing that exploration or a soak may do.
type Fault struct {
	// Name is the verb, then the variety if there are several. Targets avoid faults by it.
	Name string
	// Weight is how often exploration draws it, against the others.
	Weight int
	// SoakWeight is the same for a soak, which leaves out a fault with none.
	SoakWeight int
	// SoakLasts is the longest that a soak waits before it undoes the fault.
	SoakLasts time.Duration
	// Early faults make sense before the first subject exists.
	Early bool
	Aim   Aim
	Draw  func(Dice) []Step

	// OnController is the verb's. [Faults] sets it.
	OnController bool
	// Unavailable says why the backend cannot realise it, if it cannot. [Faults] sets it.
	Unavailable string
}

// OwnSteps is the name of the faults that play one of [Exploration.Steps].
const OwnSteps = "steps"

// Faults returns the faults of every verb, in the table's order, and then the target's own steps. Avoided ones are among them.
func Faults(k *Knowledge) (all []Fault) {
	for _, v := range table {
		if v.faults == nil {
			continue
		}
		for _, f := range v.faults(k) {
			f.OnController = v.OnController
			all = append(all, f)
		}
	}
	const ownStepWeight = 2
	for _, own := range k.Steps {
		all = append(all, Fault{Name: OwnSteps, Weight: ownStepWeight, Aim: Of(own).Aim(), Draw: always(own)})
	}
	for i, f := range all {
		for _, step := range f.Draw(firstChoices{}) {
			all[i].Unavailable = cmp.Or(all[i].Unavailable, Of(step).Unavailable(k.Backend))
		}
	}
	return all
}

// FaultNames returns what a target with these actions may avoid: each verb that has faults, with its varieties.
func FaultNames(actions map[string]Action) map[string][]string {
	varieties := map[string][]string{OwnSteps: nil}
	for _, v := range table {
		if v.faults == nil {
			continue
		}
		varieties[v.Name] = nil
		for _, f := range v.faults(&Knowledge{Actions: actions}) {
			if _, variety, has := strings.Cut(f.Name, "/"); has {
				varieties[v.Name] = append(varieties[v.Name], variety)
			}
		}
	}
	return varieties
}

// always is the Draw of a fault that leaves nothing to chance.
func always(step Step) func(Dice) []Step { return func(Dice) []Step { return []Step{step} } }

// drawing is the Draw of a fault that is one step.
func drawing(draw func(Dice) Step) func(Dice) []Step {
	return func(d Dice) []Step { return []Step{draw(d)} }
}
