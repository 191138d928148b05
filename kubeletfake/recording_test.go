package kubeletfake_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/sim/trace"
)

// write is one version of a pod, as a line of a recording has it.
type write struct {
	T        float64 `json:"t"`
	Type     string  `json:"type"`
	Metadata struct {
		Generation                 int64        `json:"generation"`
		DeletionTimestamp          *metav1.Time `json:"deletionTimestamp,omitempty"`
		DeletionGracePeriodSeconds *int64       `json:"deletionGracePeriodSeconds,omitempty"`
		Finalizers                 []string     `json:"finalizers,omitempty"`
	} `json:"metadata"`
	NodeName string           `json:"nodeName"`
	Status   corev1.PodStatus `json:"status"`

	// text is all of the above but the time, with identifiers masked.
	text string
}

// event is one version of an Event about the pod.
type event struct {
	T         float64 `json:"t"`
	Type      string  `json:"type"`
	Reason    string  `json:"reason"`
	Message   string  `json:"message"`
	Count     int32   `json:"count"`
	FieldPath string  `json:"fieldPath"`
}

func readLines[T any](t *testing.T, path string) []T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var items []T
	for line := range strings.Lines(string(data)) {
		var item T
		if err := json.Unmarshal([]byte(line), &item); err != nil {
			t.Fatalf("%s:%d: %v", path, len(items)+1, err)
		}
		items = append(items, item)
	}
	return items
}

func readRecording(t *testing.T, path string) []write {
	t.Helper()
	return withText(t, readLines[write](t, path), "default")
}

// recordingOf is what a recorder would have made of a run: the writes and Events of the pod of some name, else of the first.
func recordingOf(t *testing.T, tr *trace.Trace, name string) (writes []write, events []event, created time.Duration) {
	t.Helper()
	var subject *corev1.Pod
	for _, e := range tr.Entries {
		if e.Object == nil {
			continue
		}
		pod := e.Object.Pod()
		if pod != nil && subject == nil && (pod.Name == name || !hasPod(tr, name)) {
			subject, created = pod, e.At
		}
		at := (e.At - created).Seconds()
		if pod != nil && subject != nil && pod.UID == subject.UID {
			w := write{T: at, Type: string(e.Type), NodeName: pod.Spec.NodeName, Status: pod.Status}
			w.Metadata.Generation, w.Metadata.Finalizers = pod.Generation, pod.Finalizers
			w.Metadata.DeletionTimestamp, w.Metadata.DeletionGracePeriodSeconds = pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds
			writes = append(writes, w)
		} else if subject != nil && e.Actor == trace.ActorKubelet && e.Object.GroupKind().Kind == "Event" {
			if v := trace.As[corev1.Event](e.Object); v.InvolvedObject.UID == subject.UID {
				events = append(events, event{at, v.Type, v.Reason, mask(v.Message, v.Namespace), v.Count, v.InvolvedObject.FieldPath})
			}
		}
	}
	if subject == nil {
		t.Fatal("the scenario made no pod")
	}
	return withText(t, writes, subject.Namespace), events, created
}

func hasPod(tr *trace.Trace, name string) bool {
	return slices.ContainsFunc(tr.Entries, func(e trace.Entry) bool {
		return e.Object != nil && e.Object.Pod() != nil && e.Object.Pod().Name == name
	})
}

// masks hide what differs between two real runs, or between two real nodes.
var masks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\dZ`), "TIME"},
	{regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "UID"},
	{regexp.MustCompile(`sandbox "[0-9a-f]{64}"`), "sandbox ID"},
	{regexp.MustCompile(`sha256:[0-9a-f]{64}`), "DIGEST"},
	{regexp.MustCompile(`kube-api-access-\w{5}`), "TOKEN"},
	// Whether the token is mounted yet when a claim first fails is a race.
	{regexp.MustCompile(`(unmounted volumes=\[[^]]*) TOKEN`), "$1"},
	{regexp.MustCompile(`([a-z])\d{10}\b`), "${1}NONCE"},
	// These are the words of what kind uses to bring a scripted message about.
	{regexp.MustCompile(`plugin type="podsim" failed \(add\): |mount command failed, status: Failure, reason: `), ""},
	{regexp.MustCompile(`failed to create [\w ]+: cannot load seccomp .*podsim-missing: (.*): no such file or directory`), "$1"},
	{regexp.MustCompile(`(Threshold quantity:|, available:|was using) \w+`), "$1 N"},
	// On kind a stub stands in for each program, another port is the closed one, and a pulled image has a user.
	{regexp.MustCompile(`/no/such/binary|/podsim-missing: no such file`), "PROGRAM"},
	{regexp.MustCompile(`127\.0\.0\.1:(1|5999)\b`), "CLOSED"},
	{regexp.MustCompile(`"uid": 65532`), `"uid": 0`},
	{regexp.MustCompile(`capacity: \d+`), "capacity: N"},
	{regexp.MustCompile(`in \S+ \(\S+ including waiting\)\. Image size: \d+`), "in D. Image size: N"},
}

func mask(text, namespace string) string {
	text = strings.NewReplacer("_"+namespace+"(", "_NS(", " "+namespace+"/", " NS/").Replace(text)
	for _, m := range masks {
		text = m.pattern.ReplaceAllString(text, m.with)
	}
	return text
}

// Container IDs and addresses are numbered rather than hidden: which ones are the same matters.
var (
	containerID = regexp.MustCompile(`containerd://[0-9a-f]{64}`)
	address     = regexp.MustCompile(`"(10|172)(\.\d+){3}"`)
)

func numbering(prefix string) func(string) string {
	numbers := map[string]int{}
	return func(id string) string {
		if numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
		return fmt.Sprint(prefix, numbers[id])
	}
}

func withText(t *testing.T, writes []write, namespace string) []write {
	t.Helper()
	numberID, numberAddress := numbering("#"), numbering("ADDRESS")
	for i := range writes {
		timeless := writes[i]
		timeless.T = 0
		text, err := json.MarshalIndent(timeless, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		numbered := address.ReplaceAllStringFunc(containerID.ReplaceAllStringFunc(string(text), numberID), numberAddress)
		writes[i].text = mask(numbered, namespace)
	}
	return writes
}
