package proposal_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/proposal"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

const (
	crdFile = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  names: {kind: Thing, plural: things}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	targetHead = "apiVersion: podsim/v1\nkind: Target\n"
	thingFile  = targetHead + "crds: [crd.yaml]\nsample: {apiVersion: example.com/v1, kind: Thing, metadata: {name: a}}\n"
)

func load(t *testing.T, text string) *model.Target {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"crd.yaml": crdFile, "target.yaml": text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	target, err := scenarios.LoadTarget(filepath.Join(dir, "target.yaml"))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return target
}

// life returns a run in which one subject has these statuses, each the inside of a flow mapping, and then rests.
func life(statuses ...string) *trace.Trace {
	run := &trace.Trace{}
	change := trace.Change{Type: trace.Added}
	for _, status := range append([]string{""}, statuses...) {
		object := &unstructured.Unstructured{}
		text := "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a, uid: u}, status: {" + status + "}}"
		if err := yaml.Unmarshal([]byte(text), object); err != nil {
			panic(err)
		}
		change.Object = trace.NewObject(object)
		run.Entries = append(run.Entries, trace.Entry{Change: change})
		change = trace.Change{Type: trace.Modified, Previous: change.Object}
	}
	run.Entries = append(run.Entries, trace.Entry{Change: trace.Change{Type: trace.Settled}})
	return run
}

func through(phases ...string) *trace.Trace {
	for i, phase := range phases {
		phases[i] = fmt.Sprintf("phase: %q", phase)
	}
	return life(phases...)
}

// runs counts how often each was made.
type runs map[*trace.Trace]int

func (r runs) seen(target *model.Target) (seen proposal.Seen) {
	for run, n := range r {
		one := proposal.Observe(target, run)
		for range n {
			seen.Add(one)
		}
	}
	return seen
}

// propose returns the block for a target that declares some rules, less its heading. Pasted, it must load and pass the runs.
func propose(t *testing.T, declared string, r runs) string {
	t.Helper()
	target := load(t, thingFile+declared+"\n")
	block := new(r.seen(target)).Block(target)
	pasted := load(t, thingFile+declared+"\n"+block)
	for run := range r {
		for _, v := range pasted.Judge(run) {
			t.Errorf("%v\nunder:\n%s", v, block)
		}
	}
	if again := new(r.seen(pasted)).Block(pasted); again != "" {
		t.Errorf("after\n%s\nit proposes\n%s", block, again)
	}
	_, rules, _ := strings.Cut(block, "\n")
	return rules
}

func TestAWholeBlock(t *testing.T) {
	const (
		running = `phase: Running, id: x, pod: {name: p}, note: a, restarts: 0, cpu: 500m, conditions: [{type: Ready, status: "True"}]`
		failing = `phase: Failed, id: x, pod: {name: p}, restarts: 0, cpu: 500m, conditions: [{type: Ready, status: "False", reason: Lost}]`
	)
	got := propose(t, "", runs{
		life("phase: Pending", running, failing, failing+", last: word"): 150,
		through("Pending", "Running"):                                    48,
		through("Pending"):                                               2,
	})
	want := `transitions:
  "": [Pending, Failed, Running] # not seen, but a late look could skip to [Failed, Running]
  Failed: []
  Pending: [Running, Failed] # not seen, but a late look could skip to [Failed]
  Running: [Failed]
terminal:
  - Failed # never left, and 150 subjects ended in it
settled:
  - Failed # 150 of 200 subjects
  - Running # 48 of 200 subjects
  - Pending # 2 of 200 subjects: rare, so they may be stuck
sticky:
  - {condition: Ready, status: "False"} # outlasted later changes of the status in 150 subjects
  - {field: status.id} # outlasted later changes of the status in 150 subjects
  - {field: status.pod.name} # outlasted later changes of the status in 150 subjects
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestWhatIsProposed(t *testing.T) {
	plain := runs{life("phase: Up, id: x", "phase: Done, id: x"): 50}
	withReason := func(reason string) string {
		return `conditions: [{type: Lost, status: "True", reason: ` + reason + "}]"
	}
	for _, c := range []struct {
		name, declared string
		runs           runs
		keys, has      string
	}{
		{"all", "", plain, "transitions terminal settled sticky", ""},
		{"too few runs", "", runs{through("Up", "Done"): 49}, "", ""},
		{"too few subjects", "", runs{through("Up", "Done"): 19, {}: 50}, "transitions", "Done: [] # but only 19 got here"},
		{"news keeps coming", "", runs{through("Up", "Done"): 60, through("Up", "Odd"): 1}, "terminal", ""},
		{"one subject left it", "", runs{through("Up", "Done"): 200, through("Up", "Done", "Up", "Done"): 1}, "transitions settled", ""},
		{"no skips in a cycle", "", runs{through("Aa", "Bb", "Cc", "Aa"): 50}, "transitions settled", "Aa: [Bb]\n"},
		{"a phase is lost", "", runs{through("Up", ""): 50}, "phase transitions settled", `- "" # 50 of 50 subjects had no phase`},
		{"declared keys", "terminal: [Done]\nsticky: []", plain, "transitions settled", ""},
		{"declared ways out", "transitions: {Up: [Done], Done: [Up]}", plain, "settled sticky", ""},
		{"a declared phase that never came", "terminal: [Failed]", plain, "settled sticky", "- Failed # 0 of 50"},
		{"one that an invariant names", `invariants: [{name: i, always: "phase != 'Bad'"}]`, plain, "terminal settled sticky", ""},
		{"near spellings", "", runs{life("hosts: a", "hosts: a, n: 1"): 25, life("host: a"): 25}, "", ""},
		{"a reason changes", "", runs{life(withReason("A"), withReason("A")+", n: 1", withReason("B")): 50}, "", ""},
		{"another field", "", runs{life("reason: Why, mode: fast, state: up", "reason: How, mode: slow, state: down"): 50},
			"phase transitions terminal settled", "phase: object.status.state\n"},
		{"one that some lack", "", runs{life("health: red", "health: green"): 50, life(): 2},
			"phase transitions terminal settled", `- "" # 2 of 52`},
		{"no field moves like a phase", "", runs{life("leader: a-0", "leader: a-1, owner: me"): 50}, "", ""},
		{"an open status that lacks it at times", "", runs{through("Up"): 50, life("n: 1"): 2},
			"phase transitions terminal settled", "phase: object.status.phase\n"},
		{"a declared phase", "phase: object.status.step", runs{life("state: up", "state: down"): 50}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			block := propose(t, c.declared, c.runs)
			var keys []string
			for line := range strings.Lines(block) {
				if key, _, _ := strings.Cut(line, ":"); line[0] != ' ' {
					keys = append(keys, key)
				}
			}
			if strings.Join(keys, " ") != c.keys || !strings.Contains(block, c.has) {
				t.Errorf("want the keys %q and %q in:\n%s", c.keys, c.has, block)
			}
		})
	}
}

func TestAnyTextSurvivesAsAPhase(t *testing.T) {
	phases := []string{"True", "null", "a: b", "実行中", "1.0", "~", "<<", "x #y", "[a, b]", `'"`, "*a", " ", "a\nwaive: [x]", "\u2028"}
	want := slices.Sorted(slices.Values(phases))
	rules := load(t, thingFile+propose(t, "", runs{through(phases...): 50})).Rules
	if got := rules.Phases(); !slices.Equal(got, want) || rules.Waive != nil || !slices.Equal(rules.Terminal, []string{"\u2028"}) {
		t.Errorf("got %q, want %q; the rules are %+v", got, want, rules)
	}
}

func TestNothingOfASecretIsKept(t *testing.T) {
	for _, value := range []string{"swordfish", "pin"} {
		status := fmt.Sprintf(`phase: %s, state: %[1]s, %[1]s: a, keys: {%[1]s: a}, conditions: [{type: %[1]s, status: "True"}]`, value)
		run, target := life(status, status+", n: 1"), load(t, thingFile)
		if text, _ := json.Marshal(proposal.Observe(target, run)); !strings.Contains(string(text), value) {
			t.Fatalf("with no Secret, %s lacks %s", text, value)
		}
		secret := &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, Data: map[string][]byte{"k": []byte(value)}}
		run.Entries = append(run.Entries, trace.Entry{Change: trace.Change{Type: trace.Added, Object: trace.NewObject(secret)}})
		if text, _ := json.Marshal(proposal.Observe(target, run)); strings.Contains(string(text), value) {
			t.Errorf("%s shows the Secret", text)
		}
	}
}

func TestRunsAddUpInAnyOrderAndWithinBounds(t *testing.T) {
	target, random := load(t, thingFile), rand.New(rand.NewPCG(1, 1))
	var parts []proposal.Seen
	for i := range 200 {
		status := fmt.Sprintf(`phase: P%d, state: %s, f%d: a, conditions: [{type: C%[1]d, status: "True"}]`,
			i, "ab"[i%2:], random.IntN(300))
		parts = append(parts, proposal.Observe(target, life(status, status+", n: 1")))
	}
	// Each half goes through JSON, as that of a worker does.
	var total func(parts []proposal.Seen) proposal.Seen
	total = func(parts []proposal.Seen) (seen proposal.Seen) {
		if len(parts) == 1 {
			return parts[0]
		}
		cut := 1 + random.IntN(len(parts)-1)
		text, _ := json.Marshal(total(parts[:cut]))
		if err := json.Unmarshal(text, &seen); err != nil {
			t.Fatal(err)
		}
		seen.Add(total(parts[cut:]))
		return seen
	}
	seen := total(parts)
	if seen.Runs != 200 || !seen.Phase.Unfit || len(seen.Fields) != proposal.MaxKeys || seen.Candidates["phase"].Moves != nil {
		t.Errorf("%d runs, %d fields, the phase %v", seen.Runs, len(seen.Fields), seen.Phase)
	}
	want, _ := json.Marshal(seen)
	for range 2 {
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		if got, _ := json.Marshal(total(parts)); string(got) != string(want) {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
}
