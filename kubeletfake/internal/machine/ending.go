package machine

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podresources"
	"github.com/podsim/podsim/internal/script"
)

// EvictionOutcome is how the race ends between an eviction and the removal of the pod's containers.
type EvictionOutcome int

// The outcomes that real kubelets show.
const (
	// EvictedAsScripted leaves it to how the processes take SIGTERM.
	EvictedAsScripted EvictionOutcome = iota
	EvictedKilled
	EvictedUnknown
	EvictedSucceeded
)

const (
	reasonEvicted = "Evicted"
	// criticalPriority is that of system-cluster-critical.
	criticalPriority = 2_000_000_000
)

// ending is the kubelet's own decision to end a pod, which it does not delete.
type ending struct {
	reason, message string
	grace           time.Duration
	outcome         EvictionOutcome
	// disrupts says that the node is to blame, and not the pod.
	disrupts bool
	// asScripted is true if the processes' own ways of taking SIGTERM already give the outcome.
	asScripted bool
}

// IsCritical reports whether a kubelet puts a pod before all others.
func IsCritical(pod *corev1.Pod) bool { return ptr.Deref(pod.Spec.Priority, 0) >= criticalPriority }

// Active reports whether the kubelet has not yet stopped the pod for good.
func (p *Pod) Active() bool { return p.agent != nil && p.agent.state < terminated }

// Evict has the kubelet evict the pod for going over a storage limit, as soon as it is able to.
func (t Target) Evict(outcome EvictionOutcome) {
	p := t.pod
	p.overLimit = &ending{reason: reasonEvicted, message: overLimitMessage(p.api), outcome: outcome}
	if a := p.agent; a != nil {
		a.after(0, a.podChanged)
	}
}

// ShutDown has the kubelet stop the pod, within a time, because its node is going.
func (p *Pod) ShutDown(now time.Time, within time.Duration) {
	p.endSoon(now, ending{
		reason: "Terminated", message: "Pod was terminated in response to imminent node shutdown.",
		grace: min(within, gracePeriod(p.api)), disrupts: true,
	})
}

// endSoon is for what the kubelet decides about the whole node, and so forgets when it stops.
func (p *Pod) endSoon(now time.Time, e ending) {
	p.setClock(now)
	if a := p.agent; a != nil {
		a.after(0, func() {
			a.end(&e)
			a.podChanged()
		})
	}
}

// end leaves a pod alone that is being stopped already, or that the kubelet has not yet seen.
func (a *agent) end(e *ending) {
	if e == nil || a.state != syncing || !a.begun {
		return
	}
	a.ending = e
	failsOnTerm := a.runtime.find(func(proc *process) bool {
		onTerm := proc.script.OnTerm()
		return proc.running() && (onTerm.Ignore || onTerm.Exit != 0)
	}) != nil
	e.asScripted = e.outcome == EvictedAsScripted || e.outcome == EvictedUnknown || e.outcome == EvictedKilled && failsOnTerm
	if e.reason == reasonEvicted {
		a.event("", corev1.EventTypeWarning, e.reason, e.message)
	}
	a.terminate()
}

// onTerm is what a process must do on SIGTERM for the eviction to have its outcome.
func (e *ending) onTerm(scripted script.OnTerm) script.OnTerm {
	switch {
	case e == nil || e.asScripted:
		return scripted
	case e.outcome == EvictedSucceeded:
		return script.OnTerm{}
	default:
		return script.OnTerm{Ignore: true}
	}
}

// collectEvicted removes the dead containers of an evicted pod while others still run, so that how
// they ended is never reported. For the last to end that is a race, which the outcome settles.
func (a *agent) collectEvicted() {
	if e := a.ending; e != nil && e.reason == reasonEvicted && e.asScripted && a.runtime.find((*process).running) != nil {
		a.forget(func(proc *process) bool { return proc.exited })
	}
}

// markDisrupted adds the condition that comes with the terminal phase, in the same write, after those of other writers.
func (a *agent) markDisrupted(status *corev1.PodStatus) {
	if a.ending == nil || !a.ending.disrupts {
		return
	}
	mark := corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonTerminationByKubelet,
		Message: a.ending.message, ObservedGeneration: a.pod.Generation, LastTransitionTime: stamp(a.now),
	}
	if old := conditionOf(status.Conditions, mark.Type); old != nil {
		if old.Status == mark.Status {
			mark.LastTransitionTime = old.LastTransitionTime
		}
		*old = mark
		return
	}
	status.Conditions = slices.Insert(status.Conditions, max(0, slices.IndexFunc(status.Conditions, ownedByKubelet)), mark)
}

func overLimitMessage(pod *corev1.Pod) string {
	for _, v := range pod.Spec.Volumes {
		if v.EmptyDir != nil && v.EmptyDir.SizeLimit != nil {
			return fmt.Sprintf("Usage of EmptyDir volume %q exceeds the limit %q. ", v.Name, v.EmptyDir.SizeLimit.String())
		}
	}
	limit := podresources.Limits(pod)[corev1.ResourceEphemeralStorage]
	return fmt.Sprintf("Pod ephemeral local storage usage exceeds the total limit of containers %s. ", limit.String())
}
