package incident_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/cmd/podsim/internal/incident"
)

// sampleFile is made up, in the shape of a production pod.
const sampleFile = "testdata/oom-loop.yaml"

func sample() *corev1.Pod { return must(incident.Read(sampleFile, nil))[0] }

func inUTF16(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	asYAML := string(must(os.ReadFile(sampleFile)))
	asJSON := string(must(yaml.YAMLToJSON([]byte(asYAML))))
	service := `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}}`
	for form, text := range map[string]string{
		"yaml":  asYAML,
		"json":  asJSON + "\n",
		"list":  "{\n\t\"apiVersion\": \"v1\",\n\t\"items\": [\n\t\t" + service + ",\n\t\t" + asJSON + "\n\t],\n\t\"kind\": \"List\"\n}\n",
		"watch": strings.Replace(asYAML, "restartCount: 12", "restartCount: 11", 1) + "---\n" + asYAML,
	} {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for encoding, data := range map[string][]byte{
			"plain": []byte(text), "BOM and CRLF": []byte("\uFEFF" + crlf),
			"UTF-16LE": inUTF16(crlf, binary.LittleEndian), "UTF-16BE": inUTF16(crlf, binary.BigEndian),
		} {
			file := filepath.Join(t.TempDir(), "pod.txt")
			must(0, os.WriteFile(file, data, 0o600))
			for _, name := range []string{file, "-"} {
				pods, err := incident.Read(name, bytes.NewReader(data))
				if diff := cmp.Diff([]*corev1.Pod{sample()}, pods); err != nil || diff != "" {
					t.Errorf("%s in %s from %s: %v\n%s", form, encoding, name, err, diff)
				}
			}
		}
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	const head = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
	var tooMany strings.Builder
	for i := range incident.MaxPods + 1 {
		fmt.Fprintf(&tooMany, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d}}\n", i)
	}
	for want, text := range map[string]string{
		"standard input: it holds no pod":    "apiVersion: v1\nkind: List\nitems: []\n",
		"it holds no pod; give the output":   "",
		"standard input:4: not valid YAML":   head + "spec: a: b\n",
		"standard input:1: ":                 "NAME  READY  STATUS\nweb   0/1    Error\n",
		"restartCount of type int32":         head + "status: {containerStatuses: [{restartCount: many}]}\n",
		"it has no status":                   head + "spec: {containers: [{name: a, image: a}]}\n",
		"spec.containers: Required value":    head + "status: {phase: Pending}\n",
		"501 pods are over the limit of 500": tooMany.String(),
		"over the limit of 16 MiB":           strings.Repeat("# padding\n", 2<<20),
	} {
		pods, err := incident.Read("-", strings.NewReader(text))
		if err == nil {
			_, err = incident.Import(t.Context(), pods, "")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestNoSecretIsCarriedOver(t *testing.T) {
	imported, versions := replay(t, sample())
	if bytes.Contains(imported.YAML, []byte("hunter2")) || len(imported.Misses) > 0 || gist(versions[len(versions)-1]) != gist(sample()) {
		t.Errorf("it misses %q, and is:\n%s", imported.Misses, imported.YAML)
	}
}

func ended(reason string, code int32) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code}}
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// TestIncidentsThatWereNotRecorded edits the sample. An empty miss means that there must be none.
func TestIncidentsThatWereNotRecorded(t *testing.T) {
	type statuses = []corev1.ContainerStatus
	neverRan := func(pod *corev1.Pod, app *corev1.ContainerStatus, state corev1.ContainerState) {
		pod.Status.Phase, app.State, app.LastTerminationState, app.RestartCount = corev1.PodPending, state, corev1.ContainerState{}, 0
	}
	for name, c := range map[string]struct {
		edit func(pod *corev1.Pod, s statuses)
		miss string
	}{
		"two crash loops": {edit: func(_ *corev1.Pod, s statuses) {
			s[1].State, s[1].LastTerminationState, s[1].RestartCount, s[1].Ready = s[0].State, ended("Error", 2), 5, false
		}},
		"up again after many crashes": {edit: func(_ *corev1.Pod, s statuses) {
			s[0].State, s[0].Started, s[0].RestartCount = s[1].State, s[1].Started, 40
		}},
		"three reboots": {edit: func(pod *corev1.Pod, s statuses) {
			s[0].State, s[0].Started, pod.Status.InitContainerStatuses[0].RestartCount = s[1].State, s[1].Started, 3
			for i := range s {
				s[i].LastTerminationState, s[i].RestartCount = ended("Unknown", 255), 3
			}
		}},
		"terminating on a lost node": {edit: func(pod *corev1.Pod, s statuses) {
			s[0] = *s[1].DeepCopy()
			s[0].Name, pod.Status.Conditions[1].Reason, pod.DeletionTimestamp = "checkout", "", &metav1.Time{}
		}},
		"a missing key": {edit: func(pod *corev1.Pod, s statuses) {
			neverRan(pod, &s[0], waiting("CreateContainerConfigError", "couldn't find key key in Secret shop/checkout"))
		}},
		"a reason that the fake lacks": {
			edit: func(pod *corev1.Pod, s statuses) { neverRan(pod, &s[0], waiting("PreCreateHookError", "no room")) },
			miss: "the state of checkout was waiting (PreCreateHookError)",
		},
		"never created":     {edit: func(pod *corev1.Pod, s statuses) { neverRan(pod, &s[0], waiting("CreateContainerError", "no room")) }},
		"not created again": {edit: func(_ *corev1.Pod, s statuses) { s[0].State = waiting("CreateContainerError", "no room") }},
		"weeks of crashes": {
			edit: func(_ *corev1.Pod, s statuses) { s[0].RestartCount = 4000 },
			miss: "the restart count of checkout was 4000, and the scenario gives 200",
		},
		"a code from Windows": {
			edit: func(_ *corev1.Pod, s statuses) { s[0].LastTerminationState = ended("Error", -1073741510) },
			miss: "the last state of checkout was terminated (Error, -1073741510)",
		},
		"node pressure, with text that looks like YAML": {
			edit: func(pod *corev1.Pod, s statuses) {
				pod.Status.Phase, pod.Status.Reason = corev1.PodFailed, "Evicted"
				pod.Status.Message = "The node was low on resource: memory.\u2028\nsteps: [*x"
				pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
					Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
					Reason: corev1.PodReasonTerminationByKubelet, Message: pod.Status.Message,
				})
				s[0].State, s[0].LastTerminationState, s[0].RestartCount = ended("Error", 137), corev1.ContainerState{}, 1
				s[0].State.Terminated.Message = "a: 'b\"\n# c\x00\u0085 ${x}"
				s[1].State, s[1].LastTerminationState = ended("ContainerStatusUnknown", 137), ended("ContainerStatusUnknown", 137)
				s[1].RestartCount = 1
			},
			miss: `the message was "The node was low on resource: memory.`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := sample()
			c.edit(pod, pod.Status.ContainerStatuses)
			imported, versions := replay(t, pod)
			said := len(imported.Misses) == 1 && strings.Contains(imported.Misses[0], c.miss) &&
				bytes.Contains(imported.YAML, []byte("# - "+c.miss))
			whole := len(imported.Misses) == 0 && gist(versions[len(versions)-1]) == gist(pod)
			if c.miss == "" && !whole || c.miss != "" && !said {
				t.Errorf("it misses %q, want %q:\n%s", imported.Misses, c.miss, imported.YAML)
			}
		})
	}
}

func TestAPodThatCannotBeUsedIsLeftOutOfAList(t *testing.T) {
	bare := sample()
	bare.Name, bare.Status = "manifest", corev1.PodStatus{}
	imported, _ := replay(t, bare, lastRecorded("exit1-never"))
	if imported.Exact != 1 || len(imported.Misses) != 1 || !strings.Contains(imported.Misses[0], `"shop/manifest" cannot be used`) {
		t.Errorf("%d are exact, and it misses %q", imported.Exact, imported.Misses)
	}
}
