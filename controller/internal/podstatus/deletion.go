package podstatus

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// EndedBeforeDeletion reports whether the container is known to have ended on its own, rather than
// because its pod is being deleted. The exit code cannot tell: a process may exit with any on SIGTERM.
func EndedBeforeDeletion(pod *corev1.Pod, end *corev1.ContainerStateTerminated) bool {
	if pod.DeletionTimestamp == nil {
		return true
	}
	// Deletion raises the generation, so this status was written before the kubelet knew of it.
	if seen := pod.Status.ObservedGeneration; seen != 0 && seen < pod.Generation {
		return true
	}
	began, known := deletionBegan(pod)
	return known && !end.FinishedAt.IsZero() && end.FinishedAt.Time.Before(began)
}

func deletionBegan(pod *corev1.Pod) (began time.Time, known bool) {
	// Deleting again, as the kubelet does at the end, can move the timestamp to that moment. It then leaves a grace of 0 or 1.
	grace := pod.DeletionGracePeriodSeconds
	if grace == nil || *grace <= 1 {
		return time.Time{}, false
	}
	began = pod.DeletionTimestamp.Add(-time.Duration(*grace) * time.Second)
	// A disruption can also strike a pod that has long been terminating, so it counts only if it came first.
	disrupted := Condition(pod, corev1.DisruptionTarget).LastTransitionTime.Time
	if Is(pod, corev1.DisruptionTarget) && disrupted.Before(began) {
		return disrupted, true
	}
	return began, true
}
