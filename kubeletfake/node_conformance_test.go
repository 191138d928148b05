package kubeletfake_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/sim/trace"
)

// nodeWrite is one version of the Node, as a line of node.jsonl has it.
type nodeWrite struct {
	T          float64                `json:"t"`
	Type       string                 `json:"type"`
	Conditions []corev1.NodeCondition `json:"conditions"`
	Taints     []corev1.Taint         `json:"taints"`
}

// text leaves out the times, so that a heartbeat changes nothing.
func (w nodeWrite) text() string {
	text := fmt.Sprintln("deleted:", w.Type == "DELETED")
	for _, c := range w.Conditions {
		text += fmt.Sprintln(c.Type, c.Status, c.Reason, c.Message)
	}
	for _, taint := range w.Taints {
		text += fmt.Sprintln(taint.ToString())
	}
	return text
}

func nodeChanges(writes []nodeWrite) []nodeWrite {
	return slices.CompactFunc(writes, func(x, y nodeWrite) bool { return x.text() == y.text() })
}

// nodeWritesOf begins with the Node as it was when the pod was created.
func nodeWritesOf(tr *trace.Trace, created time.Duration) (writes []nodeWrite) {
	for _, e := range tr.Entries {
		if e.Object == nil || e.Object.String() != "Node/node-1" {
			continue
		}
		if e.At <= created {
			writes = nil
		}
		node := trace.As[corev1.Node](e.Object)
		writes = append(writes, nodeWrite{(e.At - created).Seconds(), string(e.Type), node.Status.Conditions, node.Spec.Taints})
	}
	return writes
}

// TestNodeConformance compares the Node's conditions and taints, where they were recorded.
func TestNodeConformance(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(casesDir, "*", "node.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recordings of a node: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			run := play(t, *loadCase(t, filepath.Dir(file))[0].scenario, 0)
			want := nodeChanges(readLines[nodeWrite](t, file))
			got := slices.DeleteFunc(nodeChanges(run.node), func(w nodeWrite) bool { return w.T > run.end })
			if !slices.EqualFunc(want, got, func(x, y nodeWrite) bool { return x.text() == y.text() && math.Abs(x.T-y.T) <= onePoll }) {
				t.Errorf("recorded:\n%s\nwritten:\n%s", describeNode(want), describeNode(got))
			}
		})
	}
}

func describeNode(writes []nodeWrite) (text string) {
	for _, w := range writes {
		text += fmt.Sprintf("at %.1f s, %s", w.T, w.text())
	}
	return text
}
