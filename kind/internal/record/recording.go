package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/sim/trace"
)

// A recording is what happened to one pod. Times are in seconds since it was created.
type recording struct {
	// pod is its last version.
	pod    *corev1.Pod
	writes []write
	events []event
	// node is empty unless the conditions or the taints of the pod's node changed.
	node []nodeWrite
	end  float64
}

type write struct {
	T        float64           `json:"t"`
	Type     trace.Type        `json:"type"`
	Metadata metav1.ObjectMeta `json:"metadata"`
	NodeName string            `json:"nodeName"`
	Status   corev1.PodStatus  `json:"status"`
}

type event struct {
	T         float64 `json:"t"`
	Type      string  `json:"type"`
	Reason    string  `json:"reason"`
	Message   string  `json:"message"`
	Count     int32   `json:"count"`
	FieldPath string  `json:"fieldPath"`
}

type nodeWrite struct {
	T          float64                `json:"t"`
	Type       trace.Type             `json:"type"`
	Conditions []corev1.NodeCondition `json:"conditions"`
	Taints     []corev1.Taint         `json:"taints"`
}

// recordingOf follows the first pod of that name.
func recordingOf(run *trace.Trace, name string, end time.Duration) (r recording, _ error) {
	first := slices.IndexFunc(run.Entries, func(e trace.Entry) bool {
		return e.Object != nil && e.Object.Pod() != nil && e.Object.Pod().Name == name
	})
	if first < 0 {
		return r, fmt.Errorf("the scenario made no pod named %s", name)
	}
	subject, created := run.Entries[first].Object.Pod(), run.Entries[first].At
	for _, entry := range run.Entries[first:] {
		if entry.Object == nil {
			continue
		}
		pod, at := entry.Object.Pod(), seconds(entry.At-created)
		if pod != nil && pod.UID == subject.UID {
			r.writes = append(r.writes, write{at, entry.Type, metav1.ObjectMeta{
				Generation: pod.Generation, CreationTimestamp: pod.CreationTimestamp, Finalizers: pod.Finalizers,
				DeletionTimestamp: pod.DeletionTimestamp, DeletionGracePeriodSeconds: pod.DeletionGracePeriodSeconds,
			}, pod.Spec.NodeName, plainStatus(pod)})
			r.pod = pod
		}
		if e, ok := entry.Object.Value().(*corev1.Event); ok && e.InvolvedObject.UID == subject.UID {
			r.events = append(r.events, event{at, e.Type, e.Reason, e.Message, e.Count, e.InvolvedObject.FieldPath})
		}
	}
	r.writes = withoutRepeats(r.writes)
	r.node, r.end = nodeWritesOf(run, r.pod.Spec.NodeName, created), seconds(end-created)
	return r, nil
}

// nodeWritesOf begins with the Node as it was when the pod was created.
func nodeWritesOf(run *trace.Trace, name string, created time.Duration) (writes []nodeWrite) {
	states := map[string]bool{}
	for _, entry := range run.Entries {
		if entry.Object == nil {
			continue
		}
		node, ok := entry.Object.Value().(*corev1.Node)
		if !ok || node.Name != name {
			continue
		}
		if entry.At <= created {
			writes = nil
		}
		w := nodeWrite{seconds(max(0, entry.At-created)), entry.Type, node.Status.Conditions, node.Spec.Taints}
		writes, states[describeNode(w)] = append(writes, w), true
	}
	if len(states) == 1 {
		return nil
	}
	return writes
}

func seconds(d time.Duration) float64 {
	return float64(d.Milliseconds()) / float64(time.Second/time.Millisecond)
}

func (r recording) save(dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	if len(r.node) > 0 {
		if err := writeLines(filepath.Join(dir, "node.jsonl"), r.node, r.pod); err != nil {
			return err
		}
	}
	return errors.Join(
		writeLines(filepath.Join(dir, "trace.jsonl"), r.writes, r.pod),
		writeLines(filepath.Join(dir, "events.jsonl"), r.events, r.pod),
	)
}

func writeLines[T write | event | nodeWrite](path string, items []T, of *corev1.Pod) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, item := range items {
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	return os.WriteFile(path, []byte(plainNames(text.String(), of)), 0o600)
}

// readRecordings returns the writes of each recording in a case's folder.
func readRecordings(dir string) (all [][]write, err error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "trace*.jsonl"))
	for _, path := range paths {
		text, err := os.ReadFile(path) //nolint:gosec // The user names the folder.
		if err != nil {
			return nil, err
		}
		var writes []write
		for line := range strings.Lines(string(text)) {
			var w write
			if err := json.Unmarshal([]byte(line), &w); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, len(writes)+1, err)
			}
			writes = append(writes, w)
		}
		all = append(all, writes)
	}
	return all, nil
}
