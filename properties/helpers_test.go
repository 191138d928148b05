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

// A story writes a trace by hand, an entry a second. Objects have their names as UIDs.
type story struct {
	trace.Trace
	latest map[types.UID]*trace.Object
}

func newStory() *story { return &story{latest: map[types.UID]*trace.Object{}} }

func (s *story) add(entry trace.Entry) *story {
	entry.At = time.Duration(len(s.Entries)) * time.Second
	s.Entries = append(s.Entries, entry)
	return s
}

func (s *story) mark(kind trace.Type) *story {
	return s.add(trace.Entry{Change: trace.Change{Type: kind}})
}

func (s *story) fault(kind, object string) *story {
	return s.add(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &trace.Fault{Kind: kind, Object: object}})
}

func (s *story) write(actor string, o *trace.Object) *story {
	change := trace.Change{Type: trace.Modified, Actor: actor, Object: o, Previous: s.latest[o.Meta().UID]}
	if change.Previous == nil {
		change.Type = trace.Added
	}
	s.latest[o.Meta().UID] = o
	return s.add(trace.Entry{Change: change})
}

func (s *story) remove(uid types.UID) *story {
	return s.add(trace.Entry{Change: trace.Change{Type: trace.Deleted, Object: s.latest[uid], Previous: s.latest[uid]}})
}

func (s *story) phases(phases ...string) *story {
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

func (s *story) judge(rules properties.Rules) []*properties.Violation {
	return properties.Violations(rules, widgetKind, &s.Trace)
}

// breaks checks that the story breaks just that invariant, or none if it is "", in words that include says.
func (s *story) breaks(t *testing.T, rules properties.Rules, invariant, says string) {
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
