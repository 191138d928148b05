package devworkspace

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestWaitingReasons(t *testing.T) {
	for reason, fatal := range map[string]bool{
		"CrashLoopBackOff": true, "ImagePullBackOff": true, "CreateContainerError": true, "RunContainerError": true,
		"ErrImagePull": false, "ContainerCreating": false, "CreateContainerConfigError": false,
	} {
		statuses := []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}}
		for _, status := range []corev1.PodStatus{{ContainerStatuses: statuses}, {InitContainerStatuses: statuses}} {
			if got := diagnose(&corev1.Pod{Status: status}, nil); (len(got) > 0) != fatal {
				t.Errorf("%s: got %v, want fatal to be %t", reason, got, fatal)
			}
		}
	}
}

func TestEvents(t *testing.T) {
	unbound := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "pod"}}
	unready := unbound.DeepCopy()
	unready.Spec.NodeName = "node"
	unready.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: "False", LastTransitionTime: metav1.NewTime(epoch)}}
	for name, c := range map[string]struct {
		pod   *corev1.Pod
		event corev1.Event
		fatal bool
	}{
		"no count is one": {unbound, corev1.Event{Reason: "FailedScheduling"}, true},
		"scheduled since": {unready, corev1.Event{Reason: "FailedScheduling"}, false},
		"waiting for its claim": {unbound, corev1.Event{
			Reason: "FailedScheduling", Message: "pod has unbound immediate PersistentVolumeClaims",
		}, false},
		"an earlier pod's": {unbound, corev1.Event{
			Reason: "FailedScheduling", InvolvedObject: corev1.ObjectReference{UID: "other"},
		}, false},
		"two mounts":    {unready, corev1.Event{Reason: "FailedMount", Count: 2}, false},
		"three mounts":  {unready, corev1.Event{Reason: "FailedMount", Count: 3}, true},
		"a series wins": {unready, corev1.Event{Reason: "FailedMount", Count: 1, Series: &corev1.EventSeries{Count: 3}}, true},
		"a hook":        {unready, corev1.Event{Reason: "FailedPostStartHook", LastTimestamp: metav1.NewTime(epoch)}, true},
		"ready since": {unready, corev1.Event{
			Reason: "FailedPostStartHook", LastTimestamp: metav1.NewTime(epoch.Add(-time.Hour)),
		}, false},
		"another reason": {unready, corev1.Event{Reason: "Unhealthy", Count: 99}, false},
	} {
		if got := diagnose(c.pod, []corev1.Event{c.event}); (len(got) > 0) != c.fatal {
			t.Errorf("%s: got %v, want fatal to be %t", name, got, c.fatal)
		}
	}
}

func TestHealthyStatuses(t *testing.T) {
	for status, want := range map[int]bool{200: true, 204: true, 304: false, 401: true, 404: true, 500: false, 503: false} {
		if isHealthy(status) != want {
			t.Errorf("%d: want healthy to be %t", status, want)
		}
	}
}

func TestChildNamesAreValidAndDistinct(t *testing.T) {
	long, taken := strings.Repeat("a", 200), map[string]bool{}
	for _, name := range []string{"a", "1", "a.b", "a-b", long, long + "b", long[:60], long[:61]} {
		child := ChildName(name)
		if problems := validation.IsDNS1035Label(child); len(problems) > 0 || taken[child] {
			t.Errorf("%s gives %s: taken %t, %v", name, child, taken[child], problems)
		}
		taken[child] = true
	}
}
