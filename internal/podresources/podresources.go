// Package podresources totals the resources of a pod's spec, as the scheduler and the kubelet do.
//
// k8s.io/component-helpers/resource does this too, but its v0.36 does not compile with k8s.io/api v0.37. That is the
// pair that an operator on v0.37 gets, since nothing else in its module raises component-helpers.
package podresources

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Requests returns what a pod needs of a node, with its overhead.
func Requests(pod *corev1.Pod) corev1.ResourceList {
	requests := total(pod, func(r corev1.ResourceRequirements) corev1.ResourceList { return r.Requests })
	add(requests, pod.Spec.Overhead)
	return requests
}

// Limits returns the most that a pod may use. Overhead counts only where there is a limit.
func Limits(pod *corev1.Pod) corev1.ResourceList {
	limits := total(pod, func(r corev1.ResourceRequirements) corev1.ResourceList { return r.Limits })
	for name, overhead := range pod.Spec.Overhead {
		if limit := limits[name]; !limit.IsZero() {
			add(limits, corev1.ResourceList{name: overhead})
		}
	}
	return limits
}

// total returns the peak over the pod's life of what its containers state, or what the pod states for them all.
func total(pod *corev1.Pod, stated func(corev1.ResourceRequirements) corev1.ResourceList) corev1.ResourceList {
	running, sidecars, initPeak := corev1.ResourceList{}, corev1.ResourceList{}, corev1.ResourceList{}
	for _, c := range pod.Spec.Containers {
		add(running, stated(c.Resources))
	}
	for _, c := range pod.Spec.InitContainers {
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			add(running, stated(c.Resources))
			add(sidecars, stated(c.Resources))
			continue
		}
		// An init container runs beside the sidecars that come before it.
		during := corev1.ResourceList{}
		add(during, stated(c.Resources))
		add(during, sidecars)
		raise(initPeak, during)
	}
	raise(running, initPeak)

	if pod.Spec.Resources != nil {
		for name, amount := range stated(*pod.Spec.Resources) {
			hugePages := strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
			if name == corev1.ResourceCPU || name == corev1.ResourceMemory || hugePages {
				running[name] = amount
			}
		}
	}
	return running
}

func add(to, more corev1.ResourceList) {
	for name, amount := range more {
		sum := to[name].DeepCopy()
		sum.Add(amount)
		to[name] = sum
	}
}

func raise(list, floor corev1.ResourceList) {
	for name, least := range floor {
		if amount, ok := list[name]; !ok || amount.Cmp(least) < 0 {
			list[name] = least
		}
	}
}
