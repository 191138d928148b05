package machine

import (
	"cmp"
	"fmt"
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
)

// These read a pod's spec as the API server would have defaulted it: a fake clientset does not.

func restartPolicy(pod *corev1.Pod) corev1.RestartPolicy {
	return cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
}

func gracePeriod(pod *corev1.Pod) time.Duration {
	own := ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	return seconds(ptr.Deref(pod.DeletionGracePeriodSeconds, own))
}

// seconds saturates at a century, so that sums of durations cannot overflow.
func seconds[T int32 | int64](n T) time.Duration {
	const century = 100 * 365 * 24 * 60 * 60
	return time.Duration(min(int64(n), century)) * time.Second
}

func specChanged(old, pod *corev1.Pod) bool {
	if pod.Generation != 0 {
		return old.Generation != pod.Generation
	}
	return old != pod && !equality.Semantic.DeepEqual(&old.Spec, &pod.Spec)
}

// IsSidecar reports whether an init container is a native sidecar.
func IsSidecar(c *corev1.Container) bool {
	return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// containerKind is whether a container is a main container, a plain init container, a sidecar or an ephemeral one.
type containerKind int

const (
	plainInitContainer containerKind = iota
	sidecarContainer
	mainContainer
	ephemeralContainer
)

// containersOf yields init containers and then the others, each in the spec's order.
func containersOf(pod *corev1.Pod) iter.Seq2[*corev1.Container, containerKind] {
	return func(yield func(*corev1.Container, containerKind) bool) {
		for i := range pod.Spec.InitContainers {
			c, r := &pod.Spec.InitContainers[i], plainInitContainer
			if IsSidecar(c) {
				r = sidecarContainer
			}
			if !yield(c, r) {
				return
			}
		}
		for i := range pod.Spec.Containers {
			if !yield(&pod.Spec.Containers[i], mainContainer) {
				return
			}
		}
	}
}

// allContainersOf yields the ephemeral containers too, which have no say in the pod's phase, readiness or resources.
func allContainersOf(pod *corev1.Pod) iter.Seq2[*corev1.Container, containerKind] {
	return func(yield func(*corev1.Container, containerKind) bool) {
		for c, r := range containersOf(pod) {
			if !yield(c, r) {
				return
			}
		}
		for i := range pod.Spec.EphemeralContainers {
			if !yield((*corev1.Container)(&pod.Spec.EphemeralContainers[i].EphemeralContainerCommon), ephemeralContainer) {
				return
			}
		}
	}
}

// specOf returns the container of that name, or an empty one.
func specOf(pod *corev1.Pod, name string) (*corev1.Container, containerKind) {
	for c, r := range allContainersOf(pod) {
		if c.Name == name {
			return c, r
		}
	}
	return &corev1.Container{Name: name}, mainContainer
}

// statusOf returns the status of the container of that name, or nil.
func statusOf(s *corev1.PodStatus, name string) *corev1.ContainerStatus {
	for _, list := range [][]corev1.ContainerStatus{s.ContainerStatuses, s.InitContainerStatuses, s.EphemeralContainerStatuses} {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return nil
}

func isTerminal(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// podRef is how a kubelet names a pod in messages.
func podRef(pod *corev1.Pod) string {
	return fmt.Sprintf("%s_%s(%s)", pod.Name, pod.Namespace, pod.UID)
}
