package scriptserver

import (
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
)

type scriptedPorts struct{ Answerer }

func (scriptedPorts) Ports(_ *corev1.Pod, _ *corev1.Container, answers []script.Answer) map[int32]time.Duration {
	return script.Ports(answers)
}

func TestOnlyALowPortChangesThePodAndUpdatesKeepThat(t *testing.T) {
	for port, want := range map[int32]*corev1.PodSecurityContext{80: {Sysctls: []corev1.Sysctl{lowPorts}}, 1024: nil} {
		answers := []script.Answer{{HTTP: &script.HTTPMatch{Port: port}}}
		n, _ := testNamespace(t, kubeletfake.PodScript{Containers: byKey{"a": {Answers: answers}, "b": {Answers: answers}}})
		n.SetAnswerer(scriptedPorts{})
		written := podOf("a", "a", "b", "b")
		stored := admitted(t, n, written)
		if err := n.admitUpdate(t.Context(), written, stored); err != nil {
			t.Fatal(err)
		}
		for _, pod := range []*corev1.Pod{stored, written} {
			if !reflect.DeepEqual(pod.Spec.SecurityContext, want) {
				t.Errorf("port %d: got %v", port, pod.Spec.SecurityContext)
			}
		}
	}
}
