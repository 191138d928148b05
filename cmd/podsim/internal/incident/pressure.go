package incident

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// amount is a quantity as a kubelet prints one.
const amount = `(\d{1,18}(?:[KMGT]i|[mkMGT])?)`

var (
	lowOn       = regexp.MustCompile(`^The node was low on resource: ([\w-]+)`)
	thresholdAt = regexp.MustCompile(`Threshold quantity: ` + amount + `, available: ` + amount + `\.`)
	wasUsing    = regexp.MustCompile(`Container (\S+) was using ` + amount +
		`, (?:request is|which exceeds its request of) ` + amount + `[,.]`)
)

// kubeletsWords are what the kubelet said as it ended the pod. One that exited 0 has them only in its condition.
func kubeletsWords(pod *corev1.Pod) string {
	if disruption(pod) == corev1.PodReasonTerminationByKubelet {
		return cmp.Or(pod.Status.Message, podfacts.Condition(pod, corev1.DisruptionTarget).Message)
	}
	return pod.Status.Message
}

func pressureStep(pressure kubeletfake.Pressure) scenarios.Step {
	return scenarios.Step{Node: &scenarios.Node{Action: scenarios.NodePressure, Pressure: pressure}}
}

// pressure is the shortage that the pod's message tells of.
func (p *planner) pressure() (pressure kubeletfake.Pressure) {
	words := kubeletsWords(p.incident)
	switch lowOn.FindStringSubmatch(words)[1] {
	case string(corev1.ResourceMemory):
		pressure.Resource = kubeletfake.Memory
	case "pids":
		pressure.Resource = kubeletfake.PID
	default:
		pressure.Resource = kubeletfake.Disk
	}
	if found := thresholdAt.FindStringSubmatch(words); found != nil {
		pressure.Threshold, pressure.Available = found[1], found[2]
	}
	wasLost := func(s corev1.ContainerStatus) bool {
		return vanished(s.State.Terminated) && s.LastTerminationState.Terminated != nil
	}
	if evictionOutcome(p.incident) == kubeletfake.EvictUnknown && slices.ContainsFunc(podfacts.Containers(p.incident), wasLost) {
		pressure.Outcome = kubeletfake.EvictUnknown
	}
	return pressure
}

// keepUsage has a container use and request what the message says. One that it does not blame uses nothing.
func (p *planner) keepUsage(c *container) {
	short := p.pressure().Resource
	neverRan := untouched(c.ContainerStatus) || vanished(c.State.Terminated) && c.last() == nil
	if short == kubeletfake.PID || neverRan || c.plainInit() && c.through() {
		return
	}
	used, request := "0", resource.Quantity{}
	for _, found := range wasUsing.FindAllStringSubmatch(kubeletsWords(p.incident), -1) {
		if found[1] == c.Name {
			used, request = found[2], resource.MustParse(found[3])
		}
	}
	name := corev1.ResourceMemory
	if c.script.Uses = (&kubeletfake.Usage{Memory: used}); short == kubeletfake.Disk {
		name, c.script.Uses = corev1.ResourceEphemeralStorage, &kubeletfake.Usage{Disk: used}
	}
	// The pod must still fit a simulated node.
	const mostOfANode = 8 << 30
	if !request.IsZero() && request.Value() <= mostOfANode/int64(len(podfacts.Containers(p.incident))) {
		c.spec.Resources.Requests = corev1.ResourceList{name: request}
	}
}
