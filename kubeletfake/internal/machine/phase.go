package machine

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
)

// tally counts a pod's containers by what they mean for its phase.
type tally struct {
	// initFailed counts only an init container that will not run again, and restarts only a main container that will.
	pending, initFailed, restarts bool
	running, stopped, succeeded   int
}

// lastEnd is how a container that is not running last ended, if it ever did.
func lastEnd(s *corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if s.State.Waiting != nil {
		return s.LastTerminationState.Terminated
	}
	return s.State.Terminated
}

func (t *tally) add(s *corev1.ContainerStatus, r containerKind, restartsAfter func(code int32) bool) {
	end := lastEnd(s)
	restarts := end != nil && (end.Reason == reasonRestartingAll || restartsAfter(end.ExitCode))
	switch {
	case end == nil && (r == plainInitContainer || s.State.Running == nil):
		t.pending = true
	case end == nil:
		t.running++
	case r == plainInitContainer:
		t.initFailed = t.initFailed || end.ExitCode != 0 && !restarts
	case r == mainContainer:
		t.stopped++
		t.restarts = t.restarts || restarts
		if s.State.Terminated != nil && end.ExitCode == 0 {
			t.succeeded++
		}
	}
}

// phaseOf gives the phase that the containers add up to. Once the pod has been stopped for good,
// the exit codes decide whatever the restart policy.
func (a *agent) phaseOf(status *corev1.PodStatus, mainStarted, stopped bool) corev1.PodPhase {
	var t tally
	for spec, r := range containersOf(a.pod) {
		s := statusOf(status, spec.Name)
		t.add(s, r, func(code int32) bool { return a.restartsAfter(spec, code) })
		// The phase is settled before probes are looked at, so a sidecar never counts as started here.
		t.pending = t.pending || r == sidecarContainer && s.State.Running != nil && !mainStarted
	}
	switch {
	case t.initFailed:
		return corev1.PodFailed
	case t.pending || t.running+t.stopped == 0:
		return corev1.PodPending
	case t.running > 0 || !stopped && t.restarts:
		return corev1.PodRunning
	case t.stopped == t.succeeded:
		return corev1.PodSucceeded
	case stopped || a.Release.Has(release.RestartRules) || restartPolicy(a.pod) == corev1.RestartPolicyNever:
		return corev1.PodFailed
	default:
		return corev1.PodRunning
	}
}

// setPhase sets the phase, with its reason and message.
func (a *agent) setPhase(status *corev1.PodStatus, seen snapshot, stopped bool) {
	old, stored := a.lastStatus(), &a.pod.Status
	status.Phase = a.phaseOf(status, mainStarted(a.pod, seen), stopped)
	if isTerminal(old.Phase) && !isTerminal(status.Phase) {
		status.Phase = old.Phase
	}
	// A reason goes with its phase. So a pod that is evicted and exits 0 ends up with none.
	if status.Phase == old.Phase {
		status.Reason, status.Message = old.Reason, old.Message
	}
	if at, ok := a.deadline(); ok && !a.now.Before(at) {
		status.Phase, status.Reason = corev1.PodFailed, "DeadlineExceeded"
		status.Message = "Pod was active on the node longer than the specified deadline"
		a.event("", corev1.EventTypeNormal, status.Reason, status.Message)
	}
	if isTerminal(stored.Phase) {
		status.Phase, status.Reason, status.Message = stored.Phase, stored.Reason, stored.Message
	}
}
