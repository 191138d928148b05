package explore_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
)

func TestOnlyTheFileOfAFindingHoldsASecretsValues(t *testing.T) {
	target, err := scenarios.Loader{FS: fstest.MapFS{"target.yaml": {Data: []byte(`
apiVersion: podsim/v1
kind: Target
sample: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, image: app}]}}
invariants: [{name: only-a, always: "object.metadata.name != 'b' || phase != 'Running'"}]`)}}}.Target("target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	named := map[string]any{"name": "b"}
	target.Exploration.Steps = []scenarios.Step{{Apply: &scenarios.Apply{Objects: []scenarios.Fields{
		{"apiVersion": "v1", "kind": "Secret", "metadata": named, "data": map[string]any{"password": "Q0FOQVJZ"}},
		{"apiVersion": "v1", "kind": "Pod", "metadata": named, "spec": target.Sample["spec"]},
	}}}}
	out := t.TempDir()
	failure := check(t, target, explore.Options{Runs: 50, Seed: 1, Out: out}).failure
	_, listing, _ := strings.Cut(failure, "to your scenarios")
	if mentions(t, listing, "not shown"); strings.Contains(listing, "Q0FOQVJZ") {
		t.Error(failure)
	}
	file, _ := os.ReadFile(filepath.Join(out, "only-a.yaml"))
	mentions(t, string(file), "Q0FOQVJZ")
}
