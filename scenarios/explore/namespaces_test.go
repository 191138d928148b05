package explore_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
)

func TestPodsInOtherNamespacesAreStruckToo(t *testing.T) {
	const spec = "spec: {containers: [{name: app, image: app}]}"
	for kind, sample := range map[string]string{
		"Pod": "{apiVersion: v1, kind: Pod, metadata: {name: a}, " + spec + "}",
		"Deployment": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, " +
			"spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, " + spec + "}}}",
	} {
		target, err := scenarios.Loader{FS: fstest.MapFS{
			"target.yaml": {Data: fmt.Appendf(nil, "{apiVersion: podsim/v1, kind: Target, setup: [setup.yaml], sample: %s}", sample)},
			"setup.yaml": {Data: []byte("{apiVersion: v1, kind: Namespace, metadata: {name: other}}\n---\n" +
				"{apiVersion: v1, kind: Pod, metadata: {name: bystander, namespace: other}, " + spec + "}")},
		}}.Target("target.yaml")
		if err != nil {
			t.Fatal(err)
		}
		explorer, struck := explore.New(target, explore.Options{}), 0
		for seed := uint64(1); seed <= 30; seed++ {
			result, err := explorer.Run(t.Context(), seed)
			if err != nil {
				t.Fatal(err)
			}
			again := scenarios.Run(t.Context(), result.Scenario, scenarios.RunOptions{})
			if result.Verdict != scenarios.Passed || again.Verdict != scenarios.Passed {
				t.Fatalf("%s, seed %d:\n%s%s", kind, seed, result.Report(""), again.Report(""))
			}
			for _, entry := range again.Trace.Entries {
				if entry.Fault != nil && entry.Fault.Object == "Pod/bystander" {
					struck++
				}
			}
		}
		if struck == 0 {
			t.Errorf("%s: the pod in the other namespace was never struck", kind)
		}
	}
}
