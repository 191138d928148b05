package timeline_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/scenario/timeline"
)

func TestWhyAPodIsNotScheduled(t *testing.T) {
	notScheduled := func(reason string) corev1.PodStatus {
		return corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
			Reason: reason}}}
	}
	gates := corev1.PodSpec{SchedulingGates: []corev1.PodSchedulingGate{{Name: "example.com/quota"}}}
	for want, pod := range map[string]*corev1.Pod{
		"Pending":                {},
		"Pending, gated":         {Spec: gates, Status: notScheduled(corev1.PodReasonSchedulingGated)},
		"Pending, unschedulable": {Status: notScheduled(corev1.PodReasonUnschedulable)},
	} {
		if got := timeline.PodState(pod); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
