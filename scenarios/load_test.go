package scenarios_test

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

const (
	everyVerb    = "testdata/format/every-verb.yaml"
	scenarioHead = "apiVersion: podsim/v1\nkind: Scenario\n"
)

// formatFiles is testdata/format with more files, given as names and contents in turn.
func formatFiles(tb testing.TB, more ...string) fs.FS {
	tb.Helper()
	files := fstest.MapFS{}
	for _, name := range []string{"target.yaml", "pod.yaml", "crd.yaml"} {
		files[name] = &fstest.MapFile{Data: []byte(readText(tb, "testdata/format/"+name))}
	}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return files
}

func readText(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func loadText(tb testing.TB, text string) ([]*scenarios.Scenario, error) {
	tb.Helper()
	return scenarios.Loader{FS: formatFiles(tb, "s.yaml", text)}.Load("s.yaml")
}

func mustLoadText(tb testing.TB, text string) *scenarios.Scenario {
	tb.Helper()
	loaded, err := loadText(tb, text)
	if err != nil {
		tb.Fatalf("%v\nin:\n%s", err, text)
	}
	return loaded[0]
}

func scenarioDiff(a, b *scenarios.Scenario) string {
	return cmp.Diff(a, b, cmpopts.IgnoreTypes(scenarios.Pos{}, &scenarios.Target{}), cmpopts.IgnoreFields(scenarios.Apply{}, "File"),
		cmpopts.IgnoreUnexported(kubeletfake.PodScript{}), cmpopts.EquateEmpty())
}

func TestStepsPrintAsTheyWereMeant(t *testing.T) {
	loaded, err := scenarios.Load("testdata/format")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, step := range loaded[0].Steps {
		got = append(got, step.String())
	}
	want := []string{
		`create: {}`,
		`create: {metadata: {labels: {version: "1.10"}, name: b}, spec: {mode: 420, paused: false, ratio: 0.5, since: "2024-01-02", ` +
			`size: 2}}`,
		`apply: {file: pod.yaml}`,
		`expect: {object: Pod, phase: Running, within: 0s, for: 1h, as: first}`,
		`patch: {object: first, merge: {metadata: {finalizers: null}}, subresource: status}`,
		`delete: {object: {kind: Pod, labels: {app: x}, nth: 2}, grace: 5s}`,
		`do: {action: suspend}`,
		`wait: 30s`,
		`exit: {pod: Pod/p, container: app, code: 3}`,
		`kill: {sandbox: true}`,
		`oomKill: {}`,
		`loseContainer: {pod: first}`,
		`probe: {pod: Pod/a, readiness: false}`,
		`evict: {by: kubelet, outcome: unknown}`,
		`node: {action: down, of: Pod}`,
		`node: {action: up, name: node-2}`,
		`api: {verb: update, resource: boxes/status, fault: error, times: 2}`,
		`watch: {resource: pods, lag: 20s}`,
		`controller: {action: crash, after: {verb: create, resource: pods}}`,
		`clear: {}`,
		`expect: {conditions: {A: "True", B: "True", C: "True", D: "False"}, match: {status: {conditions: [{status: "True", type: A}]}}}`,
		`never: {phases: [Pending, Failed], cel: 'phase == "Failed"'}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	s := loaded[0]
	if got, want := fmt.Sprint(s.Name, " ", s.Steps[10].Pos, " ", s.PodsPos[1].Line), "every-verb "+everyVerb+":32 20"; got != want {
		t.Errorf("name and positions: got %q, want %q", got, want)
	}
	if size := (*s.Steps[1].Create)["spec"].(map[string]any)["size"]; !reflect.DeepEqual(size, int64(2)) {
		t.Errorf("a whole number is a %T", size)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := readText(t, everyVerb)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n",
		"no last newline": strings.TrimSpace(clean),
		"merge key": strings.Replace(clean, "{code: 3, pod: p, container: app}",
			"{<<: {code: 9, pod: p}, code: 3, container: app}", 1),
	} {
		if diff := scenarioDiff(mustLoadText(t, clean), mustLoadText(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWhatPastingLeavesIsNamed(t *testing.T) {
	clean := scenarioHead + "steps:\n  - wait: 1s\n"
	for want, text := range map[string]string{
		"line 4 is indented with a tab": strings.Replace(clean, "  -", "\t-", 1),
		"line 1 has a no-break space":   strings.Replace(clean, " ", "\u00a0", 1),
		"line 1 is a Markdown fence":    "```yaml\n" + clean + "```\n",
	} {
		if _, err := loadText(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFolders(t *testing.T) {
	one := scenarioHead + "steps: [{wait: 1s}]\n"
	loader := scenarios.Loader{FS: formatFiles(t, "b.yml", one+"---\n"+one, "a/c.yaml", one, ".git/d.yaml", "{", "notes.txt", "{",
		"kustomization.yaml", "resources: []")}
	loaded, err := loader.Load(".", "b.yml")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range loaded {
		names = append(names, s.Name)
	}
	if want := []string{"c", "b", "b-2"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
	for path, want := range map[string]string{"pod.yaml": "pod.yaml: no scenario is there",
		"b.yaml": `b.yaml: no such file or folder; did you mean "b.yml"?`} {
		if _, err := loader.Load(path); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEachMistakeIsOneLine(t *testing.T) {
	for step, want := range map[string]string{
		`oomkil: {}`:                                `unknown verb "oomkil"; did you mean "oomKill"?`,
		`expect: {phaze: Running}`:                  `unknown field "phaze"; did you mean "phase"?`,
		`expect: {phase:Running}`:                   `unknown field "phase:Running"; did you mean "phase: Running"?`,
		`expect: {phase: Runningg}`:                 `unknown phase "Runningg"; did you mean "Running"?`,
		`expect: {object: Pod, phases: [Succeedd]}`: `unknown phase "Succeedd"; did you mean "Succeeded"?`,
		`expect: {conditions: {Ready: Ture}}`:       `unknown condition status "Ture"; did you mean "True"?`,
		`expect: {cel: "size(pod) == 1"}`:           `undeclared reference to 'pod'`,
		`expect: {object: frist}`:                   `no earlier "as" binds the name "frist"`,
		`expect: {object: pod}`:                     `did you mean "Pod"?`,
		`expect: {object: "Pod/["}`:                 `"[" is not a valid glob`,
		`expect: {object: {name: a}}`:               `the selector needs a "kind"`,
		`expect: {phase: Failed, phase: Running}`:   `"phase" is given twice`,
		`{expect: null, phase: Running}`:            `"phase" stands beside the verb "expect"`,
		`{kill: {}, oomKill: {}}`:                   `a step has one verb`,
		`{}`:                                        `the step has no verb`,
		`delete: {object: Bxo/a}`:                   `unknown kind "Bxo"; did you mean "Box"?`,
		`expect: {object: Podd/p, absent: true}`:    `unknown kind "Podd"; did you mean "Pod"?`,
		`watch: {resource: boxs, hold: true}`:       `unknown resource "boxs"; did you mean "boxes"?`,
		`expect: {absent: true, phase: Failed}`:     `"absent" stands alone`,
		`wait: 30`:                                  `"wait" takes a duration with a unit, such as 500ms, 30s, 5m or 36h, not "30"`,
		`wait: -1s`:                                 `"wait" cannot be negative`,
		`wait:`:                                     `"wait" needs a duration`,
		`exit: {code: three}`:                       `"code" takes a whole number, not "three"`,
		`exit: {code: 256}`:                         `an exit code is at most 255`,
		`kill: {pod: Box/a}`:                        `"pod" picks a pod, not a "Box"`,
		`evict: {by: kublet}`:                       `unknown "by" value "kublet"; did you mean "kubelet"?`,
		`evict: {outcome: killed}`:                  `"outcome" needs "by: kubelet"`,
		`node: {action: down, name: node-3}`:        `unknown node "node-3"; "nodes" makes node-1, node-2`,
		`node: {acton: down}`:                       `did you mean "action"?`,
		`do: {action: suspnd}`:                      `unknown action "suspnd"; did you mean "suspend"?`,
		`do: {action: suspend, grace: 1s}`:          `unknown parameter "grace"`,
		`delete: {force: true, grace: 5s}`:          `"force" and "grace" contradict each other`,
		`watch: {hold: true, lag: 5s}`:              `"lag" and "hold" contradict each other`,
		`api: {resource: Pod}`:                      `"Pod" is not a resource`,
		`apply: {file: pods.yaml}`:                  `pods.yaml: no such file or folder; did you mean "pod.yaml"?`,
		`apply: {kind: Pod}`:                        `the object has no "apiVersion"`,
		`create: [a]`:                               `"create" takes a mapping, not a list`,
		`create: {spec: {size: .inf}}`:              `".inf" is not a number that JSON has`,
		`create: &a {spec: *a}`:                     `the alias *a contains itself`,
		`wait: 1s: 2s`:                              `not valid YAML`,
	} {
		_, err := loadText(t, scenarioHead+"target: target.yaml\nsteps:\n  - create:\n  - "+step+"\n")
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "s.yaml:6: ") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant s.yaml:6: %s", step, got, want)
		}
	}
}

func TestAllMistakesComeAtOnce(t *testing.T) {
	_, err := loadText(t, scenarioHead+`target: target.yaml
options: {retires: 1, mode: fsat}
without: [sheduler]
pods: [{containers: {app: {runs: [{exit: 1, startError: x}]}}}]
steps: [wiat]
---
apiVersion: podsim/v2
kind: Scenario
target: box
steps: [create, {do: anything}]
`)
	want := `s.yaml:4: unknown "mode" value "fsat"; did you mean "fast"?
s.yaml:4: unknown option "retires"; did you mean "retries"?
s.yaml:5: unknown stand-in "sheduler"; did you mean "scheduler"?
s.yaml:6: "startError" and "exit" contradict each other; give one of them
s.yaml:7: unknown verb "wiat"; did you mean "wait"?
s.yaml:9: unknown apiVersion "podsim/v2"; did you mean "podsim/v1"?
s.yaml:11: unknown target "box"; give the path of a Target file`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func TestValidateInGo(t *testing.T) {
	s := scenarios.Scenario{Name: "go", Steps: []scenarios.Step{{Evict: &scenarios.Evict{By: "apj"}}}}
	if got, want := fmt.Sprint(s.Validate()), `scenario "go": steps.0.evict.by: unknown "by" value "apj"; did you mean `+
		`"api"?`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTargetFile(t *testing.T) {
	target, err := scenarios.LoadTarget("testdata/format/target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	process := target.Controller.Processes[0]
	got := fmt.Sprintln(target.Name, target.CRDs, process.Env["DEBUG"], strings.HasSuffix(process.Dir, "format"),
		target.Controller.Webhooks,
		target.Options[0], target.Actions["suspend"].Steps, target.Rules.Invariants[0].Guarantee, target.Exploration.ExitCodes)
	want := "box [testdata/format/crd.yaml] true true map[webhook-service:hooks] {retries 2 [] 3 []} " +
		"[patch: {merge: {spec: {replicas: 0}}}] At all times: size(pods) <= 1 [42]\n"
	if got != want {
		t.Errorf("\n got %swant %s", got, want)
	}
}

func TestTargetFileMistakes(t *testing.T) {
	clean := readText(t, "testdata/format/target.yaml")
	for _, c := range []struct{ old, wrong, want string }{
		{"[crd.yaml]", "[crds.yaml]", `4: crds.yaml: no such file or folder; did you mean "crd.yaml"?`},
		{"[crd.yaml]", "[pod.yaml]", `4: "pod.yaml" holds no CustomResourceDefinition`},
		{"DEBUG: true", `DEBUG: "${option.mod}"`, `6: unknown option "mod"; did you mean "mode"?`},
		{"tcp: health", "tcp: 70000", `6: a port's number is from 1 to 65535, not "70000"`},
		{"tcp: health", "tcp: helth", `6: unknown port "helth"; did you mean "health"?`},
		{"{webhook-service: hooks}", "skip", `7: "webhooks" takes "strip" or a mapping of Services to ports, not "skip"`},
		{"system/manager", "manager", `8: "serviceAccount" takes namespace/name, not "manager"`},
		{"default: 3", "default: x", `11: "retries" takes a whole number, not "x"`},
		{"{patch: {merge: {spec: {replicas: 0}}}}", "{do: suspend}", `15: the action "suspend" runs itself`},
		{"terminal: [Failed", "terminal: [Faild", `19: unknown phase "Faild"; did you mean "Failed"?`},
		{"size(pods) <= 1", "size(pods)", `24: CEL "size(pods)" gives a int, not a bool`},
		{"goes-quiet", "goes-quite", `26: unknown check "goes-quite"; did you mean "goes-quiet"?`},
		{"node/delete", "nod", `27: unknown fault "nod"; did you mean "node"?`},
		{"node/delete", "node/delte", `27: unknown "node" fault "delte"; did you mean "delete"?`},
		{"node/delete", "do/resume", `27: unknown "do" fault "resume"; choose from suspend`},
	} {
		_, err := scenarios.Loader{FS: formatFiles(t, "t.yaml", strings.Replace(clean, c.old, c.wrong, 1))}.Target("t.yaml")
		if want := "t.yaml:" + c.want; fmt.Sprint(err) != want {
			t.Errorf("\n got %v\nwant %s", err, want)
		}
	}
}

func TestAMisspeltTargetKindIsOneMistake(t *testing.T) {
	wrong := strings.Replace(readText(t, "testdata/format/target.yaml"), "kind: Target", "kind: Traget", 1)
	_, _, err := scenarios.Loader{FS: formatFiles(t, "t.yaml", wrong)}.Lint("t.yaml")
	if want := `t.yaml:2: unknown kind "Traget"; did you mean "Target"?`; fmt.Sprint(err) != want {
		t.Errorf("\n got %v\nwant %s", err, want)
	}
}

func TestASampleThatNoCRDServes(t *testing.T) {
	target := strings.Replace(readText(t, "testdata/format/target.yaml"), "kind: Box", "kind: Bax", 1)
	_, err := scenarios.Loader{FS: formatFiles(t, "target.yaml", target, "s.yaml",
		scenarioHead+"target: target.yaml\nsteps: [create]")}.Load("s.yaml")
	if want := `target "box": its sample is of the unknown kind "example.com/v1 Bax"; did you mean "example.com/v1 ` +
		`Box"?`; fmt.Sprint(err) != want {
		t.Errorf("\n got %v\nwant %s", err, want)
	}
}

func TestManifests(t *testing.T) {
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"
	loader := scenarios.Loader{FS: formatFiles(t,
		"m/a.yaml", fmt.Sprintf("---\n"+configMap+"\n---\n{apiVersion: v1, kind: List, items: ["+configMap+"]}\n---\n", "a", "b"),
		"m/c.json", `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "c"}}`,
		"m/kustomization.yaml", "resources: [a.yaml]",
		"bad.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n---\nkind: Pod\n",
	)}
	objects, err := loader.Manifests("m")
	var names string
	for _, object := range objects {
		names += object.GetName()
	}
	if names != "abc" || err != nil {
		t.Errorf("got %q, %v; want abc", names, err)
	}
	if _, err := loader.Manifests("bad.yaml"); fmt.Sprint(err) != `bad.yaml:5: the object has no "apiVersion"` {
		t.Errorf("got %v", err)
	}
}
