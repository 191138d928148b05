package taskrun

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The catalog tests the controller whole. These tests cover what no scenario can bring about or see.

func observed(status corev1.PodStatus) observation {
	run := &TaskRun{ObjectMeta: metav1.ObjectMeta{Name: "a", Namespace: "ns"}, Spec: Spec{
		Steps: []Step{{Container: Container{Name: "z", Image: "img"}}, {Container: Container{Name: "a"}}},
	}}
	pod := newPod(run, DefaultConfig())
	pod.UID, pod.Status = "p", status
	return observation{now: time.Unix(1000, 0), run: run, pod: pod}
}

func exited(name string, code int32) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code}}}
}

// layers adds one thing after another to a pod's status; each must take over the message.
type layers []struct {
	want string
	add  func(*corev1.PodStatus)
}

func (l layers) check(t *testing.T, status corev1.PodStatus, reason string) {
	t.Helper()
	for _, layer := range l {
		layer.add(&status)
		got := derive(observed(status), DefaultConfig()).next.Verdict()
		if got.Reason != reason || !strings.Contains(got.Message, layer.want) {
			t.Errorf("got %s: %q, want %s: %q", got.Reason, got.Message, reason, layer.want)
		}
	}
}

func TestFailureMessagePrecedence(t *testing.T) {
	layers{
		{"gives no reason", func(*corev1.PodStatus) {}},
		{"node shut down", func(s *corev1.PodStatus) { s.Message = "node shut down" }},
		{`"step-z" exited with code 2 (Error, image "img"); for its logs run: kubectl logs -n ns a-pod -c step-z`,
			func(s *corev1.PodStatus) {
				s.ContainerStatuses = []corev1.ContainerStatus{exited("step-a", 1), exited("step-z", 2)}
			}},
		{`init container "prepare"`, func(s *corev1.PodStatus) {
			s.InitContainerStatuses = []corev1.ContainerStatus{exited(InitContainer, 3)}
		}},
		{"evicted", func(s *corev1.PodStatus) { s.Reason = "Evicted" }},
	}.check(t, corev1.PodStatus{Phase: corev1.PodFailed}, ReasonFailed)
}

func TestPendingMessagePrecedence(t *testing.T) {
	layers{
		{"the pod is pending", func(*corev1.PodStatus) {}},
		{"from the pod", func(s *corev1.PodStatus) { s.Message = "from the pod" }},
		{"from a condition", func(s *corev1.PodStatus) {
			s.Conditions = []corev1.PodCondition{
				{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, Message: "fine"},
				{Type: corev1.PodReady, Status: corev1.ConditionFalse, Message: "from a condition"},
			}
		}},
		{"from a container", func(s *corev1.PodStatus) {
			waiting := &corev1.ContainerStateWaiting{Message: "from a container"}
			s.ContainerStatuses = []corev1.ContainerStatus{{Name: "step-a", State: corev1.ContainerState{Waiting: waiting}}}
		}},
	}.check(t, corev1.PodStatus{Phase: corev1.PodPending}, ReasonPending)
}

func TestAStaleCacheTakesNoStepBack(t *testing.T) {
	fresh := derive(observed(corev1.PodStatus{
		Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{exited("step-z", 0)},
	}), DefaultConfig())
	stale := observed(corev1.PodStatus{Phase: corev1.PodPending})
	stale.run = fresh.next
	if run := derive(stale, DefaultConfig()).next; run.Verdict().Reason != ReasonRunning || run.Status.Steps[0].Terminated == nil {
		t.Errorf("got %+v", run.Status)
	}
}
