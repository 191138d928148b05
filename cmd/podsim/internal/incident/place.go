package incident

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/runspec"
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
		s.Steps = append(s.Steps, aimed(step, selector, at.node))
	}
	return nil
}

// aimed returns a copy of a step that names its pod or its node.
func aimed(step scenarios.Step, pod *scenarios.Selector, node string) scenarios.Step {
	switch {
	case step.Expect != nil:
		step.Expect = ptr.To(*step.Expect)
		step.Expect.Object = pod
	case step.Patch != nil:
		step.Patch = ptr.To(*step.Patch)
		step.Patch.Object = pod
	case step.Delete != nil:
		step.Delete = ptr.To(*step.Delete)
		step.Delete.Object = pod
	case step.Evict != nil:
		step.Evict = ptr.To(*step.Evict)
		step.Evict.Pod = pod
	case step.Exit != nil:
		step.Exit = ptr.To(*step.Exit)
		step.Exit.Pod = pod
	case step.OOMKill != nil:
		step.OOMKill = &scenarios.Container{Pod: pod, Name: step.OOMKill.Name}
	case step.LoseContainer != nil:
		step.LoseContainer = &scenarios.Container{Pod: pod, Name: step.LoseContainer.Name}
	case step.Node != nil:
		step.Node = &scenarios.Node{Action: step.Node.Action, Name: node}
	}
	return step
}
