package properties_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

type fields = map[string]any

var widgetKind = schema.GroupKind{Group: "podsim.test", Kind: "Widget"}

// A testTrace is written by hand, an entry a second. Objects have their names as UIDs.
type testTrace struct {
	trace.Trace
	latest map[types.UID]*trace.Object
	next   time.Duration
}

func newTrace() *testTrace { return &testTrace{latest: map[types.UID]*trace.Object{}} }

func (s *testTrace) add(entry trace.Entry) *testTrace {
	entry.At, s.next = s.next, s.next+time.Second
	s.Entries = append(s.Entries, entry)
	return s
}

// after puts the next entry that long after the last.
func (s *testTrace) after(d time.Duration) *testTrace {
	s.next += d - time.Second
	return s
}

func (s *testTrace) mark(kind trace.Type) *testTrace {
	return s.add(trace.Entry{Change: trace.Change{Type: kind}})
}

func (s *testTrace) fault(kind, object string) *testTrace {
	return s.add(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &trace.Fault{Kind: kind, Object: object}})
}

func (s *testTrace) write(actor string, o *trace.Object) *testTrace {
	change := trace.Change{Type: trace.Modified, Actor: actor, Object: o, Previous: s.latest[o.Meta().UID]}
	if change.Previous == nil {
		change.Type = trace.Added
	}
	s.latest[o.Meta().UID] = o
	return s.add(trace.Entry{Change: change})
}

func (s *testTrace) remove(uid types.UID) *testTrace {
	return s.add(trace.Entry{Change: trace.Change{Type: trace.Deleted, Object: s.latest[uid], Previous: s.latest[uid]}})
}

func (s *testTrace) phases(phases ...string) *testTrace {
	for _, phase := range phases {
		s.write(trace.ActorController, widget("w", fields{"phase": phase}))
	}
	return s
}

func widget(name string, status fields, edits ...func(metav1.Object)) *trace.Object {
	o := &unstructured.Unstructured{Object: fields{
		"apiVersion": "podsim.test/v1", "kind": "Widget", "metadata": fields{"name": name, "uid": name}, "status": status,
	}}
	for _, edit := range edits {
		edit(o)
	}
	return trace.NewObject(o)
}

func pod(name string, owner types.UID, edits ...func(metav1.Object)) *trace.Object {
	o := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), OwnerReferences: []metav1.OwnerReference{{UID: owner}}},
		Spec:       corev1.PodSpec{NodeName: "node-1"},
	}
	for _, edit := range edits {
		edit(o)
	}
	return trace.NewObject(o)
}

func terminating(o metav1.Object) {
	o.SetDeletionTimestamp(&metav1.Time{Time: time.Unix(1, 0)})
	o.SetDeletionGracePeriodSeconds(new(int64(30)))
}

func held(o metav1.Object) { o.SetFinalizers([]string{"podsim.test/hold"}) }

func (s *testTrace) judge(rules properties.Rules) []*properties.Violation {
	return properties.Violations(rules, widgetKind, &s.Trace)
}

// breaks checks that the trace breaks just that invariant, or none if it is "", in words that include says.
func (s *testTrace) breaks(t *testing.T, rules properties.Rules, invariant, says string) {
	t.Helper()
	found := s.judge(rules)
	if invariant == "" {
		if len(found) > 0 {
			t.Errorf("got %v, want no violation", found)
		}
		return
	}
	if len(found) != 1 || found[0].Invariant != invariant || !strings.Contains(found[0].Error(), says) {
		t.Errorf("got %v, want only %s, saying %q", found, invariant, says)
	}
	if rules.Waive = []string{invariant}; slices.Contains(properties.BuiltIn(), invariant) && len(s.judge(rules)) > 0 {
		t.Errorf("%s cannot be waived", invariant)
	}
}
