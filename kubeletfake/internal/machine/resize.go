package machine

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/podsim/podsim/internal/release"
)

// resize is how an in-place change of resources stands.
type resize struct{ pending, inProgress *corev1.PodCondition }

func (r resize) conditions() []corev1.PodCondition {
	var all []corev1.PodCondition
	for _, c := range []*corev1.PodCondition{r.pending, r.inProgress} {
		if c != nil {
			all = append(all, *c)
		}
	}
	return all
}

func (r resize) deferred() bool {
	return r.pending != nil && r.pending.Reason == corev1.PodReasonDeferred
}

func sameResources(x, y corev1.ResourceRequirements) bool {
	return equality.Semantic.DeepEqual(x.Requests, y.Requests) && equality.Semantic.DeepEqual(x.Limits, y.Limits)
}

func resizeNeedsRestart(spec *corev1.Container, has, wants corev1.ResourceRequirements) bool {
	return slices.ContainsFunc(spec.ResizePolicy, func(p corev1.ContainerResizePolicy) bool {
		name := p.ResourceName
		return p.RestartPolicy == corev1.RestartContainer &&
			(!has.Requests[name].Equal(wants.Requests[name]) || !has.Limits[name].Equal(wants.Limits[name]))
	})
}

// reviewResize grants what the spec now asks for if it fits, and sees whether the runtime has it yet.
func (a *agent) reviewResize(seen snapshot) {
	asked := false
	for spec := range containersOf(a.pod) {
		asked = asked || !sameResources(spec.Resources, a.granted(spec))
	}
	a.resize.pending = nil
	if asked && a.claim != nil {
		a.grantResize()
	}
	behind := seen.find(func(c *container) bool {
		spec, r := specOf(a.pod, c.name)
		return r != plainInitContainer && !c.exited && !sameResources(c.resources, a.granted(spec))
	}) != nil
	if behind && a.resize.inProgress == nil {
		a.resize.inProgress = a.resizeCondition(corev1.PodResizeInProgress, "", "")
	} else if !behind && a.resize.inProgress != nil {
		a.resize.inProgress = nil
		a.event("", corev1.EventTypeNormal, "ResizeCompleted", "Pod resize completed: "+a.resourceSummary())
	}
}

func (a *agent) grantResize() {
	n, wanted := a.Node, claimOf(a.pod)
	n.book(a.claim, -1)
	var reason, message string
	if name := n.lacking(wanted, nil); name != "" {
		reason, message = corev1.PodReasonInfeasible, fmt.Sprintf("Node didn't have enough capacity: %s, requested: %d, capacity: %d",
			name, wanted.amounts[name], amountsOf(n.Object.Status.Allocatable)[name])
	} else if name := n.lacking(wanted, n.used); name != "" {
		reason, message = corev1.PodReasonDeferred, a.rejectionMessage(rejectResource+string(name), wanted)
	}
	n.book(a.claim, 1)
	if reason == "" {
		a.grant(a.pod, wanted)
		if a.Release.Has(release.NewEventWords) {
			a.event("", corev1.EventTypeNormal, "ResizeStarted", "Pod resize started: "+a.resourceSummary())
		}
		return
	}
	a.resize.pending = a.resizeCondition(corev1.PodResizePending, reason, message)
}

func (a *agent) resizeCondition(t corev1.PodConditionType, reason, message string) *corev1.PodCondition {
	c := met(t, reason)
	c.Message, c.ObservedGeneration, c.LastProbeTime = message, a.pod.Generation, stamp(a.now)
	if was := conditionOf(a.lastStatus().Conditions, t); was != nil {
		c.LastProbeTime = was.LastProbeTime
	}
	return &c
}

func (a *agent) applyResize(ids []string) {
	for _, id := range ids {
		if proc := a.runtime.byID(id); proc != nil {
			spec, _ := specOf(a.pod, proc.name)
			proc.resources = a.granted(spec)
			a.runtimeChanged()
		}
	}
}

func (a *agent) resourceSummary() string {
	pod := a.pod
	type entry struct {
		Name      string                      `json:"name"`
		Resources corev1.ResourceRequirements `json:"resources"`
	}
	var summary struct {
		InitContainers []entry `json:"initContainers,omitempty"`
		Containers     []entry `json:"containers"`
		Generation     int64   `json:"generation,omitempty"`
	}
	if a.Release.Has(release.NewEventWords) {
		summary.Generation = pod.Generation
	}
	for _, c := range pod.Spec.InitContainers {
		summary.InitContainers = append(summary.InitContainers, entry{c.Name, c.Resources})
	}
	for _, c := range pod.Spec.Containers {
		summary.Containers = append(summary.Containers, entry{c.Name, c.Resources})
	}
	text, _ := json.Marshal(summary) //nolint:errchkjson // Strings and quantities always marshal.
	return string(text)
}
