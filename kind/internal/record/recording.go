package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/sim/trace"
)

// A recording is what happened to one pod. Times are in seconds since it was created.
type recording struct {
	writes []write
	events []event
	end    float64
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

// recordingOf follows a run's first pod.
func recordingOf(run *trace.Trace, end time.Duration) (r recording) {
	var subject *corev1.Pod
	var created time.Duration
	for _, entry := range run.Entries {
		if entry.Object == nil || subject == nil && entry.Object.Pod() == nil {
			continue
		}
		pod := entry.Object.Pod()
		if subject == nil {
			subject, created = pod, entry.At
		}
		at := (entry.At - created).Round(time.Millisecond).Seconds()
		if pod != nil && pod.UID == subject.UID {
			r.writes = append(r.writes, write{at, entry.Type, metav1.ObjectMeta{
				Generation: pod.Generation, CreationTimestamp: pod.CreationTimestamp, Finalizers: pod.Finalizers,
				DeletionTimestamp: pod.DeletionTimestamp, DeletionGracePeriodSeconds: pod.DeletionGracePeriodSeconds,
			}, pod.Spec.NodeName, pod.Status})
		}
		if e, ok := entry.Object.Value().(*corev1.Event); ok && e.InvolvedObject.UID == subject.UID {
			r.events = append(r.events, event{at, e.Type, e.Reason, e.Message, e.Count, e.InvolvedObject.FieldPath})
		}
	}
	r.end = (end - created).Seconds()
	return r
}

func (r recording) save(dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return errors.Join(writeLines(filepath.Join(dir, "trace.jsonl"), r.writes), writeLines(filepath.Join(dir, "events.jsonl"), r.events))
}

func writeLines[T write | event](path string, items []T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, item := range items {
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}

// readRecordings returns the writes of each recording in a case's folder.
func readRecordings(dir string) (all [][]write, err error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "trace*.jsonl"))
	if len(paths) == 0 {
		return nil, errors.New("it has no trace*.jsonl")
	}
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
