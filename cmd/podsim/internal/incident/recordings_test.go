package incident_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/cmd/podsim/internal/incident"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

const kubeletData = "../../../../kubeletfake/testdata"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded returns each version of a recorded pod, as kubectl would have printed it then.
func recorded(name string) (versions []*corev1.Pod) {
	dir := filepath.Join(kubeletData, "cases", name)
	var created corev1.Pod
	must(0, yaml.Unmarshal(must(os.ReadFile(filepath.Join(dir, "pod.yaml"))), &created))
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, "trace.jsonl"))))) {
		var w struct {
			Metadata metav1.ObjectMeta
			NodeName string
			Status   corev1.PodStatus
		}
		must(0, json.Unmarshal([]byte(line), &w))
		pod := created.DeepCopy()
		pod.Spec.NodeName, pod.Status, pod.Finalizers = w.NodeName, w.Status, w.Metadata.Finalizers
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = w.Metadata.DeletionTimestamp, w.Metadata.DeletionGracePeriodSeconds
		if w.NodeName != "" {
			pod.Spec.SchedulingGates = nil
		}
		versions = append(versions, pod)
	}
	return versions
}

func lastRecorded(name string) *corev1.Pod {
	versions := recorded(name)
	return versions[len(versions)-1]
}

func caseNames() (names []string) {
	for _, entry := range must(os.ReadDir(filepath.Join(kubeletData, "cases"))) {
		names = append(names, entry.Name())
	}
	return names
}

// gist is what an import must reproduce: the phase, the reason, and each container's state and restarts.
func gist(pod *corev1.Pod) string {
	text := fmt.Sprint(pod.Status.Phase, " ", pod.Status.Reason)
	for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		state := "running"
		if end := s.State.Terminated; end != nil {
			state = fmt.Sprint(end.Reason, "/", end.ExitCode)
		} else if s.State.Waiting != nil {
			state = s.State.Waiting.Reason
		}
		text += fmt.Sprintf(", %s %s restarts=%d", s.Name, state, s.RestartCount)
	}
	return text
}

func podsIn(tr *trace.Trace) (versions []*corev1.Pod) {
	for _, e := range tr.Entries {
		if e.Object != nil && e.Object.Pod() != nil {
			versions = append(versions, e.Object.Pod())
		}
	}
	return versions
}

// replay imports pods, runs the scenario from its text, and returns every version of its pods.
func replay(t *testing.T, pods ...*corev1.Pod) (*incident.Imported, []*corev1.Pod) {
	t.Helper()
	imported, err := incident.Import(t.Context(), pods, "")
	if err != nil {
		t.Fatal(err)
	}
	loaded := must(scenarios.Loader{FS: fstest.MapFS{"s.yaml": {Data: imported.YAML}}}.Load("s.yaml"))
	result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
	if result.Verdict != scenarios.Passed {
		t.Fatalf("%s:\n%s", result.Failure.Summary, imported.YAML)
	}
	return imported, podsIn(result.Trace)
}

// reproduces judges by the scenario's last version of the pod, not by what the import says of itself.
func reproduces(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	imported, versions := replay(t, pod)
	if got := gist(versions[len(versions)-1]); got != gist(pod) {
		t.Errorf("the pod was\n  %s\nand ends as\n  %s\nin\n%s", gist(pod), got, imported.YAML)
	}
	for _, miss := range imported.Misses {
		t.Log(miss)
	}
}

func TestReproducesTheEndOfEveryRecording(t *testing.T) {
	for _, name := range caseNames() {
		t.Run(name, func(t *testing.T) { reproduces(t, lastRecorded(name)) })
	}
}

// TestReproducesTheEndOfEveryCombination takes its statuses from the fake kubelet.
func TestReproducesTheEndOfEveryCombination(t *testing.T) {
	for _, s := range must(scenarios.Load(filepath.Join(kubeletData, "combinations"))) {
		t.Run(s.Name, func(t *testing.T) {
			versions := podsIn(scenarios.Run(t.Context(), s, scenarios.RunOptions{}).Trace)
			reproduces(t, versions[len(versions)-1])
		})
	}
}

func TestAListBecomesOneScenario(t *testing.T) {
	var pods []*corev1.Pod
	for _, name := range []string{
		"exit1-always", "node-reboot-always", "happy-always", "node-deleted", "image-unauthorized", "unschedulable-cpu",
		"oom-pid1-never", "delete-during-init", "evict-emptydir-sizelimit", "node-lost-taint-eviction", "container-removed-never",
	} {
		pods = append(pods, lastRecorded(name))
	}
	namesake := lastRecorded("exit0-never")
	namesake.Namespace, namesake.Name = "other", "happy-always"
	imported, versions := replay(t, append(pods, namesake)...)
	namesake.Name += "-2"
	for _, pod := range append(pods, namesake) {
		if !slices.ContainsFunc(versions, func(v *corev1.Pod) bool { return v.Name == pod.Name && gist(v) == gist(pod) }) {
			t.Errorf("%s never was %s", pod.Name, gist(pod))
		}
	}
	if imported.Exact != len(pods)+1 {
		t.Errorf("it misses %q", imported.Misses)
	}
}
