package derived_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/internal/scenario/derived"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
)

// The sample's version is not the first.
const crdFile = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  names: {kind: Thing, plural: things}
  scope: Namespaced
  versions:
    - {name: v0, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
    - name: v1
      served: true
      storage: true
      subresources: {scale: {specReplicasPath: .spec.wanted, statusReplicasPath: .status.had}}
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func thing(t *testing.T, schema, spec string) *model.Target {
	dir := t.TempDir()
	write(t, dir, "crd.yaml", fmt.Sprintf(crdFile, strings.Join(strings.Fields(schema), " ")))
	return must(scenarios.LoadTarget(write(t, dir, "target.yaml", "apiVersion: podsim/v1\nkind: Target\ncrds: [crd.yaml]\n"+
		"sample: {apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: "+strings.Join(strings.Fields(spec), " ")+"}\n")))
}

func actionsOf(target *model.Target) []derived.Action {
	return derived.Actions(target, must(model.Prepare(target)))
}

func names(target *model.Target) string {
	var all []string
	for _, a := range actionsOf(target) {
		all = append(all, strings.Replace(a.Name, "spec.", "", 1))
	}
	return strings.Join(all, ", ")
}

// play stores each action and its undoing in a file, and runs that against the API server with no controller.
func play(t *testing.T, target *model.Target) {
	t.Helper()
	bare := &model.Target{Name: "bare", FS: target.FS, CRDs: target.CRDs, Sample: target.Sample, Settle: time.Second}
	s := &scenarios.Scenario{Name: "edits", Target: bare, Steps: []verbs.Step{{Create: &verbs.Fields{}}}}
	for _, a := range actionsOf(target) {
		s.Steps = append(s.Steps, a.Step, *a.Undo)
	}
	loaded := must(scenarios.Loader{Default: bare}.Load(write(t, t.TempDir(), "s.yaml", string(must(s.YAML())))))
	result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
	if result.Verdict != scenarios.Passed {
		t.Fatal(result.Failure.Summary)
	}
	var specs []any
	for _, entry := range result.Trace.Entries {
		if entry.Object != nil && entry.Object.GroupKind() == target.Kind() {
			specs = append(specs, entry.Object.Fields()["spec"])
		}
	}
	if len(specs) != len(s.Steps) {
		t.Fatalf("%d steps made %d versions", len(s.Steps), len(specs))
	}
	for i, spec := range specs {
		if undone := i%2 == 0; reflect.DeepEqual(spec, specs[0]) != undone {
			t.Errorf("after %s the spec is %v, and at first it was %v", s.Steps[i], spec, specs[0])
		}
	}
}

func TestWhatIsDerived(t *testing.T) {
	const (
		integer, boolean, text = "{type: integer}", "{type: boolean}", "{type: string}"
		fixed                  = `x-kubernetes-validations: [{rule: "self == oldSelf"}]`
		pod                    = `{type: object, properties: {spec: {type: object, properties: {hostNetwork: {type: boolean},
			enableServiceLinks: {type: boolean}, containers: {type: array, items: {type: object, properties: {image: {type: string},
			restartPolicy: {type: string, enum: [Always, Never]}}}}}}}}`
	)
	for _, c := range []struct{ name, schema, spec, want string }{
		{"a count", "properties: {replicas: " + integer + ", port: " + integer + "}", "{replicas: 2, port: 80}",
			"replicas=3, replicas=1, replicas=0"},
		{"the scale subresource", "properties: {wanted: " + integer + "}", "{wanted: 1}", "wanted=2, wanted=0"},
		{"an absent count", "properties: {instances: {type: integer, default: 3, minimum: 1}}", "{}", "instances=4, instances=2"},
		{"limits", "properties: {size: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 3, exclusiveMaximum: true}}",
			"{size: 2}", "size=1"},
		{"multiples", "properties: {size: {type: integer, multipleOf: 3}}", "{size: 6}", "size=9, size=3, size=0"},
		{"listed counts", "properties: {size: {type: integer, enum: [7, 1, 3, 5]}}", "{size: 3}", "size=5, size=1"},
		{"limits beside it", "properties: {replicas: {type: integer, default: 0}, minReplicas: " + integer + ", maxReplicas: " + integer +
			", maxRetries: " + integer + "}", "{replicas: 3, minReplicas: 2, maxReplicas: 3, maxRetries: 1}", "replicas=2"},
		{"booleans", "properties: {audit: {type: boolean, default: true}, tls: " + boolean + ", suspend: " + boolean +
			", old: {type: boolean, description: Deprecated.}}", "{tls: true}", "suspend=true, remove tls, tls=false, audit=false"},
		{"images", "properties: {image: " + text + ", initImage: " + text + ", toolImage: " + text + ", otherImage: " + text + "}",
			`{image: "r:5000/a", initImage: "b:v1.9-os3@sha256:00", toolImage: "c:v2"}`,
			"image=r:5000/a:v2, initImage=b:v1.10-os3, toolImage=c:v3"},
		{"a pattern", `properties: {image: {type: string, pattern: ':(latest|\d\.\d\.\d)$'}, baseImage: {type: string, pattern: latest}}`,
			`{image: "a:latest", baseImage: "b:latest"}`, "image=a:2.0.0"},
		{"a tag alone", "properties: {image: {type: object, properties: {tag: " + text + "}}}", `{image: {tag: "1"}}`, "image.tag=2"},
		{"enums", "properties: {mode: {type: string, enum: [A, B], default: B}, long: {type: string, enum: [A, B, C, D, E]}}",
			"{}", "mode=A"},
		{"removals", "required: [period], properties: {timeout: " + text + ", period: " + text + ", database: " + text +
			", a: {type: string, default: x}, b: {type: string, default: x}}", "{timeout: 1m, period: 1m, database: d, a: x, b: z}",
			"remove b, remove timeout"},
		{"maps and lists", "properties: {zones: {type: object, additionalProperties: {type: array, items: {type: object, properties: " +
			"{count: {type: integer, minimum: 1}}}}}, config: {type: object, additionalProperties: " + text + "}}",
			"{zones: {a/b~c: [{count: 1}]}, config: {image: x}}", `zones["a/b~c"][0].count=2`},
		{"what the sample lacks", "properties: {backup: {type: object, properties: {suspend: " + boolean + "}}}", "{}", ""},
		{"a pod template", "properties: {template: " + pod + "}", `{template: {spec: {hostNetwork: true, containers: [{image: "a:1"}]}}}`,
			"template.spec.containers[0].image=a:2"},
		{"unknown fields", "x-kubernetes-preserve-unknown-fields: true", "{size: 1, timeout: 1m, a: {kind: Secret, data: {image: abcd}}}",
			"size=2, size=0"},
		{"immutable fields", "properties: {size: {type: integer, " + fixed + "}, paused: {type: boolean, description: It is immutable.}, " +
			"options: {type: object, properties: {fast: {type: boolean, " + fixed + "}}}}", "{size: 1, options: {fast: true}}", ""},
		{"an immutable spec", fixed + ", properties: {size: " + integer + "}", "{size: 1}", ""},
		{"rules of the parent", `x-kubernetes-validations: [{rule: "self.size >= oldSelf.size && has(self.tls) == has(oldSelf.tls)"}],
			properties: {size: {type: integer}, tls: {type: boolean}, paused: {type: boolean}}`, "{size: 1, tls: true}",
			"paused=true, tls=false"},
	} {
		t.Run(c.name, func(t *testing.T) {
			target := thing(t, c.schema, c.spec)
			if got := names(target); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			play(t, target)
		})
	}
}

func TestManyOfOneSortLeaveRoomForTheRest(t *testing.T) {
	target := thing(t, "x-kubernetes-preserve-unknown-fields: true",
		"{groups: ["+strings.Repeat("{replicas: 2}, ", 20)+"], paused: false, x: {image: a, tls: true}}")
	got := strings.Split(names(target), ", ")
	if want := []string{"paused=true", "groups[0].replicas=3", "x.image=a:v2", "groups[0].replicas=1", "x.tls=false"}; len(got) != 12 ||
		!slices.Equal(got[:len(want)], want) {
		t.Errorf("got %q", got)
	}
}

func TestWithoutWebhooksOnlyWhatTheSchemaDefaultsIsRemoved(t *testing.T) {
	target := thing(t, "properties: {timeout: {type: string}, period: {type: string, default: 1h}}", "{timeout: 1m, period: 1m}")
	target.Controller.StripWebhooks = true
	if got := names(target); got != "remove period" {
		t.Errorf("got %s", got)
	}
}

func TestABuiltInKind(t *testing.T) {
	pod := verbs.Fields{"spec": verbs.Fields{"containers": []verbs.Fields{{"name": "a", "image": "a:1"}}}}
	target := &model.Target{Sample: verbs.Fields{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": verbs.Fields{"name": "a"},
		"spec": verbs.Fields{"replicas": 1, "template": pod},
	}}
	if got := names(target); got != "paused=true, replicas=2, template.spec.containers[0].image=a:2, replicas=0" {
		t.Errorf("got %s", got)
	}
	if got := names(&model.Target{}); got != "" {
		t.Errorf("with no sample: %s", got)
	}
}

func TestTheReferenceControllers(t *testing.T) {
	for target, first := range map[*model.Target]string{
		workspacetest.Target():    "image=podsim.test/workspace:2,",
		taskruntest.Target():      "cancelled=true,",
		devworkspacetest.Target(): "started=false,",
		membersettest.Target():    "groups[0].count=4,",
	} {
		if got := names(target); !strings.HasPrefix(got, first) {
			t.Errorf("%s: got %s", target.Name, got)
		}
		play(t, target)
	}
}
