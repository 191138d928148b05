package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

const (
	gadgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  names: {kind: Gadget, plural: gadgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                version: {type: string}
                port: {x-kubernetes-int-or-string: true}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                parts: {type: object, additionalProperties: {type: object, properties: {size: {type: integer}}}}
            status:
              type: object
              properties:
                state: {type: string, enum: [Idle, Busy]}
                conditions:
                  type: array
                  items: {type: object, properties: {type: {type: string}, status: {type: string}, reason: {type: string}}}
`
	gadgetHead = "apiVersion: podsim/v1\nkind: Target\ncrds: [gadget.yaml]\n" +
		"sample: {apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}}\n"
	podHead = "apiVersion: podsim/v1\nkind: Target\nname: pod\n" +
		"sample: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}\n"
)

func loadTarget(text string) (*scenarios.Target, error) {
	return scenarios.Loader{FS: fstest.MapFS{"t.yaml": {Data: []byte(text)}, "gadget.yaml": {Data: []byte(gadgetCRD)}}}.Target("t.yaml")
}

func mustLoadTarget(t *testing.T, text string) *scenarios.Target {
	t.Helper()
	target, err := loadTarget(text)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func loadGadgetStep(t *testing.T, step string) error {
	t.Helper()
	files := fstest.MapFS{"s.yaml": {Data: []byte(scenarioHead + "steps:\n  - create\n  - " + step + "\n")}}
	_, err := scenarios.Loader{FS: files, Default: mustLoadTarget(t, gadgetHead+"phase: object.status.state")}.Load("s.yaml")
	return err
}

func TestAStepThatCannotFailIsRefused(t *testing.T) {
	for step, want := range map[string]string{
		`never: {match: {staus: {state: Idle}}}`:               `a Gadget has no field staus; did you mean "status"?`,
		`never: {match: {status: {conditions: [{reson: X}]}}}`: `no field status.conditions[*].reson; did you mean "reason"?`,
		`never: {match: {status: {conditions: {type: X}}}}`:    `status.conditions of a Gadget is a list, and never a mapping`,
		`never: {match: {status: {state: Bussy}}}`:             `unknown status.state "Bussy"; did you mean "Busy"?`,
		`never: {match: {spec: {parts: {a: {size: "3"}}}}}`:    `is a number, and never text`,
		`never: {match: {spec: {version: 1.10}}}`:              `spec.version is text, which YAML changes here`,
		`never: {match: {metadata: {lables: {a: b}}}}`:         `did you mean "labels"?`,
		`never: {object: Job.bach}`:                            `the group "bach" has no Job; did you mean "batch"?`,

		`never: {phase: Idel}`:                                                            `unknown phase "Idel"; did you mean "Idle"?`,
		`never: {object: Deployment, phase: Running}`:                                     `a Deployment has no status.phase`,
		`never: {object: ConfigMap, conditions: {Ready: True}}`:                           `a ConfigMap has no field status`,
		`never: {object: Job.batch, cel: "object.status.faild > 0"}`:                      `did you mean "failed"?`,
		`never: {cel: "phase in ['Idle', 'Bsy']"}`:                                        `unknown phase "Bsy"`,
		`never: {cel: "has(object.spec.vresion)"}`:                                        `did you mean "version"?`,
		`never: {cel: "object.?spec.?vresion.hasValue()"}`:                                `did you mean "version"?`,
		`never: {cel: "object['spec']['vresion'] == 'a'"}`:                                `did you mean "version"?`,
		`never: {cel: "object.status.conditions.type == 'a'"}`:                            `is a list; pick an item`,
		`never: {cel: "object.status.conditions.filter(c, true)[0].reson == 'a'"}`:        `did you mean "reason"?`,
		`never: {cel: "pods.exists(p, p.status.phase == 'Faild')"}`:                       `did you mean "Failed"?`,
		`never: {cel: "allPods.map(p, p.status).exists(s, has(s.resaon))"}`:               `a Pod has no field status.resaon`,
		`never: {cel: "pods.exists(i, p, p.spec.containers.exists(c, c.imag == 'a'))"}`:   `did you mean "image"?`,
		`never: {cel: "pods.exists(p, p.status.conditions.exists(c, c.status == true))"}`: `is text, and never true or false`,
		`never: {cel: "object.spec.version.matches('(')"}`:                                `invalid matches argument`,
		"expect:\n      cel: !has(object.spec)":                                           `reads "!has(object.spec)" as a tag`,
		"expect:\n      cel: ! has(object.spec)":                                          `reads "!" as a tag`,
		"expect:\n      cel: !!has(object.spec)":                                          `as a tag`,
		`expect: {phase: !Idle }`:                                                         `as a tag`,
		`expect: {match: {spec: {extra: {a: !b c}}}}`:                                     `reads "!b" as a tag`,
		`expect: {match: {spec: {extra: {a:b}}}}`:                                         `did you mean "a: b"?`,
		`expect: {conditions: {Ready:True}}`:                                              `did you mean "Ready: True"?`,
		`expect: {object: {kind: Pod, labels: {a: }}}`:                                    `"a" has no value`,
		`expect: {phase: }`:                                                               `"phase" has no value`,
		`expect: {phase: null}`:                                                           `"phase" has no value`,
		`expect: {phase: ""}`:                                                             `"phase" is empty`,
		`expect: {match: {}}`:                                                             `"match" is empty`,
		`expect: {match: {status: {state: }}}`:                                            `"state" has no value`,
		`expect: {match: {status: {conditions: [type: A, status: True]}}}`:                `put braces round an item`,
		`expect:`:                  `"expect" asks for nothing`,
		`patch: {merge: {spec: }}`: `"spec" has no value`,
		`apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a:b}}}`: `did you mean "a: b"?`,
	} {
		got, line := fmt.Sprint(loadGadgetStep(t, step)), 5+strings.Count(step, "\n")
		if !strings.HasPrefix(got, fmt.Sprintf("s.yaml:%d: ", line)) || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant s.yaml:%d: %s", step, got, line, want)
		}
	}
}

func TestSoundStepsAreAccepted(t *testing.T) {
	for _, step := range []string{
		`expect: {match: {spec: {version: 2, port: http, extra: {any: [thing]}, parts: {a.b: {size: 3}}}, status: {state: null}}}`,
		`expect: {match: {metadata: {labels: {a: 1.10}}, spec: {version: "1.10", port: 80}}}`,
		`expect: {cel: "!has(object.spec) || phase == '' || object.status.?state.orValue('None') == 'None'"}`,
		`expect: {cel: "object.spec.parts.exists(k, k == 'a' && object.spec.parts[k].size > 1)"}`,
		`expect: {cel: "[{'a': 1}].exists(object, object.a == 1) && pods.all(phase, has(phase.spec))"}`,
		`expect: {object: Pod, cel: "object.spec.containers[0].resources.limits.cpu == '1' && object.metadata.labels['a.b/c'] != ''"}`,
		`expect: {object: Event, match: {series: {count: 2}, note: a}}`,
		"expect:\n      cel: true && ! has(object.spec) # no ! tag",
		`expect: {match: {spec: {version: !!str 1.10}}}`,
		`patch: {merge: {spec: null}}`,
		`apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: }}`,
	} {
		if err := loadGadgetStep(t, step); err != nil {
			t.Errorf("%s: %v", step, err)
		}
	}
}

func TestARuleThatCannotFailIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		gadgetHead + "phase: object.staus.state": `a Gadget has no field staus; did you mean "status"?`,

		gadgetHead + "phase: object.status":                                             `gives a mapping, and a phase is text`,
		gadgetHead + "terminal: [Idle]":                                                 `a Gadget has no status.phase`,
		gadgetHead + "sticky: [{field: status.stat}]":                                   `did you mean "state"?`,
		gadgetHead + "sticky: [{field: status.conditions.reason}]":                      `as in status.conditions[0]`,
		gadgetHead + "sticky: [{field: 'status..state'}]":                               `is not a path`,
		gadgetHead + "sticky: [{condition: Ready=False}]":                               `write {condition: Ready, status: False}`,
		gadgetHead + "sticky: [{condition: Ready, status: Flase}]":                      `did you mean "False"?`,
		gadgetHead + "invariants: [{name: a, always: '!has(object.status.stat)'}]":      `did you mean "state"?`,
		gadgetHead + "invariants: [{name: a, eventually: 'pods.all(p, has(p.staus))'}]": `a Pod has no field staus`,
		gadgetHead + "settled:":                                                         `"settled" has no value`,
		podHead + "terminal: [Faild]":                                                   `did you mean "Failed"?`,
		podHead + "sticky: [{field: metadata.labels.example.com/a}]":                    `is text, and has no parts`,
	} {
		_, err := loadTarget(text)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "t.yaml:5: ") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant t.yaml:5: %s", text, got, want)
		}
	}
}

func TestPathsInGoAreCheckedBeforeARun(t *testing.T) {
	misspelt := mustLoadTarget(t, podHead)
	misspelt.Rules.Invariants = []properties.Invariant{
		{Name: "in-go", Always: func(s *properties.State) error { _ = s.Object; return nil }},
		{Name: "in-cel", Always: properties.MustCEL("!has(object.status.resaon)")},
	}
	create := scenarios.Step{Create: &scenarios.Fields{}}
	never := scenarios.Step{Never: &scenarios.Predicate{Match: scenarios.Fields{"status": map[string]string{"resaon": "Evicted"}}}}
	for _, s := range []*scenarios.Scenario{
		{Target: misspelt, Steps: []scenarios.Step{create}},
		{Target: mustLoadTarget(t, podHead), Steps: []scenarios.Step{create, never}},
	} {
		result := scenarios.Run(t.Context(), s, scenarios.RunOptions{})
		if result.Verdict != scenarios.Errored || len(result.Trace.Entries) > 0 ||
			!strings.Contains(result.String(), `did you mean "reason"?`) {
			t.Error(result)
		}
	}
}

func TestJSONScenarios(t *testing.T) {
	const text = "{\n\t\"apiVersion\": \"podsim\\/v1\", \"kind\": \"Scenario\", \"description\": \"\\ud83d\\ude80\", \"nodes\": 2,\n" +
		"\t\"steps\": [{\"wait\": \"1s\"}]\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	files := formatFiles(t, "d/a.json", text, "d/b.JSON", "\ufeff"+text, "d/c.json", wide, "d/tsconfig.json", "// no JSON\n{}",
		"d/list.json", "[1]",
		"cut/a.json", text[:len(text)-5], "wrong/a.json", strings.Replace(text, "wait", "wiat", 1))
	loaded, err := scenarios.Loader{FS: files}.Load("d")
	if err != nil || len(loaded) != 3 {
		t.Fatalf("%d scenarios, %v", len(loaded), err)
	}
	for _, s := range loaded {
		if got := fmt.Sprint(s.Description, s.Nodes, s.Steps, s.Steps[0].Pos.Line); got != "🚀2 [wait: 1s] 3" {
			t.Errorf("%s: got %s", s.Pos, got)
		}
	}
	for folder, want := range map[string]string{"cut": "cut/a.json:2: not valid", "wrong": `wrong/a.json:3: unknown verb "wiat"`} {
		if _, err := (scenarios.Loader{FS: files}).Load(folder); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLinkedFoldersAreRun(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{
		"suite/a.yaml":         {Data: []byte(scenarioHead + "steps: [{wait: 1s}]")},
		"common/target.yaml":   {Data: []byte(podHead)},
		"common/faults/b.yaml": {Data: []byte(scenarioHead + "target: ../target.yaml\nsteps: [create]")},
	}); err != nil {
		t.Fatal(err)
	}
	link := func(name, to string) {
		if err := os.Symlink(to, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
	}
	link("suite/linked", "../common/faults")
	link("suite/twice", "../common/faults")
	link("suite/loop", ".")
	loaded, err := scenarios.Load(filepath.Join(root, "suite"))
	var names []string
	for _, s := range loaded {
		names = append(names, s.Name)
	}
	if !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("got %v, %v; want a and b", names, err)
	}
	link("suite/moved", "../gone")
	if _, err := scenarios.Load(filepath.Join(root, "suite")); !strings.HasSuffix(fmt.Sprint(err), "moved: the link leads nowhere") {
		t.Errorf("got %v", err)
	}
}
