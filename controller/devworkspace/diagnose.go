package devworkspace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

var unrecoverableWaits = []string{podstatus.CrashLoopBackOff, podstatus.ImagePullBackOff, "CreateContainerError", "RunContainerError"}

// unrecoverableEvents says how often each Event must occur to fail a start.
var unrecoverableEvents = map[string]int32{"FailedScheduling": 1, "FailedPostStartHook": 1, "FailedMount": 3}

// diagnose lists the signs that a pod will not become ready by waiting. It is pure.
func diagnose(pod *corev1.Pod, events []corev1.Event) []failure {
	var found []failure
	for _, c := range podstatus.Containers(pod) {
		if w := c.State.Waiting; w != nil && slices.Contains(unrecoverableWaits, w.Reason) {
			found = append(found, failure{w.Reason, fmt.Sprintf("Container %s is in %s: %s", c.Name, w.Reason, w.Message)})
		}
	}
	for i := range events {
		e := &events[i]
		if limit, bad := unrecoverableEvents[e.Reason]; bad && occurrences(e) >= limit && stillApplies(e, pod) {
			found = append(found, failure{e.Reason, fmt.Sprintf("The pod has the event %s: %s", e.Reason, e.Message)})
		}
	}
	return found
}

// occurrences reads the count of either Event API: the newer one leaves it at zero until a series begins.
func occurrences(e *corev1.Event) int32 {
	if e.Series != nil && e.Series.Count > 0 {
		return e.Series.Count
	}
	return max(e.Count, 1)
}

// stillApplies leaves out the Events of an earlier pod of that name, and those that the pod has got over.
func stillApplies(e *corev1.Event, pod *corev1.Pod) bool {
	if uid := e.InvolvedObject.UID; uid != "" && uid != pod.UID {
		return false
	}
	// The scheduler says this of any pod that is quicker than its claim's provisioner.
	if strings.Contains(e.Message, "unbound immediate PersistentVolumeClaims") {
		return false
	}
	if e.Reason == "FailedScheduling" {
		return pod.Spec.NodeName == ""
	}
	ready, last := podstatus.Condition(pod, corev1.PodReady), lastOccurrence(e)
	return ready.Status != corev1.ConditionTrue && (last.IsZero() || !last.Before(ready.LastTransitionTime.Time))
}

func lastOccurrence(e *corev1.Event) time.Time {
	switch {
	case e.Series != nil:
		return e.Series.LastObservedTime.Time
	case !e.LastTimestamp.IsZero():
		return e.LastTimestamp.Time
	default:
		return e.EventTime.Time
	}
}
