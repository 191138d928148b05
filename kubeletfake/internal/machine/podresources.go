package machine

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsim/podsim/internal/podresources"
)

// addPodResources gives the totals that the node has granted the pod. Once the kubelet has seen that the pod is running,
// it reads them back from the pod's cgroup, which lags behind a resize.
func (a *agent) addPodResources(status *corev1.PodStatus, seen snapshot) {
	pod := withResources(a.pod, a.granted)
	status.AllocatedResources = orNil(podresources.Requests(pod))
	if a.pod.Status.Phase != corev1.PodRunning {
		status.Resources = &corev1.ResourceRequirements{Requests: status.AllocatedResources, Limits: orNil(podresources.Limits(pod))}
		return
	}
	pod = withResources(a.pod, func(spec *corev1.Container) corev1.ResourceRequirements {
		if c := seen.latest(spec.Name); c != nil && !c.exited {
			return c.resources
		}
		return a.granted(spec)
	})
	requests, limits := podresources.Requests(pod), podresources.Limits(pod)
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool { return !inCgroup(name) })
	maps.DeleteFunc(limits, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return !inCgroup(name) || !limitsAll(pod, name)
	})
	status.Resources = &corev1.ResourceRequirements{Requests: orNil(requests), Limits: orNil(limits)}
}

func inCgroup(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory
}

// limitsAll reports whether the pod as a whole has a limit, which one container without any takes away.
func limitsAll(pod *corev1.Pod, name corev1.ResourceName) bool {
	if own := pod.Spec.Resources; own != nil && !own.Limits.Name(name, resource.DecimalSI).IsZero() {
		return true
	}
	for spec := range containersOf(pod) {
		if _, limited := spec.Resources.Limits[name]; !limited {
			return false
		}
	}
	return true
}

func withResources(pod *corev1.Pod, of func(*corev1.Container) corev1.ResourceRequirements) *corev1.Pod {
	changed := &corev1.Pod{Spec: pod.Spec}
	changed.Spec.InitContainers, changed.Spec.Containers = slices.Clone(pod.Spec.InitContainers), slices.Clone(pod.Spec.Containers)
	for spec := range containersOf(changed) {
		spec.Resources = of(spec)
	}
	return changed
}

func orNil(list corev1.ResourceList) corev1.ResourceList {
	if len(list) == 0 {
		return nil
	}
	return list
}
