package standin

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A podOrder is negative if losing a costs less than losing b.
type podOrder func(a, b *corev1.Pod) int

func sortPods(pods []*corev1.Pod, orders ...podOrder) {
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		for _, order := range orders {
			if n := order(a, b); n != 0 {
				return n
			}
		}
		return 0
	})
}

// sortJobPods puts first the pods that a Job would rather lose.
func sortJobPods(pods []*corev1.Pod) {
	sortPods(pods, byProgress, func(a, b *corev1.Pod) int { return readySince(b).Compare(readySince(a)) }, byRestarts,
		func(a, b *corev1.Pod) int { return byAge(b, a) })
}

// sortReplicas puts first the pods that a ReplicaSet would rather lose. crowd counts its Deployment's pods on each node.
func sortReplicas(pods []*corev1.Pod, crowd map[string]int) {
	cost := func(pod *corev1.Pod) int {
		n, _ := strconv.Atoi(pod.Annotations[corev1.PodDeletionCost])
		return n
	}
	sortPods(pods, byProgress,
		func(a, b *corev1.Pod) int {
			return cmp.Or(cmp.Compare(cost(a), cost(b)), crowd[b.Spec.NodeName]-crowd[a.Spec.NodeName])
		},
		roughlyYoungest(readySince), byRestarts, roughlyYoungest(func(pod *corev1.Pod) time.Time { return pod.CreationTimestamp.Time }))
}

func byProgress(a, b *corev1.Pod) int {
	progress := func(pod *corev1.Pod) int {
		phase := pod.Status.Phase
		stages := []bool{pod.Spec.NodeName == "", phase == corev1.PodPending, phase == corev1.PodUnknown, !ready(pod), true}
		return slices.Index(stages, true)
	}
	return progress(a) - progress(b)
}

func readySince(pod *corev1.Pod) time.Time {
	if !ready(pod) {
		return time.Time{}
	}
	return podCondition(pod, corev1.PodReady).LastTransitionTime.Time
}

// roughlyYoungest tells ages apart only by their power of two, and leaves the rest to chance, in the form of UIDs.
func roughlyYoungest(since func(*corev1.Pod) time.Time) podOrder {
	now := time.Now()
	magnitude := func(pod *corev1.Pod) int { return bits.Len64(uint64(max(now.Sub(since(pod)), 0))) }
	return func(a, b *corev1.Pod) int {
		if since(a).Equal(since(b)) {
			return 0
		}
		return cmp.Or(magnitude(a)-magnitude(b), cmp.Compare(a.UID, b.UID))
	}
}

func byRestarts(a, b *corev1.Pod) int {
	most := func(statuses []corev1.ContainerStatus) (n int32) {
		for _, c := range statuses {
			n = max(n, c.RestartCount)
		}
		return n
	}
	return cmp.Or(cmp.Compare(most(b.Status.ContainerStatuses), most(a.Status.ContainerStatuses)),
		cmp.Compare(most(sidecarStatuses(b)), most(sidecarStatuses(a))))
}

func sidecarStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return filter(pod.Status.InitContainerStatuses, func(status corev1.ContainerStatus) bool {
		return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == status.Name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		})
	})
}
