package explore_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
)

// blindToOOM takes a pod that was killed for want of memory to be running still.
func blindToOOM(pod *corev1.Pod, phase string) string {
	if pod != nil && len(pod.Status.ContainerStatuses) > 0 {
		if end := pod.Status.ContainerStatuses[0].State.Terminated; end != nil && end.Reason == "OOMKilled" {
			return "Running"
		}
	}
	return phase
}

// witness stands in for the test that Check reports to.
type witness struct {
	*testing.T
	logged, failure string
}

func (w *witness) Logf(format string, args ...any) { w.logged += fmt.Sprintf(format, args...) + "\n" }

func (w *witness) Fatalf(format string, args ...any) {
	if w.failure += fmt.Sprintf(format, args...); strings.HasPrefix(w.failure, "the worker is done") {
		w.FailNow()
	}
}

func check(t *testing.T, target *scenarios.Target, o explore.Options) *witness {
	t.Helper()
	w := &witness{T: t}
	explore.Check(w, target, o)
	return w
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestASoundControllerPassesAndIsToldWhatWasCovered(t *testing.T) {
	w := check(t, onepod.Target(onepod.Flaws{}), explore.Options{Runs: 150, Seed: 1, Out: t.TempDir()})
	if w.failure != "" {
		t.Fatal(w.failure)
	}
	mentions(t, w.logged, "node/shutdown", "node/pressure")
	mentions(t, w.logged, "150 runs in", "controller/crash", "node/reboot", "Phase-by-fault pairs reached")
}

func TestAFindingIsAShortFileThatFailsOnlyTheFlawedController(t *testing.T) {
	flawed, out := onepod.Target(onepod.Flaws{Misread: blindToOOM}), t.TempDir()
	w := check(t, flawed, explore.Options{Runs: 1000, Seed: 1, Out: out, FailFast: true})
	mentions(t, w.failure, "broke running-has-a-pod", "oomKill", filepath.Join(out, "running-has-a-pod.yaml"), "-rapid.seed=")

	for target, want := range map[*scenarios.Target]scenarios.Verdict{flawed: scenarios.Failed,
		onepod.Target(onepod.Flaws{}): scenarios.Passed} {
		found, err := scenarios.Loader{Default: target}.Load(out)
		if err != nil {
			t.Fatal(err)
		}
		if causes := len(found[0].Steps) + len(found[0].Pods); causes != 2 {
			t.Errorf("it has %d steps and scripts, where a creation and a kill would do:\n%s", causes, w.failure)
		}
		if result := scenarios.Run(t.Context(), found[0], scenarios.RunOptions{}); result.Verdict != want {
			t.Errorf("%s, want %s:\n%s", result.Verdict, want, result.Report(""))
		}
	}
}

func TestAvoidedFaultsAreNotGenerated(t *testing.T) {
	target := onepod.Target(onepod.Flaws{Misread: blindToOOM})
	target.Exploration.Avoid = []string{"oomKill", "pods/runs", "node", "api/error"}
	w := check(t, target, explore.Options{Runs: 100, Seed: 1, Out: t.TempDir()})
	if w.failure != "" || strings.Contains(w.logged, "node/") || strings.Contains(w.logged, "api/error") {
		t.Error(w.failure, w.logged)
	}
	mentions(t, w.logged, "api/lostResponse")
}

func TestRapidsFlagsWinOverTheOptions(t *testing.T) {
	// A flag that has been given stays so, which is why this test uses a flag set of its own.
	original := flag.CommandLine
	defer func() { flag.CommandLine = original }()
	flag.CommandLine = flag.NewFlagSet("test", flag.ContinueOnError)
	original.VisitAll(func(f *flag.Flag) { flag.Var(f.Value, f.Name, f.Usage) })
	checks := flag.Lookup("rapid.checks").Value
	defer checks.Set(checks.String()) //nolint:errcheck // It takes its own text.
	if err := flag.CommandLine.Parse([]string{"-rapid.checks=3"}); err != nil {
		t.Fatal(err)
	}
	mentions(t, check(t, onepod.Target(onepod.Flaws{}), explore.Options{Runs: 50, Seed: 1}).logged, "3 runs in")
}

func TestAFailureThatDoesNotRecurShowsWhereTwoRunsPart(t *testing.T) {
	spoiled := false // outlives a run, as a package-level variable would
	target := onepod.Target(onepod.Flaws{Misread: func(_ *corev1.Pod, phase string) string {
		if phase == "Running" && !spoiled {
			spoiled = true
			return "Lost"
		}
		return phase
	}})
	w := check(t, target, explore.Options{Runs: 10, Seed: 1, Out: t.TempDir()})
	mentions(t, w.failure, "did not recur", "not deterministic", "part at write", "Lost")
}

func TestAPassingRunThatDoesNotReplayIsNoticed(t *testing.T) {
	reconciles := 0
	target := onepod.Target(onepod.Flaws{Around: func(ctx context.Context, c client.Client,
		reconcile func() (ctrl.Result, error)) (ctrl.Result, error) {
		reconciles++
		note := &corev1.ConfigMap{}
		note.Namespace, note.Name = "podsim", fmt.Sprint("note-", reconciles)
		_ = c.Create(ctx, note) // a fault may fail it
		return reconcile()
	}})
	target.Rules.Waive = properties.Comparisons() // It makes more notes under faults, which is a finding.
	outcome, err := explore.New(target, explore.Options{}).Try(t.Context(), 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, outcome.Divergence, "not deterministic", "ConfigMap/note-")
}

func TestTheControllerIsNotBlamedForWhatPodsimCannotOrder(t *testing.T) {
	reconciles := 0
	target := onepod.Target(onepod.Flaws{Around: func(ctx context.Context, c client.Client,
		reconcile func() (ctrl.Result, error)) (ctrl.Result, error) {
		reconciles++
		var twins sync.WaitGroup
		for range 2 {
			note := &corev1.ConfigMap{}
			note.Namespace, note.Name = "podsim", fmt.Sprint("note-", reconciles)
			twins.Go(func() { _ = c.Create(ctx, note) }) // one of them fails
		}
		twins.Wait()
		return reconcile()
	}})
	target.Rules.Waive = properties.Comparisons() // It makes more notes under faults, which is a finding.
	outcome, err := explore.New(target, explore.Options{}).Try(t.Context(), 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, outcome.Divergence, `podsim cannot order identical "create configmaps" requests`, "ConfigMap/note-")
	if strings.Contains(outcome.Divergence, "not deterministic") {
		t.Errorf("the controller is blamed: %s", outcome.Divergence)
	}
}

func TestAKnownViolationIsCountedAndNotShrunkAgain(t *testing.T) {
	explorer := explore.New(onepod.Target(onepod.Flaws{Misread: blindToOOM}), explore.Options{})
	for seed := uint64(1); seed < 1000; seed++ {
		outcome, err := explorer.Try(t.Context(), seed, []string{"running-has-a-pod"})
		if err != nil || outcome.Invariant == "running-has-a-pod" && outcome.Finding != nil {
			t.Fatalf("seed %d: %v, %+v", seed, err, outcome.Finding)
		}
		if outcome.Invariant == "running-has-a-pod" {
			return
		}
	}
	t.Error("the flaw was never met")
}

// A finding's file is worth something only if podsim run does what exploration did.
func TestAGeneratedRunIsRepeatedByItsFile(t *testing.T) {
	target, folder := onepod.Target(onepod.Flaws{}), t.TempDir()
	explorer := explore.New(target, explore.Options{})
	for seed := uint64(1); seed <= 60; seed++ {
		generated, err := explorer.Run(t.Context(), seed)
		if err != nil {
			t.Fatal(err)
		}
		file, _ := generated.Scenario.YAML()
		path := filepath.Join(folder, "generated.yaml")
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := scenarios.Loader{Default: target}.Load(path)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, file)
		}
		again := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
		if again.Verdict != scenarios.Passed || !reflect.DeepEqual(writes(again), writes(generated)) {
			t.Errorf("seed %d goes differently from its file:\n%s\n%s", seed, file, again.Report(""))
		}
	}
}

func writes(result *scenarios.Result) (who []string) {
	for _, entry := range result.Trace.Entries {
		if entry.Object != nil && !entry.Object.IsChatter() {
			who = append(who, fmt.Sprint(entry.Actor, entry.Type, entry.Object))
		}
	}
	return who
}

func TestSavingNeverOverwritesAnotherFinding(t *testing.T) {
	folder := t.TempDir()
	for i, text := range []string{"first", "second", "first"} {
		path, err := findingfile.Save(folder, "found", []byte(text))
		saved, _ := os.ReadFile(path)
		if want := []string{"found.yaml", "found-2.yaml", "found.yaml"}[i]; err != nil || filepath.Base(path) != want ||
			!bytes.Equal(saved, []byte(text)) {
			t.Errorf("%s went to %s, want %s: %v", text, path, want, err)
		}
	}
}
