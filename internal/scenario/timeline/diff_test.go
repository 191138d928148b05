package timeline_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/sim/trace"
)

func changes(t *testing.T, kind, before, after string) []timeline.Difference {
	parse := func(text string) *trace.Object {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: v1, kind: %s, %s}", kind, text), &object); err != nil {
			t.Fatal(err)
		}
		return trace.NewObject(&object)
	}
	return timeline.Changes(trace.Change{Previous: parse(before), Object: parse(after)})
}

func TestChangesFollowItemsByName(t *testing.T) {
	got := changes(t, "Box",
		`metadata: {resourceVersion: "1", finalizers: [a]}, items: [{name: a, size: 1}, {name: b, size: 2}]`,
		`metadata: {resourceVersion: "2"}, items: [{name: b, size: 20000000}, {name: a, size: 1}], empty: {}`)
	want := []timeline.Difference{{"empty", "", "{}"}, {"items[b].size", "2", "20000000"}, {"metadata.finalizers", "[a]", ""}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangesShowNoSecret(t *testing.T) {
	if got := changes(t, "Secret", `data: {key: b2xk}`, `data: {key: bmV3}`); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}
