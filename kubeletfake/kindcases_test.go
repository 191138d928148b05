package kubeletfake_test

import (
	"regexp"
	"slices"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
)

// These cases were recorded on kind, and show it.
var (
	// besideControlPlane have a second node, which the scheduler counts, and without which the node controller would hold back.
	besideControlPlane = regexp.MustCompile(`^(shutdown|pressure)-`)
	// readdressed restart their node. Docker may then give it another address, and the node gives out its pods' from the start.
	readdressed = regexp.MustCompile(`^(shutdown|node-reboot-during)-`)

	numberedAddress = regexp.MustCompile(`ADDRESS\d+`)
)

func withControlPlaneNode(s scenarios.Scenario) scenarios.Scenario {
	taint := scenarios.Fields{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}
	steps := []scenarios.Step{{Patch: &scenarios.Patch{
		Object: &scenarios.Selector{Kind: "Node", Name: "node-2"},
		Merge:  scenarios.Fields{"spec": scenarios.Fields{"taints": []scenarios.Fields{taint}}},
	}}}
	for _, step := range s.Steps {
		steps = append(steps, verbs.Of(step).OnNode("node-1"))
	}
	s.Nodes, s.Steps = 2, steps
	return s
}

func withoutAddresses(writes []write) []write {
	writes = slices.Clone(writes)
	for i := range writes {
		writes[i].text = numberedAddress.ReplaceAllString(writes[i].text, "ADDRESS")
	}
	return slices.CompactFunc(writes, func(x, y write) bool { return x.text == y.text }) // A new address alone is a write.
}
