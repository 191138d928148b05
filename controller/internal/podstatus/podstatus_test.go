package podstatus_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

func TestEndedBeforeDeletion(t *testing.T) {
	at := func(second int64) metav1.Time { return metav1.NewTime(time.Unix(1000+second, 0)) }
	deleted := func(due, grace, observed int64, conditions ...corev1.PodCondition) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Generation: 2, DeletionTimestamp: new(at(due)), DeletionGracePeriodSeconds: &grace},
			Status:     corev1.PodStatus{ObservedGeneration: observed, Conditions: conditions},
		}
	}
	evicted := corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, LastTransitionTime: at(10)}
	for name, c := range map[string]struct {
		pod      *corev1.Pod
		finished metav1.Time
		want     bool
	}{
		"not deleted":                      {&corev1.Pod{}, at(0), true},
		"before the grace began":           {deleted(40, 30, 2), at(9), true},
		"in the second that it began":      {deleted(40, 30, 2), at(10), false},
		"within the grace":                 {deleted(40, 30, 2), at(20), false},
		"never ran":                        {deleted(40, 30, 2), metav1.Time{}, false},
		"timestamp rewritten":              {deleted(22, 0, 2), at(20), false},
		"deleted when already terminal":    {deleted(22, 0, 1), at(22), true},
		"kubelet reports no generation":    {deleted(22, 0, 0), at(20), false},
		"deleted again with a grace of 1":  {deleted(60, 1, 2), at(20), false},
		"before an eviction":               {deleted(45, 30, 2, evicted), at(9), true},
		"between eviction and deletion":    {deleted(45, 30, 2, evicted), at(11), false},
		"evicted when already terminating": {deleted(32, 30, 2, evicted), at(5), false},
		"perhaps so, and rewritten":        {deleted(22, 0, 2, evicted), at(5), false},
	} {
		if got := podstatus.EndedBeforeDeletion(c.pod, &corev1.ContainerStateTerminated{FinishedAt: c.finished}); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTerminationPrefersThePresentState(t *testing.T) {
	ended := func(code int32) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code}}
	}
	if got := podstatus.Termination(corev1.ContainerStatus{State: ended(1), LastTerminationState: ended(2)}); got.ExitCode != 1 {
		t.Errorf("with both states, got code %d", got.ExitCode)
	}
	if got := podstatus.Termination(corev1.ContainerStatus{LastTerminationState: ended(2)}); got.ExitCode != 2 {
		t.Errorf("with the last state alone, got code %d", got.ExitCode)
	}
}
