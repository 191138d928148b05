package machine

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/restart"
	"github.com/podsim/podsim/internal/script"
)

const reasonRestartingAll = "RestartingAllContainers"

// noRules is a container that leaves it all to its pod's policy.
var noRules = &corev1.Container{}

// rulesOf returns the container as far as this kubelet heeds its policy and rules. An older one goes by the pod's policy alone,
// even for a sidecar. So under Never a crashing sidecar is restarted, but never shown as waiting.
func (a *agent) rulesOf(spec *corev1.Container) *corev1.Container {
	if a.Release.Has(release.RestartRules) {
		return spec
	}
	return noRules
}

func (a *agent) policyOf(spec *corev1.Container) corev1.RestartPolicy {
	return restart.Policy(&a.pod.Spec, a.rulesOf(spec))
}

func (a *agent) restartsAfter(spec *corev1.Container, code int32) bool {
	return restart.After(&a.pod.Spec, a.rulesOf(spec), code)
}

// shouldStart reports whether a container is to be started, given its last start, which may be nil.
func (a *agent) shouldStart(spec *corev1.Container, c *container) bool {
	return a.pod.DeletionTimestamp == nil && (c == nil || c.exited && a.restartsAfter(spec, c.exitCode))
}

// restartsEndedContainer reports whether a status shows a container alive that has ended for good.
// A kubelet drops such a status, and the API server would refuse it.
func (a *agent) restartsEndedContainer(old, status *corev1.PodStatus) bool {
	if restartPolicy(a.pod) == corev1.RestartPolicyAlways || a.mayRestartAll() {
		return false
	}
	for spec, r := range containersOf(a.pod) {
		was, is := statusOf(old, spec.Name), statusOf(status, spec.Name)
		if r == sidecarContainer || was == nil || is == nil || was.State.Terminated == nil || is.State.Terminated != nil {
			continue
		}
		if code := was.State.Terminated.ExitCode; !a.restartsAfter(spec, code) && !a.restartsAfter(noRules, code) {
			return true
		}
	}
	return false
}

func (a *agent) mayRestartAll() bool {
	return a.Release.Has(release.RestartAllContainers) && restart.AllPossible(&a.pod.Spec)
}

// asksToRestartAll reports whether a container has exited in a way that restarts the whole pod.
func (a *agent) asksToRestartAll(c *container) bool {
	spec, _ := specOf(a.pod, c.name)
	return c.exited && restart.Action(spec, c.exitCode) == corev1.ContainerRestartRuleActionRestartAllContainers
}

// restartingAll is true from such an exit up to and including the first report that finds all containers gone.
func (a *agent) restartingAll(seen snapshot) bool {
	return a.mayRestartAll() && (isTrue(a.lastStatus(), corev1.AllContainersRestarting) ||
		seen.find(func(c *container) bool { return seen.latest(c.name).id == c.id && a.asksToRestartAll(c) }) != nil)
}

func (a *agent) restartingAllCondition(phase corev1.PodPhase, seen snapshot) corev1.PodCondition {
	c := unmet(corev1.AllContainersRestarting, "", "")
	switch {
	case phase == corev1.PodSucceeded:
		c.Reason = reasonCompleted
	case phase == corev1.PodFailed:
		c.Reason = "PodFailed"
	case a.restartingAll(seen) && seen.find(a.isNotEphemeral) != nil:
		c.Status, c.Reason, c.Message = corev1.ConditionTrue, "RestartAllContainersStarted", "container exited with restart policy rule"
	}
	return c
}

func (a *agent) isNotEphemeral(c *container) bool {
	_, r := specOf(a.pod, c.name)
	return r != ephemeralContainer
}

// removedForRestart replaces how a container really ended, so that the exit code which set it all off is soon lost.
func removedForRestart(s corev1.ContainerStatus) corev1.ContainerStatus {
	const message = "The container is removed because RestartAllContainers in place"
	s.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reasonRestartingAll, Message: message}}
	s.LastTerminationState = corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{Reason: reasonRestartingAll, Message: message, ExitCode: script.KilledCode},
	}
	s.RestartCount++
	return s
}

// removeAll stops and removes the containers one by one, with no grace period, and those that asked for it last.
// The sandbox stays, and with no dead container left there is no back-off.
func (a *agent) removeAll(seen snapshot, done func()) {
	var others, causes []container
	for _, spec := range slices.Concat(a.pod.Spec.Containers, a.pod.Spec.InitContainers) {
		for _, c := range seen.containers {
			if c.name == spec.Name && a.asksToRestartAll(&c) {
				causes = append(causes, c)
			} else if c.name == spec.Name {
				others = append(others, c)
			}
		}
	}
	inTurn(append(others, causes...), func(c container, next func()) {
		remove := func() {
			a.forget(func(proc *process) bool { return proc.id == c.id })
			next()
		}
		if proc := a.runtime.byID(c.id); proc != nil && !c.exited {
			a.stop(proc, "killing", 0, nil, remove)
		} else {
			remove()
		}
	}, done)
}
