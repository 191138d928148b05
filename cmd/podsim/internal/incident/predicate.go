package incident

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/scenarios"
)

// looksLike is the predicate that a pod has this one's status.
func looksLike(pod *corev1.Pod) scenarios.Predicate {
	p := scenarios.Predicate{Phase: string(pod.Status.Phase), Conditions: map[string]metav1.ConditionStatus{}}
	for _, c := range pod.Status.Conditions {
		// Once it has containers, that it is scheduled goes without saying.
		scheduling := c.Type == corev1.PodScheduled && len(pod.Status.ContainerStatuses) == 0
		if c.Type == corev1.PodReady || c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue || scheduling {
			p.Conditions[string(c.Type)] = metav1.ConditionStatus(c.Status)
		}
	}
	if len(p.Conditions) == 0 {
		p.Conditions = nil
	}
	p.Match = matchOf(&pod.Status)
	return p
}

// matchOf is the part of a pod that has this reason and these containers, or nil if there are none.
func matchOf(s *corev1.PodStatus) scenarios.Fields {
	status := scenarios.Fields{}
	if s.Reason != "" {
		status["reason"] = s.Reason
	}
	lists := map[string][]corev1.ContainerStatus{
		"initContainerStatuses": s.InitContainerStatuses, "containerStatuses": s.ContainerStatuses,
		"ephemeralContainerStatuses": s.EphemeralContainerStatuses,
	}
	for key, list := range lists {
		var items []scenarios.Fields
		for _, c := range list {
			items = append(items, matchOfContainer(c))
		}
		if items != nil {
			status[key] = items
		}
	}
	if len(status) == 0 {
		return nil
	}
	return scenarios.Fields{"status": status}
}

func matchOfContainer(s corev1.ContainerStatus) scenarios.Fields {
	item := scenarios.Fields{"name": s.Name, "state": matchOfState(s.State), "restartCount": s.RestartCount}
	if s.State.Running != nil && s.Started != nil {
		item["ready"] = s.Ready
	}
	if s.LastTerminationState.Terminated != nil {
		item["lastState"] = matchOfState(s.LastTerminationState)
	}
	return item
}

func matchOfState(s corev1.ContainerState) scenarios.Fields {
	switch {
	case s.Running != nil:
		return scenarios.Fields{"running": scenarios.Fields{}}
	case s.Terminated != nil:
		return scenarios.Fields{"terminated": scenarios.Fields{"reason": s.Terminated.Reason, "exitCode": s.Terminated.ExitCode}}
	case s.Waiting != nil:
		return scenarios.Fields{"waiting": scenarios.Fields{"reason": s.Waiting.Reason}}
	default:
		return scenarios.Fields{}
	}
}
