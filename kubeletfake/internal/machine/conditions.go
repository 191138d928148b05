package machine

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
)

const reasonCompleted = "PodCompleted"

func ownedByKubelet(c corev1.PodCondition) bool {
	switch c.Type {
	case corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady,
		corev1.PodScheduled, corev1.PodResizePending, corev1.PodResizeInProgress, corev1.AllContainersRestarting:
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

func isTrue(status *corev1.PodStatus, t corev1.PodConditionType) bool {
	c := conditionOf(status.Conditions, t)
	return c != nil && c.Status == corev1.ConditionTrue
}

func met(t corev1.PodConditionType, reason string) corev1.PodCondition {
	return corev1.PodCondition{Type: t, Status: corev1.ConditionTrue, Reason: reason}
}

func unmet(t corev1.PodConditionType, reason, message string) corev1.PodCondition {
	return corev1.PodCondition{Type: t, Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

// conditions returns the five that a kubelet always writes, in its order, and one more if the pod can restart in place.
func (a *agent) conditions(status *corev1.PodStatus, seen snapshot) []corev1.PodCondition {
	initialized := initializedCondition(a.pod, status)
	if initialized.Status != corev1.ConditionTrue && a.Release.Has(release.HistoryCarriedForward) &&
		isTrue(a.lastStatus(), corev1.PodInitialized) {
		initialized = met(corev1.PodInitialized, "")
	}
	ready, containersReady := readyConditions(a.pod, status)
	all := []corev1.PodCondition{a.sandboxCondition(seen), initialized, ready, containersReady, met(corev1.PodScheduled, "")}
	for i := range all {
		all[i].ObservedGeneration = a.pod.Generation
	}
	if a.mayRestartAll() {
		all = append(all, a.restartingAllCondition(status.Phase, seen))
	}
	return all
}

func (a *agent) sandboxCondition(seen snapshot) corev1.PodCondition {
	const t, reason = corev1.PodReadyToStartContainers, "PodSandboxNotReady"
	switch {
	case seen.sandboxUp:
		return met(t, "")
	case !a.Release.Has(release.SandboxReasons):
		return unmet(t, "", "")
	case seen.sandbox == 0:
		return unmet(t, reason, "no pod sandbox exists")
	default:
		return unmet(t, reason, "pod sandbox is not ready")
	}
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
