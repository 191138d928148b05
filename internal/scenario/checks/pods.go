package checks

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/restart"
	"github.com/podsim/podsim/sim/trace"
)

// podCounts counts a subject's pods by how they are doing. Each is in one count, except that ready ones are running too.
type podCounts struct {
	pending, running, ready, crashLooping int
	// maimed pods run on, though a container has died and will not be restarted.
	maimed            int
	succeeded, failed int
}

func countPods(owned []*trace.Object) (n podCounts) {
	for _, o := range owned {
		switch pod := o.Pod(); {
		case pod == nil:
		case pod.Status.Phase == corev1.PodSucceeded:
			n.succeeded++
		case pod.Status.Phase == corev1.PodFailed:
			n.failed++
		case isMaimed(pod):
			n.maimed++
		case pod.Status.Phase != corev1.PodRunning:
			n.pending++
		case slices.ContainsFunc(pod.Status.ContainerStatuses, keepsDying):
			n.crashLooping++
		default:
			if n.running++; podfacts.Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue {
				n.ready++
			}
		}
	}
	return n
}

func isMaimed(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
			ended := s.State.Terminated
			return s.Name == c.Name && hasDied(s) && restart.Policy(&pod.Spec, &c) == corev1.RestartPolicyNever &&
				(ended == nil || restart.Action(&c, ended.ExitCode) == "")
		})
	})
}

// live counts the pods that have not ended.
func (n podCounts) live() int { return n.pending + n.running + n.crashLooping + n.maimed }

func (n podCounts) all() int { return n.live() + n.succeeded + n.failed }

const oomKilled = "OOMKilled"

func hasDied(c corev1.ContainerStatus) bool {
	end := c.State.Terminated
	return end != nil && (end.ExitCode != 0 || end.Reason == oomKilled)
}

func keepsDying(c corev1.ContainerStatus) bool { return c.State.Running == nil && c.RestartCount > 0 }

// String reads like "2 pods running and 1 pod failed".
func (n podCounts) String() string {
	var parts []string
	counts := []int{n.running, n.pending, n.crashLooping, n.maimed, n.succeeded, n.failed}
	for i, word := range []string{"running", "pending", "in a crash loop", "with a dead container", "succeeded", "failed"} {
		if counts[i] > 0 {
			parts = append(parts, fmt.Sprint(counts[i], " pods ", word))
		}
		if counts[i] == 1 {
			parts[len(parts)-1] = "1 pod " + word
		}
	}
	if len(parts) == 0 {
		return "no pod"
	}
	return strings.Join(parts, " and ")
}
