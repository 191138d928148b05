package kubeletfake_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/podsim/podsim/kubeletfake"
)

const ns = "default"

func newPod(name string, policy corev1.RestartPolicy) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: name, UID: types.UID("uid-of-" + name)},
		Spec: corev1.PodSpec{
			NodeName: "node-1", RestartPolicy: policy, Containers: []corev1.Container{{Name: "app", Image: "app:1"}},
		},
	}
}

func scriptOfApp(s kubeletfake.ContainerScript) []kubeletfake.PodScript {
	return []kubeletfake.PodScript{{Containers: map[string]kubeletfake.ContainerScript{"app": s}}}
}

// standAlone is a kubelet that was started on a fake clientset, in a synctest bubble.
type standAlone struct {
	*testing.T
	client  *fake.Clientset
	kubelet *kubeletfake.Kubelet
}

func start(t *testing.T, client *fake.Clientset, o kubeletfake.Options) standAlone {
	t.Helper()
	s := standAlone{t, client, kubeletfake.New(client, o)}
	s.must(s.kubelet.Start(t.Context()))
	return s
}

func (s standAlone) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s standAlone) create(pod *corev1.Pod) *corev1.Pod {
	s.Helper()
	pod, err := s.client.CoreV1().Pods(ns).Create(s.Context(), pod, metav1.CreateOptions{})
	s.must(err)
	return pod
}

func (s standAlone) get(name string) *corev1.Pod {
	s.Helper()
	pod, err := s.client.CoreV1().Pods(ns).Get(s.Context(), name, metav1.GetOptions{})
	s.must(err)
	return pod
}

func (s standAlone) patch(name, patch string) {
	s.Helper()
	_, err := s.client.CoreV1().Pods(ns).Patch(s.Context(), name, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{})
	s.must(err)
}

// expectAfter lets time pass, and then compares the pod's summary.
func (s standAlone) expectAfter(d time.Duration, name, want string) {
	s.Helper()
	time.Sleep(d)
	if got := summaryOf(s.T, s.client, name); got != want {
		s.Fatalf("pod %s is %q, want %q", name, got, want)
	}
}

func summaryOf(t *testing.T, client kubernetes.Interface, name string) string {
	t.Helper()
	pod, err := client.CoreV1().Pods(ns).Get(t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return "gone"
	} else if err != nil {
		t.Fatal(err)
	}
	return summary(pod)
}

// summary is the phase and reason, then each container's state and restarts.
func summary(pod *corev1.Pod) string {
	words := []string{string(pod.Status.Phase), pod.Status.Reason}
	for _, s := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
		switch state := s.State; {
		case state.Waiting != nil:
			words = append(words, state.Waiting.Reason)
		case state.Terminated != nil:
			words = append(words, fmt.Sprintf("%s/%d", state.Terminated.Reason, state.Terminated.ExitCode))
		case s.Ready:
			words = append(words, "ready")
		default:
			words = append(words, "unready")
		}
		if s.RestartCount > 0 {
			words = append(words, fmt.Sprintf("restarts=%d", s.RestartCount))
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
