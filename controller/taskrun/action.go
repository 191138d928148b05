package taskrun

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// action is what to do to the pod once the status is written.
type action int

const (
	nothing action = iota
	startSteps
	stopContainers
	deletePod
)

func (d *derivation) action() action {
	pod, reason := d.pod, d.next.Verdict().Reason
	switch {
	case pod == nil || pod.DeletionTimestamp != nil:
		return nothing
	case reason == ReasonTimeout || reason == ReasonCancelled:
		return deletePod
	case d.next.Done():
		if !podstatus.Ended(pod) && len(unstopped(pod, d.cfg.NopImage)) > 0 {
			return stopContainers
		}
	case pod.Status.Phase == corev1.PodRunning && pod.Annotations[ReadyAnnotation] == "" && sidecarsSettled(pod):
		return startSteps
	}
	return nothing
}

// needsPod reports whether the run has never had a pod, and should.
func (d *derivation) needsPod() bool { return !d.next.Done() && d.next.Status.PodUID == "" }

// routine reports whether the pass may rest on a cache. Progress and success stay true however late
// the cache is; that something is absent or has failed may not, nor why a pod waits.
func (d *derivation) routine() bool {
	switch {
	case d.run.Done():
		return d.action() == nothing
	case d.next.Done():
		return d.next.Verdict().Status == metav1.ConditionTrue
	default:
		return d.action() == nothing && !d.needsPod() && !d.waitsForAnotherReason()
	}
}

// waitsForAnotherReason reports whether a pending run's reason changes. The stored one may come
// from a live read that the cache has yet to catch up with.
func (d *derivation) waitsForAnotherReason() bool {
	was, is := d.run.Verdict().Reason, d.next.Verdict().Reason
	return was != "" && is != was && is != ReasonRunning
}
