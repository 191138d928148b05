package incident

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
)

// The reasons and codes by which a status gives its cause away.
const (
	reasonVanished   = "ContainerStatusUnknown"
	reasonOOMKilled  = "OOMKilled"
	reasonStartError = "StartError"
	reasonEvicted    = "Evicted"
	reasonDeadline   = "DeadlineExceeded"

	killedCode  = 137
	sigtermCode = 143
	maxExitCode = 255
)

// disruption is the reason for which the pod is to go, if it is.
func disruption(pod *corev1.Pod) string {
	if c := podfacts.Condition(pod, corev1.DisruptionTarget); c.Status == corev1.ConditionTrue {
		return c.Reason
	}
	return ""
}

func restartPolicy(pod *corev1.Pod) corev1.RestartPolicy {
	return cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
}

func isSidecar(c *corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// hasRestartRules reports whether a container has its own say in its restarts, other than by being a sidecar.
func hasRestartRules(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.RestartPolicy != nil }) ||
		slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.RestartPolicy != nil && !isSidecar(&c) || len(c.RestartPolicyRules) > 0
		})
}

func failsToPull(waiting *corev1.ContainerStateWaiting) bool {
	return waiting.Reason == "ErrImagePull" || waiting.Reason == "ImagePullBackOff"
}

func wasRejected(pod *corev1.Pod) bool {
	s := &pod.Status
	return s.Phase == corev1.PodFailed && s.Reason != "" &&
		(len(s.ContainerStatuses) == 0 || strings.HasPrefix(s.Message, "Pod was rejected"))
}

// lostItsNode tells the node controller's Ready condition from a kubelet's, which always explains itself.
func lostItsNode(pod *corev1.Pod) bool {
	ready := podfacts.Condition(pod, corev1.PodReady)
	return ready.Status == corev1.ConditionFalse && (ready.Reason == "" || ready.Reason == "NodeNotReady")
}

func byReboot(end *corev1.ContainerStateTerminated) bool {
	return end != nil && end.Reason == "Unknown" && end.ExitCode == maxExitCode
}

func vanished(end *corev1.ContainerStateTerminated) bool {
	return end != nil && end.Reason == reasonVanished
}

// untouched reports whether a container has not had its turn yet.
func untouched(s corev1.ContainerStatus) bool {
	return s.State.Waiting != nil && s.LastTerminationState.Terminated == nil &&
		(s.State.Waiting.Reason == "PodInitializing" || s.State.Waiting.Reason == "ContainerCreating")
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
