package standin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	scheduling "k8s.io/component-helpers/scheduling/corev1"

	"github.com/podsim/podsim/internal/podresources"
)

// amounts counts resources: CPU in thousandths, all others whole.
type amounts map[corev1.ResourceName]int64

func amountsOf(list corev1.ResourceList) amounts {
	a := make(amounts, len(list))
	for name, quantity := range list {
		if name == corev1.ResourceCPU {
			a[name] = quantity.MilliValue()
		} else {
			a[name] = quantity.Value()
		}
	}
	return a
}

// scheduledPod is a pod as the scheduler sees it.
type scheduledPod struct {
	pod       *corev1.Pod
	priority  int32
	requests  amounts
	assumed   []int64 // see assumedRequests
	disks     []disk
	ports     []corev1.ContainerPort // those that take a port of the host
	host      *host                  // where it was placed
	nominated *host                  // where pods are being preempted for it
}

func newScheduledPod(pod *corev1.Pod) *scheduledPod {
	return &scheduledPod{
		pod: pod, priority: scheduling.PodPriority(pod), requests: amountsOf(podresources.Requests(pod)), disks: disksOf(pod),
		ports: filter(lastingPorts(pod), func(p corev1.ContainerPort) bool { return p.HostPort > 0 }),
	}
}

// anyPresent is false while preemption has taken them all off their hosts, to see what would fit without them.
func anyPresent(pods []*scheduledPod) bool {
	return slices.ContainsFunc(pods, func(t *scheduledPod) bool { return t.host.scheduled[t.pod.UID] != nil })
}

// host is the scheduler's account of a node. It exists without a Node while pods name one that does not.
type host struct {
	name        string
	node        *corev1.Node
	allocatable amounts
	requested   amounts
	scheduled   map[types.UID]*scheduledPod
	nominees    map[types.UID]*scheduledPod
}

func newHost(name string) *host {
	return &host{name: name, requested: amounts{}, scheduled: map[types.UID]*scheduledPod{}, nominees: map[types.UID]*scheduledPod{}}
}

func (h *host) add(t *scheduledPod) {
	t.host, h.scheduled[t.pod.UID] = h, t
	for name, n := range t.requests {
		h.requested[name] += n
	}
}

func (h *host) remove(t *scheduledPod) {
	delete(h.scheduled, t.pod.UID)
	for name, n := range t.requests {
		h.requested[name] -= n
	}
}

func (h *host) portTaken(want corev1.ContainerPort) bool {
	everywhere := func(ip string) bool { return ip == "" || ip == "0.0.0.0" }
	for _, t := range h.scheduled {
		for _, have := range t.ports {
			if have.HostPort == want.HostPort && have.Protocol == want.Protocol &&
				(have.HostIP == want.HostIP || everywhere(have.HostIP) || everywhere(want.HostIP)) {
				return true
			}
		}
	}
	return false
}
