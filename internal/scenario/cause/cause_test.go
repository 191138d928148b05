package cause_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

func TestASymptomLeavesOutNamesNumbersAndQuotations(t *testing.T) {
	of := func(detail string) cause.Symptom {
		return cause.SymptomOf(&properties.Violation{Invariant: "i", Detail: detail})
	}
	first := of(`Task/a is still in Running after 3m2s, and says "it broke"; and so on`)
	if other := of(`Task/other-1 is still in Running after 10s, and says "no room"; or else`); other != first {
		t.Errorf("%v is not %v", other, first)
	}
	if other := of(`Task/a is still in Pending after 3m2s, and says "it broke"`); other == first {
		t.Errorf("two phases have the symptom %v", first)
	}
}

func TestEachTriggerCanBeTakenOutAlone(t *testing.T) {
	loaded, err := scenarios.Loader{Default: onepod.Target(onepod.Flaws{}), FS: fstest.MapFS{"s.yaml": {Data: []byte(`
apiVersion: podsim/v1
kind: Scenario
pods: [{containers: {app: {pull: {error: notFound}}}}]
steps:
  - create: {spec: {image: other}}
  - create: {metadata: {name: b}}
  - watch: {hold: true}
  - api: {fault: conflict}
  - delete: {object: Pod/a}
  - node: down
  - wait: 1s
  - node: up
  - watch: {release: all}
  - delete: {}`)}}}.Load("s.yaml")
	if err != nil {
		t.Fatal(err)
	}
	all := []string{"api/conflict", "create", "delete", "delete/subject", "node/down", "pods/pull", "variant", "watch"}
	if got := cause.Triggers(loaded[0]); !slices.Equal(got, all) {
		t.Fatalf("got %q, want %q", got, all)
	}
	for i, trigger := range all {
		if got := cause.Triggers(cause.Without(loaded[0], trigger)); !slices.Equal(got, slices.Delete(slices.Clone(all), i, i+1)) {
			t.Errorf("without %s: %q", trigger, got)
		}
	}
}

func TestSymptomsInDifferentFieldsDiffer(t *testing.T) {
	of := func(field string) cause.Symptom {
		return cause.SymptomOf(&properties.Violation{Detail: field + " goes from 1 to 2 after a restart at rest"})
	}
	if of("status.syncs") == of("status.readyReplicas") {
		t.Errorf("both are %v", of("status.syncs"))
	}
}
