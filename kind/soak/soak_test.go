package soak_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

func run(t *testing.T, target *scenarios.Target, o soak.Options) *soak.Report {
	t.Helper()
	report, err := soak.Run(t.Context(), target, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestACorrectControllerComesThrough(t *testing.T) {
	var progress strings.Builder
	report := run(t, workspacetest.Target(), soak.Options{Seed: 1, Duration: 90 * time.Minute, Storm: time.Minute, Progress: &progress})
	if report.Result.Verdict != scenarios.Passed {
		t.Fatal(report.Result.Report(""))
	}
	if len(report.Rounds) < 3 || report.Fired() < 50 || report.Phases["Running"] < 20 || report.Faults["controller/crash"] == 0 {
		t.Errorf("too little happened:\n%s", report)
	}
	for _, want := range []string{"storm: ", "calm: ", "round 3: converged in "} {
		if !strings.Contains(progress.String(), want) {
			t.Errorf("the progress never said %q", want)
		}
	}
	for _, entry := range report.Result.Trace.Entries {
		if entry.Object != nil && entry.Object.Pod() != nil {
			t.Fatalf("%s is remembered after its round", entry.Object)
		}
	}
}

// only turns off every fault but those given.
func only(target *scenarios.Target, given map[string]int) map[string]int {
	weights := soak.Faults(target)
	for name := range weights {
		weights[name] = given[name]
	}
	return weights
}

func TestItRunsOnEnvtest(t *testing.T) {
	backend, target := sim.Envtest(sim.EnvtestOptions{}), workspacetest.Target()
	defer func() {
		if err := backend.Close(); err != nil {
			t.Error(err)
		}
	}()
	report := run(t, target, soak.Options{
		Backend: backend, Duration: 8 * time.Second, Pace: 200 * time.Millisecond, Calm: 5 * time.Minute, Objects: 3,
		Weights: only(target, map[string]int{"kill": 1, "pull/slow": 1000}), // A slow pull fires however late a pod starts.
	})
	if report.Result.Verdict != scenarios.Passed || len(report.Rounds) != 1 || report.Phases["Stopped"] == 0 || len(report.Left) > 0 {
		t.Errorf("%s\n%s", report.Result.Report(""), report)
	}
}

func TestWeightsChooseTheFaultsAndTheSeedRepeatsThem(t *testing.T) {
	target := workspacetest.Target()
	o := soak.Options{Seed: 2, Duration: 2 * time.Minute, Objects: 3, Weights: only(target, map[string]int{"kill": 10, "node/reboot": 1})}
	first, again := run(t, target, o).Faults, run(t, target, o).Faults
	if len(first) != 2 || first["kill"] <= first["node/reboot"] || !maps.Equal(first, again) {
		t.Errorf("fired %v, then %v", first, again)
	}
}

func TestPressureAndShutdownsAreUndone(t *testing.T) {
	target := workspacetest.Target()
	report := run(t, target, soak.Options{
		Seed: 1, Duration: 10 * time.Minute, Storm: 10 * time.Minute, Objects: 3,
		Weights: only(target, map[string]int{"node/pressure": 1, "node/shutdown": 1}),
	})
	// One node at a time is in trouble, so a second fault shows that the first was undone.
	if report.Result.Verdict != scenarios.Passed || report.Faults["node/pressure"] < 2 || report.Faults["node/shutdown"] < 2 {
		t.Errorf("%s\n%s", report.Result.Report(""), report)
	}
}

// fragile promises what an OOM kill breaks.
func fragile() *scenarios.Target {
	target := workspacetest.Target()
	target.Rules.Invariants = append(target.Rules.Invariants, properties.Invariant{
		Name: "never-starved", Guarantee: "No container runs out of memory.",
		Always: func(s *properties.State) error {
			for _, pod := range s.Pods() {
				for _, c := range pod.Status.ContainerStatuses {
					if ended := c.State.Terminated; ended != nil && ended.Reason == "OOMKilled" && pod.Status.Phase == corev1.PodFailed {
						return errors.New("one did")
					}
				}
			}
			return nil
		},
	})
	return target
}

func TestAViolationLeavesEvidenceThatStandsAlone(t *testing.T) {
	target, dir := fragile(), t.TempDir()
	report := run(t, target, soak.Options{Seed: 4, Duration: 100 * time.Hour, Storm: 10 * time.Second, Objects: 3,
		Weights: map[string]int{"oomKill": 5}})
	if report.Result.Verdict != scenarios.Failed || len(report.Rounds) == 0 {
		t.Fatalf("want a violation after the first round:\n%s", report)
	}
	if text := report.Result.Report(""); strings.Contains(text, "step 0") {
		t.Errorf("the report names a step that the scenario lacks:\n%s", text)
	}
	if err := report.Save(dir); err != nil {
		t.Fatal(err)
	}

	file, err := os.Open(filepath.Join(dir, soak.TraceFile))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stored, err := trace.Read(soak.TraceFile, file)
	if err != nil {
		t.Fatal(err)
	}
	if found := target.Judge(stored); len(found) != 1 || found[0].Invariant != "never-starved" ||
		found[0].Index != report.Result.Failure.Index {
		t.Errorf("the stored trace shows %v", found)
	}

	loaded, err := scenarios.Loader{Default: target}.Load(filepath.Join(dir, soak.ScenarioFile))
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(loaded[0].Description, "with the seed 4.") {
		t.Errorf("its description is %q", loaded[0].Description)
	}
	result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
	if result.Failure == nil || result.Failure.Violation == nil || result.Failure.Violation.Invariant != "never-starved" {
		t.Errorf("the scenario gave %s", result.Report(""))
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, o := range map[string]soak.Options{
		"needs a duration":      {},
		"cannot be negative":    {Duration: time.Minute, Objects: -1},
		`unknown fault "quake"`: {Duration: time.Minute, Weights: map[string]int{"quake": 1}},
		"weight of kill":        {Duration: time.Minute, Weights: map[string]int{"kill": -1}},
		"colour":                {Duration: time.Minute, TargetOptions: map[string]string{"colour": "red"}},
	} {
		if _, err := soak.Run(t.Context(), workspacetest.Target(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
