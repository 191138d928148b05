package verbs_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/format"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const podTarget = `
apiVersion: podsim/v1
kind: Target
sample: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
`

const neverMarked = `invariants: [{name: unmarked, always: "!has(object.metadata.labels) || !('marked' in object.metadata.labels)"}]`

func load(more, steps string) ([]*scenarios.Scenario, error) {
	return scenarios.Loader{FS: fstest.MapFS{
		"t.yaml": {Data: []byte(podTarget + more)},
		"s.yaml": {Data: []byte("apiVersion: podsim/v1\nkind: Scenario\ntarget: t.yaml\nsteps: " + steps)},
	}}.Load("s.yaml")
}

func mustLoad(t *testing.T, more, steps string) *scenarios.Scenario {
	t.Helper()
	loaded, err := load(more, steps)
	if err != nil {
		t.Fatal(err)
	}
	return loaded[0]
}

func TestEachFieldOfAStepIsAVerb(t *testing.T) {
	for _, field := range yamlfile.FieldsOf(reflect.TypeFor[verbs.Step]()) {
		var step verbs.Step
		reflect.ValueOf(&step).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if step.Verb() != field.Name {
			t.Errorf("a step with %s has the verb %q", field.Name, step.Verb())
		}
	}
}

type randomDice struct{ *rand.Rand }

func (d randomDice) Roll(_ string, sides int) int { return d.IntN(sides) }

// What is drawn is saved in findings, which must load. What undoes it must too, and must not need undoing itself.
func TestEachFaultDrawsStepsThatAFileCanHold(t *testing.T) {
	scenario := mustLoad(t, "actions: {idle: [wait: 1s]}", "[create]")
	write := runspec.Request{Verb: runspec.Update, Resource: "pods"}
	for _, brief := range []bool{false, true} {
		known := &verbs.Knowledge{
			Actions: scenario.Target.Actions, Writes: []runspec.Request{write}, Lags: []time.Duration{time.Second}, Brief: brief,
		}
		for _, fault := range verbs.Faults(known) {
			dice, steps := randomDice{rand.New(rand.NewPCG(1, 1))}, slices.Clone(scenario.Steps)
			for range 20 {
				for _, step := range fault.Draw(dice) {
					undos := verbs.Of(step).Undo()
					steps = slices.Concat(steps, []verbs.Step{step}, undos, verbs.Of(step).Simpler())
					if slices.ContainsFunc(undos, func(undo verbs.Step) bool { return verbs.Of(undo).Undo() != nil }) {
						t.Errorf("what undoes %s lasts", step)
					}
					if brief && fault.SoakWeight > 0 && (undos != nil) != (fault.SoakLasts > 0) {
						t.Errorf("a soak has %s last %s, and it is undone by %v", step, fault.SoakLasts, undos)
					}
				}
			}
			lines := make([]string, len(steps))
			for i, step := range steps {
				lines[i] = "{" + verbs.Line(step) + "}"
			}
			for i, step := range mustLoad(t, "actions: {idle: [wait: 1s]}", "["+strings.Join(lines, ", ")+"]").Steps {
				if got, want := verbs.Line(step), verbs.Line(steps[i]); got != want {
					t.Errorf("%s: %s was read as %s", fault.Name, want, got)
				}
			}
			if soaks := fault.SoakWeight > 0; soaks && (fault.Aim == verbs.AtNewSubject || fault.Aim == verbs.AtOwned) {
				t.Errorf("a soak cannot aim %s", fault.Name)
			}
		}
	}
}

func TestOutagesFollowTheFaultsOfATrace(t *testing.T) {
	for actions, want := range map[string]verbs.Outage{
		"down":                           verbs.KubeletStopped,
		"delete up":                      0,
		"down stopRuntime up":            verbs.RuntimeStopped,
		"down stopRuntime startRuntime":  verbs.KubeletStopped,
		"cordon down stopRuntime reboot": verbs.Cordoned,
		"cordon uncordon":                0,
	} {
		var outages verbs.Outages
		for action := range strings.FieldsSeq(actions) {
			outages.Observe(trace.Fault{Kind: "node/" + action, Object: "Node/a"})
		}
		for _, outage := range []verbs.Outage{verbs.KubeletStopped, verbs.RuntimeStopped, verbs.Cordoned} {
			if got := outages.Has("a", outage); got != (want&outage != 0) || outages.Has("b", outage) {
				t.Errorf("after %s, outage %d is %t", actions, outage, got)
			}
		}
	}
}

// The tests below use the verb of label_test.go.

func TestANewVerbIsReadCheckedAndDescribed(t *testing.T) {
	for steps, want := range map[string]string{
		"[create, lable: a]":                                `unknown verb "lable"; did you mean "label"?`,
		"[create, label: {key: a, valeu: b}]":               `did you mean "value"?`,
		"[create, label: {key: a, value: b, remove: true}]": `"remove" and "value" contradict each other`,
		"[label: a]": `the step needs an "object"`,
	} {
		if _, err := load("", steps); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", steps, err, want)
		}
	}
	mustLoad(t, "exploration: {avoid: [label]}", "[create]")
	for _, help := range []string{"Puts a label on an object.", "Takes it off."} {
		if !bytes.Contains(format.ScenarioSchema(), []byte(help)) {
			t.Errorf("the schema lacks %q", help)
		}
	}
}

func TestANewVerbIsPlayedAndJudged(t *testing.T) {
	scenario := mustLoad(t, "", "[create, wait: 1m, label: a, expect: {match: {metadata: {labels: {a: ''}}}}]")
	undisturbed := time.Duration(-1)
	scenario.Target = &scenarios.Target{Sample: scenario.Target.Sample, Rules: properties.Rules{Invariants: []properties.Invariant{{
		Name: "watch", Monitor: func() properties.Check {
			return func(s *properties.State) error {
				if s.Entry.Fault != nil {
					undisturbed = s.Undisturbed()
				}
				return nil
			}
		},
	}}}}
	if result := scenarios.Run(t.Context(), scenario, scenarios.RunOptions{}); result.Verdict != scenarios.Passed || undisturbed != 0 {
		t.Errorf("the judge counted %s undisturbed at the fault: %s", undisturbed, result.Report(""))
	}
}

// withRealNodes is the memory backend, but for what it says of itself.
type withRealNodes struct{ sim.Backend }

func (withRealNodes) Capabilities() sim.Capabilities {
	return sim.Capabilities{VirtualClock: true, RealNodes: true}
}

func TestAStepThatIsUnavailableSkipsItsScenarioBeforeItBegins(t *testing.T) {
	for _, steps := range []string{"[create, label: a]", "[create, do: mark]"} {
		scenario := mustLoad(t, "actions: {mark: [label: a]}", steps)
		result := scenarios.Run(t.Context(), scenario, scenarios.RunOptions{Backend: withRealNodes{sim.Memory()}})
		if result.Verdict != scenarios.Skipped || result.Failure.Summary != "no labels on real nodes" || len(result.Trace.Entries) > 0 {
			t.Errorf("%s: %s", steps, result)
		}
	}
}

func TestANewVerbIsExploredAndShrunk(t *testing.T) {
	explorer := explore.New(mustLoad(t, neverMarked, "[create]").Target, explore.Options{})
	for seed := uint64(1); seed <= 50; seed++ {
		outcome, err := explorer.Try(t.Context(), seed, nil)
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Finding != nil {
			if got, want := fmt.Sprint(outcome.Finding.Result.Scenario.Steps), "[create: {} label: {key: marked}]"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			return
		}
	}
	t.Error("nothing was found")
}

func TestANewVerbIsSoakedAndUndone(t *testing.T) {
	target := mustLoad(t, strings.Replace(neverMarked, "always", "eventually", 1), "[create]").Target
	report, err := soak.Run(t.Context(), target,
		soak.Options{Duration: time.Minute, Objects: 2, Seed: 1, Weights: map[string]int{"node": 0}})
	if err != nil {
		t.Fatal(err)
	}
	if report.Result.Verdict != scenarios.Passed || report.Faults["label"] == 0 || report.Faults["label/remove"] > 0 {
		t.Errorf("%s\n%s", report, report.Result.Report(""))
	}
}
