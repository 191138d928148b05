package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
)

// Pod describes a pod and its containers in a line.
func Pod(pod *corev1.Pod) string {
	parts := []string{PodState(pod)}
	for _, status := range pod.Status.InitContainerStatuses {
		if ended := status.State.Terminated; ended == nil || ended.ExitCode != 0 {
			parts = append(parts, status.Name+" "+Container(&status))
		}
	}
	for _, status := range pod.Status.ContainerStatuses {
		parts = append(parts, status.Name+" "+Container(&status))
	}
	return strings.Join(parts, "; ")
}

// PodState describes a pod without its containers.
func PodState(pod *corev1.Pod) string {
	state := string(cmp.Or(pod.Status.Phase, corev1.PodPending)) + parenthesised(pod.Status.Reason)
	switch {
	case pod.DeletionTimestamp != nil:
		state += ", terminating"
	case podfacts.Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue:
		state += ", ready"
	case len(pod.Spec.SchedulingGates) > 0:
		state += ", gated"
	case slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }):
		state += ", unschedulable"
	}
	return state
}

// Container describes a container's state.
func Container(status *corev1.ContainerStatus) string {
	state := "running"
	switch waiting, ended := status.State.Waiting, status.State.Terminated; {
	case ended != nil:
		state = fmt.Sprintf("exited %d%s", ended.ExitCode, parenthesised(ended.Reason))
	case waiting != nil:
		state = cmp.Or(waiting.Reason, "waiting")
	}
	if status.RestartCount > 0 {
		state += fmt.Sprintf(", restart %d", status.RestartCount)
	}
	return state
}
