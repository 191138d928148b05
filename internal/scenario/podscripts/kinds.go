package podscripts

import (
	"maps"
	"slices"

	"github.com/podsim/podsim/kubeletfake"
)

// Verb stands before the name of each kind, as a step's verb does before its varieties.
const Verb = "pods"

// A Kind is one sort of fault that a script can hold.
type Kind struct {
	// Variety is its name after [Verb].
	Variety string
	// Weight is how often exploration draws it, against the others.
	Weight int
	// SoakForms are the fixed scripts of this kind that a soak gives to new objects.
	SoakForms []SoakForm

	draw func(*drawer, *kubeletfake.PodScript)
	in   func(kubeletfake.PodScript) bool
}

// Name returns what a target avoids the kind by, and what the summary of an exploration calls it.
func (k Kind) Name() string { return Verb + "/" + k.Variety }

// Kinds is the table. Shrinking moves towards its start.
var Kinds = []Kind{{
	Variety: "runs", Weight: 6, draw: ofContainer((*drawer).runs),
	in: inContainer(func(s kubeletfake.ContainerScript) bool { return s.Runs != nil }),
}, {
	Variety: "pull", Weight: 4, draw: ofContainer((*drawer).pull), SoakForms: []SoakForm{failedPull, slowPull, limitedPull},
	in: inContainer(func(s kubeletfake.ContainerScript) bool { return s.Pull != nil }),
}, {
	Variety: "onTerm", Weight: 2, draw: ofContainer((*drawer).onTerm), SoakForms: []SoakForm{slowStop},
	in: inContainer(func(s kubeletfake.ContainerScript) bool { return s.OnTerm != nil }),
}, {
	Variety: "reject", Weight: 2, draw: (*drawer).reject,
	in: func(s kubeletfake.PodScript) bool { return s.Reject != "" },
}, {
	Variety: "hook", Weight: 2, draw: ofContainer((*drawer).hook),
	in: inContainer(func(s kubeletfake.ContainerScript) bool { return s.PostStart != nil || s.PreStop != nil }),
}, {
	Variety: "sandbox", Weight: 1, draw: (*drawer).sandbox, SoakForms: []SoakForm{failedSandbox},
	in: func(s kubeletfake.PodScript) bool { return s.Sandbox != nil },
}, {
	Variety: "volumes", Weight: 1, draw: (*drawer).volumes, SoakForms: []SoakForm{failedMount},
	in: func(s kubeletfake.PodScript) bool { return s.Volumes != nil },
}}

func inContainer(in func(kubeletfake.ContainerScript) bool) func(kubeletfake.PodScript) bool {
	return func(s kubeletfake.PodScript) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.Containers)), in)
	}
}

// Varieties returns that of each kind.
func Varieties() (all []string) {
	for _, kind := range Kinds {
		all = append(all, kind.Variety)
	}
	return all
}

// OnlyRuns reports whether a script says nothing but how containers run.
func OnlyRuns(script kubeletfake.PodScript) bool {
	return !slices.ContainsFunc(Kinds, func(k Kind) bool { return k.In(script) != (k.Variety == "runs") })
}

// In reports whether a script holds a fault of the kind.
func (k Kind) In(script kubeletfake.PodScript) bool { return k.in(script) }
