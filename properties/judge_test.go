package properties_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

var forward = properties.Rules{
	Transitions: map[string][]string{"": {"Pending"}, "Pending": {"Running", "Done"}, "Running": {"Done"}},
	Settled:     []string{"Running", "Done"},
}

func TestPhases(t *testing.T) {
	newTrace().phases("", "Pending", "Pending", "Running").mark(trace.Settled).breaks(t, forward, "", "")
	newTrace().phases("Running").breaks(t, forward, properties.LegalTransitions, "it may begin in Pending")
	newTrace().phases("Pending", "Running", "Pending").breaks(t, forward, properties.LegalTransitions,
		"only Done may follow Running (controller wrote Widget/w at 2s)")
	newTrace().phases("Pending", "").breaks(t, forward, properties.LegalTransitions, "to no phase")
	newTrace().phases("Done", "Running").breaks(t, properties.Rules{Terminal: []string{"Done"}},
		properties.TerminalIsFinal, "from Done to Running")
	newTrace().phases("Pending").mark(trace.Settled).breaks(t, forward, properties.Converges, "still in Pending")
}

// Whatever the graph, and however subjects interleave, each is charged with its own first illegal step and no other.
func TestTheFirstIllegalStepOfEachSubjectIsReported(t *testing.T) {
	phases := []string{"A", "B", "C"}
	rapid.Check(t, func(t *rapid.T) {
		rules := properties.Rules{Transitions: map[string][]string{}}
		for _, from := range append(phases, "") {
			rules.Transitions[from] = rapid.SliceOfN(rapid.SampledFrom(phases), 0, 4).Draw(t, "after "+from)
		}
		s, at, charged := newTrace(), map[string]string{}, map[string]bool{}
		var want, got []int
		for i := range rapid.IntRange(1, 12).Draw(t, "writes") {
			name, to := rapid.SampledFrom([]string{"x", "y"}).Draw(t, "subject"), rapid.SampledFrom(phases).Draw(t, "phase")
			if to != at[name] && !slices.Contains(rules.Transitions[at[name]], to) && !charged[name] {
				want, charged[name] = append(want, i), true
			}
			at[name] = to
			s.write(trace.ActorController, widget(name, fields{"phase": to}))
		}
		for _, v := range s.judge(rules) {
			got = append(got, v.Index)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("violations at %v, want %v", got, want)
		}
	})
}

// TestMain seeds rapid, unless its flag says otherwise.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the flag exists, and takes a number
	m.Run()
}

func TestWhatSticks(t *testing.T) {
	rules := properties.Rules{Sticky: []properties.Sticky{{Field: "status.url"}, {Name: "first-failure", Condition: "Failed"}}}
	writes := func(statuses ...fields) *testTrace {
		s := newTrace()
		for _, status := range statuses {
			s.write(trace.ActorController, widget("w", status))
		}
		return s
	}
	failed := func(status, message string) fields {
		return fields{"conditions": []any{fields{"type": "Failed", "status": status, "message": message}}}
	}
	writes(fields{"url": ""}, fields{"url": "a"}, fields{"url": "a", "other": "x"}).breaks(t, rules, "", "")
	writes(fields{"url": "a"}, fields{"url": "b"}).breaks(t, rules, "status.url-stays", `was "a", and became "b"`)
	writes(fields{"url": "a"}, fields{}).breaks(t, rules, "status.url-stays", "became unset")
	writes(failed("False", "x"), failed("False", "y"), failed("True", "z")).breaks(t, rules, "", "")
	writes(failed("True", "oom"), failed("True", "exit")).breaks(t, rules, "first-failure", "oom")
	writes(failed("True", "oom"), failed("False", "oom")).breaks(t, rules, "first-failure", "unset")
}

func TestAlwaysAndEventuallyInCEL(t *testing.T) {
	rules := properties.Rules{Invariants: []properties.Invariant{
		{Name: "one-pod", Always: properties.MustCEL("size(pods) <= 1")},
		{Name: "had-a-pod", Eventually: properties.MustCEL("phase != 'Running' || size(allPods) > 0")},
	}}
	running := func() *testTrace { return newTrace().phases("Running") }
	running().write("a", pod("p", "w")).remove("p").write("a", pod("q", "w")).write("a", pod("r", "other")).
		mark(trace.Settled).breaks(t, rules, "", "")
	running().write("a", pod("p", "w")).write("rival", pod("grandchild", "p")).breaks(t, rules, "one-pod", "rival wrote Pod/grandchild")
	running().breaks(t, rules, "", "")
	running().mark(trace.Settled).breaks(t, rules, "had-a-pod", "is false")

	unguarded := properties.Rules{Invariants: []properties.Invariant{{Name: "url", Always: properties.MustCEL("object.status.url != ''")}}}
	running().breaks(t, unguarded, "url", "guard it with has()")
}

func TestBadCELIsRefused(t *testing.T) {
	for source, says := range map[string]string{"size(pods": "column", "size(pods)": "not a bool", "nodes == []": "undeclared"} {
		if _, err := properties.CEL(source); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", source, err, says)
		}
	}
	dear := properties.MustCEL("lists.range(200).all(a, lists.range(200).all(b, lists.range(200).all(c, c >= 0)))")
	rules := properties.Rules{Invariants: []properties.Invariant{{Name: "dear", Always: dear}}}
	newTrace().phases("A").breaks(t, rules, "dear", "cost limit")
}

func TestDeletion(t *testing.T) {
	var none properties.Rules
	newTrace().write(trace.ActorController, widget("w", nil, held)).write(trace.ActorScenario, widget("w", nil, held, terminating)).
		mark(trace.Settled).breaks(t, none, properties.DeletionFinishes, "podsim.test/hold")
	newTrace().write(trace.ActorScenario, widget("w", nil, held)).write(trace.ActorScenario, widget("w", nil, held, terminating)).
		mark(trace.Settled).breaks(t, none, "", "") // the scenario's own finalizer

	orphaned := func() *testTrace { return newTrace().phases("A").write("a", pod("p", "w", terminating)).remove("w") }
	orphaned().mark(trace.Settled).breaks(t, none, properties.NothingLeftBehind, "left Pod/p")
	orphaned().remove("p").mark(trace.Settled).breaks(t, none, "", "")
	orphaned().fault("node/down", "Node/node-1").mark(trace.Settled).breaks(t, none, "", "")
	orphaned().fault("node/down", "Node/node-1").fault("node/up", "Node/node-1").mark(trace.Settled).
		breaks(t, none, properties.NothingLeftBehind, "")
}

func TestGoingQuiet(t *testing.T) {
	var none properties.Rules
	busy := func() *testTrace { return newTrace().phases(slices.Repeat([]string{"A"}, 12)...) }
	busy().mark(trace.Settled).breaks(t, none, properties.GoesQuiet, "12 times")
	busy().write(trace.ActorKubelet, pod("p", "w")).phases("A").mark(trace.Settled).breaks(t, none, "", "")
	echo := trace.NewObject(&unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": "Endpoints",
		"metadata": fields{"name": "s", "uid": "s", "labels": fields{"endpoints.kubernetes.io/managed-by": "endpoint-controller"}},
	}})
	busy().write("endpoints", echo).phases("A").mark(trace.Settled).breaks(t, none, properties.GoesQuiet, "13 times")

	ended := busy().mark(trace.Settled)
	ended.Entries[len(ended.Entries)-1].At = time.Hour
	ended.breaks(t, none, "", "")
}

func TestADefectIsAViolation(t *testing.T) {
	panicked := trace.Entry{Change: trace.Change{Type: trace.Misbehaved}, Defect: &trace.Defect{Kind: trace.Panic, Summary: "boom"}}
	newTrace().add(panicked).breaks(t, properties.Rules{}, properties.NoPanic, "boom")
}

func TestAGapExcusesOnlyWhatFallsInIt(t *testing.T) {
	newTrace().phases("Pending", "Done").mark(trace.Gap).phases("Running").mark(trace.Resynced).phases("Running", "Pending").
		breaks(t, forward, properties.LegalTransitions, "from Running to Pending")
}

func TestOnlyUndisturbedTimeCounts(t *testing.T) {
	var got []time.Duration
	rules := properties.Rules{Invariants: []properties.Invariant{{Name: "clock", Always: func(s *properties.State) error {
		got = append(got, s.Undisturbed()/time.Second)
		return nil
	}}}}
	newTrace().phases("A", "A").mark(trace.Impaired).phases("A").mark(trace.Restored).phases("A", "A").
		fault("api/error", "").phases("A").judge(rules)
	if want := []time.Duration{0, 1, 0, 1, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("got %d seconds, want %d", got, want)
	}
}

func TestPruningForgetsOnlyWhatCanBreakNothing(t *testing.T) {
	s := newTrace().write("a", widget("clean", nil)).remove("clean").phases("A").write("a", pod("p", "w")).remove("w")
	judge := properties.NewJudge(properties.Rules{}, widgetKind, s.Header)
	for _, entry := range s.Entries {
		judge.Observe(entry)
	}
	judge.Prune()
	if kept, _ := judge.World().Last("clean"); kept != nil {
		t.Error("a subject that left nothing is remembered")
	}
	if v := judge.Unsettled(); v == nil || v.Invariant != properties.NothingLeftBehind {
		t.Errorf("got %v, want the pod that was left", v)
	}
}
