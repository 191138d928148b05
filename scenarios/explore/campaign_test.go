package explore_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/sim/trace"
)

// twoFlaws has two defects that break one invariant with one symptom: it misreads an OOM kill, and a pod that has gone.
func twoFlaws() *scenarios.Target {
	target := onepod.Target(onepod.Flaws{Misread: func(pod *corev1.Pod, phase string) string {
		if pod == nil {
			return "Running"
		}
		return blindToOOM(pod, phase)
	}})
	target.Exploration.Avoid = strings.Fields("api watch controller node pods evict patch probe create delete/subject loseContainer")
	return target
}

func summarised(t *testing.T, target *scenarios.Target, o explore.Options) (*witness, campaign.Summary) {
	t.Helper()
	o.Summary = t.TempDir()
	w := check(t, target, o)
	var summary campaign.Summary
	text, err := os.ReadFile(filepath.Join(o.Summary, "summary.json"))
	if err != nil || json.Unmarshal(text, &summary) != nil {
		t.Fatalf("%v, %s", err, w.failure)
	}
	return w, summary
}

func causes(summary campaign.Summary) (all []string) {
	for _, found := range summary.Findings {
		all = append(all, found.String())
	}
	return all
}

func TestFindingsAreToldApartByCauseAndCanBeExpected(t *testing.T) {
	o := explore.Options{Runs: 50, Seed: 1, Out: t.TempDir()}
	_, summary := summarised(t, twoFlaws(), o)
	if got := strings.Join(causes(summary), ", "); got != "running-has-a-pod after oomKill, running-has-a-pod after delete" {
		t.Fatalf("it found %s", got)
	}
	for i, found := range summary.Findings {
		expected := strings.Replace(found.Scenario, "steps:", "expectFailure: running-has-a-pod\nsteps:", 1)
		if err := os.WriteFile(found.File, []byte(expected), 0o600); err != nil {
			t.Fatal(err)
		}
		w, again := summarised(t, twoFlaws(), o)
		left := len(summary.Findings) - 1 - i
		if len(again.Findings) != left || (w.failure == "") != (left == 0) || again.Expected[0].Runs == 0 {
			t.Errorf("with %d expected: %v, %s%s", i+1, causes(again), w.logged, w.failure)
		}
	}
	mentions(t, check(t, onepod.Target(onepod.Flaws{}), explore.Options{Runs: 10, Seed: 1, Out: o.Out}).logged, "no longer breaks")
}

func TestWhatBreaksInEveryRunHidesNothing(t *testing.T) {
	target := twoFlaws()
	never := properties.Invariant{Name: "never-runs", Always: properties.MustCEL("phase != 'Running'")}
	target.Rules.Invariants = append(target.Rules.Invariants, never)
	w, summary := summarised(t, target, explore.Options{Runs: 40, Seed: 1, Out: t.TempDir()})
	mentions(t, strings.Join(causes(summary), ", "), "never-runs, ", "running-has-a-pod after oomKill")
	mentions(t, w.failure, "A run without faults broke never-runs", "it breaks never-runs first")
}

func TestTheSystematicPassFindsAWriteThatIsNotRetried(t *testing.T) {
	target := onepod.Target(onepod.Flaws{
		Around: func(_ context.Context, _ client.Client, reconcile func() (ctrl.Result, error)) (ctrl.Result, error) {
			result, _ := reconcile()
			return result, nil
		},
	})
	target.Rules = properties.Rules{}
	html, traces := t.TempDir(), t.TempDir()
	t.Setenv("PODSIM_HTML", html)
	t.Setenv("PODSIM_TRACE", traces)
	w, summary := summarised(t, target, explore.Options{Runs: 1000, Seed: 1, Out: t.TempDir(), FailFast: true})
	if mentions(t, w.failure, "broke same-outcome", "api: {verb: create, resource: pods"); len(summary.Stages) != 1 {
		t.Errorf("it took %v", summary.Stages)
	}
	pages, _ := filepath.Glob(filepath.Join(html, "*", "index.html"))
	files, _ := filepath.Glob(filepath.Join(traces, "*.jsonl"))
	if len(pages) != 1 || len(files) != 1 {
		t.Fatalf("it kept %q and %q", pages, files)
	}
	file, err := os.Open(files[0])
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if stored, err := trace.Read(files[0], file); err != nil || len(target.Judge(stored)) != 1 {
		t.Errorf("the trace does not fail: %v", err)
	}
}

func TestAnActionFromTheSchemaFindsADefect(t *testing.T) {
	target := onepod.Target(onepod.Flaws{
		Around: func(ctx context.Context, c client.Client, reconcile func() (ctrl.Result, error)) (ctrl.Result, error) {
			task := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "test.podsim.test/v1", "kind": "Task"}}
			err := c.Get(ctx, client.ObjectKey{Namespace: "podsim", Name: "a"}, task)
			if err == nil && task.GetGeneration() > 1 && task.GetDeletionTimestamp() == nil {
				panic("nobody edits a task")
			}
			return reconcile()
		},
	})
	target.Sample["spec"] = map[string]any{"image": "app:1"}
	w := check(t, target, explore.Options{Runs: 200, Seed: 1, Out: t.TempDir(), FailFast: true})
	mentions(t, w.failure, "broke no-panic", "- patch: ")
	mentions(t, w.logged, "Actions from the schema: spec.image")
}

func TestACorpusResumesTheSearch(t *testing.T) {
	o := explore.Options{Runs: 20, Seed: 1, Out: t.TempDir(), Corpus: t.TempDir()}
	_, first := summarised(t, onepod.Target(onepod.Flaws{}), o)
	_, second := summarised(t, onepod.Target(onepod.Flaws{}), o)
	if first.Stages["guided"] > 0 || second.Stages["guided"] == 0 || second.CasesLeft == first.CasesLeft || second.Corpus <= first.Corpus {
		t.Errorf("first %v with %d cases left and %d kept, then %v with %d and %d",
			first.Stages, first.CasesLeft, first.Corpus, second.Stages, second.CasesLeft, second.Corpus)
	}
	file := filepath.Join(o.Corpus, "corpus.json")
	if err := os.WriteFile(file, []byte(`{"format":"podsim/v1 corpus","seeds":`), 0o600); err != nil {
		t.Fatal(err)
	}
	mentions(t, check(t, onepod.Target(onepod.Flaws{}), o).failure, file, "cannot be read")
}

func TestWorkersMakeTheSameRunsAsTheTestItself(t *testing.T) {
	// A worker comes back to the first call, and ends there.
	w, shared := summarised(t, onepod.Target(onepod.Flaws{}), explore.Options{Runs: 100, Seed: 1, Out: t.TempDir(), Processes: 2})
	_, alone := summarised(t, onepod.Target(onepod.Flaws{}), explore.Options{Runs: 100, Seed: 1, Out: t.TempDir()})
	one, _ := json.Marshal(alone.Coverage)
	two, _ := json.Marshal(shared.Coverage)
	if string(one) != string(two) || alone.Stages["guided"] == 0 || w.failure != "" {
		t.Errorf("alone %s\nshared %s\n%s", one, two, w.failure)
	}
	mentions(t, w.logged, "systematic pass: run 1 of 100")
}
