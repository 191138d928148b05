package machine

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const reasonCompleted = "PodCompleted"

func ownedByKubelet(c corev1.PodCondition) bool {
	switch c.Type {
	case corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady,
		corev1.PodScheduled, corev1.PodResizePending, corev1.PodResizeInProgress:
		return true
	default:
		return false
	}
}

func conditionOf(conditions []corev1.PodCondition, t corev1.PodConditionType) *corev1.PodCondition {
	if i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == t }); i >= 0 {
		return &conditions[i]
	}
	return nil
}

func met(t corev1.PodConditionType, reason string) corev1.PodCondition {
	return corev1.PodCondition{Type: t, Status: corev1.ConditionTrue, Reason: reason}
}

func unmet(t corev1.PodConditionType, reason, message string) corev1.PodCondition {
	return corev1.PodCondition{Type: t, Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

// conditions returns the five that a kubelet always writes, in its order.
func conditions(pod *corev1.Pod, status *corev1.PodStatus, sandboxUp bool) []corev1.PodCondition {
	sandbox := met(corev1.PodReadyToStartContainers, "")
	if !sandboxUp {
		sandbox.Status = corev1.ConditionFalse
	}
	ready, containersReady := readyConditions(pod, status)
	all := []corev1.PodCondition{sandbox, initializedCondition(pod, status), ready, containersReady, met(corev1.PodScheduled, "")}
	for i := range all {
		all[i].ObservedGeneration = pod.Generation
	}
	return all
}

func initializedCondition(pod *corev1.Pod, status *corev1.PodStatus) corev1.PodCondition {
	if status.Phase == corev1.PodSucceeded {
		return met(corev1.PodInitialized, reasonCompleted)
	}
	var incomplete []string
	for spec, r := range containersOf(pod) {
		s := statusOf(status, spec.Name)
		if r == mainContainer && s.State.Waiting == nil {
			return met(corev1.PodInitialized, "")
		}
		if r != mainContainer && !initialized(s, r == sidecarContainer) {
			incomplete = append(incomplete, spec.Name)
		}
	}
	if len(incomplete) > 0 {
		return unmet(corev1.PodInitialized, "ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %s", incomplete))
	}
	return met(corev1.PodInitialized, "")
}

func readyConditions(pod *corev1.Pod, status *corev1.PodStatus) (ready, containersReady corev1.PodCondition) {
	var unready []string
	for spec, r := range containersOf(pod) {
		if r != plainInitContainer && !statusOf(status, spec.Name).Ready {
			unready = append(unready, spec.Name)
		}
	}
	switch {
	case status.Phase == corev1.PodSucceeded:
		containersReady = unmet(corev1.ContainersReady, reasonCompleted, "")
	case status.Phase == corev1.PodFailed:
		containersReady = unmet(corev1.ContainersReady, "PodFailed", "")
	case len(unready) > 0:
		containersReady = unmet(corev1.ContainersReady, "ContainersNotReady", fmt.Sprintf("containers with unready status: %s", unready))
	default:
		containersReady = met(corev1.ContainersReady, "")
	}
	containersReady.ObservedGeneration = pod.Generation
	ready = containersReady
	ready.Type = corev1.PodReady
	if gates := unmetGates(pod, pod.Status.Conditions); gates != "" && ready.Status == corev1.ConditionTrue {
		ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "ReadinessGatesNotReady", gates
	}
	return ready, containersReady
}

func unmetGates(pod *corev1.Pod, conditions []corev1.PodCondition) string {
	var messages []string
	for _, gate := range pod.Spec.ReadinessGates {
		switch c := conditionOf(conditions, gate.ConditionType); {
		case c == nil:
			messages = append(messages, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		case c.Status != corev1.ConditionTrue:
			messages = append(messages, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %s`,
				gate.ConditionType, c.Status))
		}
	}
	return strings.Join(messages, ", ")
}
