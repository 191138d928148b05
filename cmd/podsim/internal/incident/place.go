package incident

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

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
	switch {
	case at.node == "":
	case p.scheduled:
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: at.node}
	default:
		pod.Spec.NodeName = at.node
	}
	node, pods := cmp.Or(at.node, soleNode), []*corev1.Pod{pod}
	if p.neighbour != nil {
		other := p.neighbour.DeepCopy()
		other.Name, other.Spec.NodeName = "neighbour-on-"+node, node
		pods = []*corev1.Pod{other, pod}
	}
	var applies []scenarios.Step
	for _, pod := range pods {
		manifest, err := manifestOf(pod)
		if err != nil {
			return err
		}
		applies = append(applies, scenarios.Step{Apply: &scenarios.Apply{Objects: []scenarios.Fields{manifest}}})
	}
	if script.Reject != "" || script.Containers != nil || script.Images != nil {
		s.Pods = append(s.Pods, script)
	}
	var selector *scenarios.Selector
	if at.name != "" || p.neighbour != nil || slices.ContainsFunc(p.before, func(step scenarios.Step) bool { return step.Apply != nil }) {
		selector = &scenarios.Selector{Kind: "Pod", Name: pod.Name}
	}
	for _, step := range p.before {
		if patchesNode(step) {
			patch := *step.Patch
			patch.Object, step.Patch = &scenarios.Selector{Kind: "Node", Name: node}, &patch
		}
		s.Steps = append(s.Steps, verbs.Of(step).OnNode(at.node))
	}
	for _, step := range append(applies, p.after...) {
		s.Steps = append(s.Steps, verbs.Of(verbs.Of(step).On(selector)).OnNode(at.node))
	}
	return nil
}
