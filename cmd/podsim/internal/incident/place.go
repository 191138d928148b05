package incident

import (
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
)

var soleNode = runspec.NodeName(1)

// A place is where a plan goes in a scenario. The zero value is for one that has the scenario to itself.
type place struct{ name, node string }

// addTo adds the plan's script and steps to a scenario.
func (p plan) addTo(s *scenarios.Scenario, at place) error {
	pod, script := p.pod.DeepCopy(), p.script
	if at.name != "" {
		pod.Name, script.Match.Name = at.name, at.name
	}
	if at.node != "" {
		pod.Spec.NodeName = at.node
	}
	manifest, err := manifestOf(pod)
	if err != nil {
		return err
	}
	if script.Reject != "" || script.Containers != nil || script.Images != nil {
		s.Pods = append(s.Pods, script)
	}
	var selector *scenarios.Selector
	if at.name != "" || slices.ContainsFunc(p.before, func(step scenarios.Step) bool { return step.Apply != nil }) {
		selector = &scenarios.Selector{Kind: "Pod", Name: pod.Name}
	}
	apply := scenarios.Step{Apply: &scenarios.Apply{Objects: []scenarios.Fields{manifest}}}
	for _, step := range slices.Concat(p.before, []scenarios.Step{apply}, p.after) {
		s.Steps = append(s.Steps, verbs.Of(verbs.Of(step).On(selector)).OnNode(at.node))
	}
	return nil
}
