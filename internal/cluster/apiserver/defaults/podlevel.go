package defaults

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsim/podsim/internal/podresources"
)

func hugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}
func shared(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory
}

func only(list corev1.ResourceList, keep func(corev1.ResourceName) bool) corev1.ResourceList {
	list = maps.Clone(list)
	maps.DeleteFunc(list, func(name corev1.ResourceName, _ resource.Quantity) bool { return !keep(name) })
	return list
}

// containersAlone returns nil for a pod that states no resources of its own.
func containersAlone(p *corev1.Pod) *corev1.Pod {
	if own := p.Spec.Resources; own == nil || len(own.Limits)+len(own.Requests) == 0 {
		return nil
	}
	return &corev1.Pod{Spec: corev1.PodSpec{Containers: p.Spec.Containers, InitContainers: p.Spec.InitContainers}}
}

// podLevelResources gives a pod that has limits of its own the requests that it lacks: its containers', or else its limits.
// Huge pages are never overcommitted, so their limit comes from the containers, and their request from the limit.
func podLevelResources(p *corev1.Pod) {
	own, containers := p.Spec.Resources, containersAlone(p)
	if containers == nil {
		return
	}
	fillResources(&own.Limits, only(podresources.Limits(containers), func(name corev1.ResourceName) bool {
		_, requested := own.Requests[name]
		return hugePages(name) && !requested
	}))
	if len(own.Limits) > 0 {
		fillResources(&own.Requests, only(podresources.Requests(containers), shared))
		fillResources(&own.Requests, only(own.Limits, func(name corev1.ResourceName) bool { return shared(name) || hugePages(name) }))
	}
}

// completePodLevelResources also fills in the requests of a pod with no limits, and each limit that all its containers have.
func completePodLevelResources(p *corev1.Pod) {
	own, containers := p.Spec.Resources, containersAlone(p)
	if containers == nil {
		return
	}
	fillResources(&own.Requests, only(podresources.Requests(containers), shared))
	limits := only(podresources.Limits(containers), func(name corev1.ResourceName) bool {
		_, requested := own.Requests[name]
		return requested && !slices.ContainsFunc(slices.Concat(p.Spec.InitContainers, p.Spec.Containers), func(c corev1.Container) bool {
			_, limited := c.Resources.Limits[name]
			return !limited
		})
	})
	for name, limit := range limits {
		if limit.Cmp(own.Requests[name]) < 0 {
			limits[name] = own.Requests[name]
		}
	}
	fillResources(&own.Limits, limits)
}
