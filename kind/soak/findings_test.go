package soak_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// twiceFragile breaks a second guarantee by the very write that breaks the first.
func twiceFragile() *scenarios.Target {
	target := fragile()
	second := target.Rules.Invariants[len(target.Rules.Invariants)-1]
	second.Name = "behind-another"
	target.Rules.Invariants = append(target.Rules.Invariants, second)
	return target
}

func starving(expected ...*scenarios.Scenario) soak.Options {
	return soak.Options{
		Seed: 4, Duration: 45 * time.Minute, Storm: 15 * time.Second, Objects: 3,
		Weights: map[string]int{"oomKill": 200}, Expected: expected,
	}
}

func expecting(target *scenarios.Target, name string, steps ...scenarios.Step) *scenarios.Scenario {
	steps = append([]scenarios.Step{{Create: &scenarios.Fields{}}}, steps...)
	return &scenarios.Scenario{Name: "known", Target: target, ExpectFailure: name, Steps: steps}
}

var oomKill = scenarios.Step{OOMKill: &scenarios.Container{}}

func TestKeepingGoingReportsEachSymptomOnce(t *testing.T) {
	o, found := starving(), []string{}
	o.KeepGoing, o.Found = true, func(r *soak.Report) error {
		f := r.Result.Failure
		if found = append(found, f.Violation.Invariant); f.Index != len(r.Result.Trace.Entries)-1 {
			t.Errorf("the trace of %s goes on after it", f.Summary)
		}
		return r.Save(t.TempDir())
	}
	report := run(t, twiceFragile(), o)
	if !slices.Equal(found, []string{"never-starved", "behind-another"}) || len(report.Findings) != 2 {
		t.Fatalf("found %v:\n%s", found, report)
	}
	if a, b := report.Findings[0].Count, report.Findings[1].Count; a < 3 || a != b || len(report.Rounds) < 2 || report.CutShort != 1 ||
		report.Result.Verdict != scenarios.Failed || report.Result.Simulated < o.Duration {
		t.Errorf("it did not go on to the end, and fail:\n%s", report)
	}
}

func TestAControllerThatDiesIsStartedAfresh(t *testing.T) {
	target := fragile()
	target.Controller = sim.Controller{Run: func(ctx context.Context, _ *rest.Config, _ sim.Env) error {
		select {
		case <-ctx.Done():
		case <-time.After(10 * time.Second):
		}
		return nil
	}}
	weights := only(target, map[string]int{"kill": 1})
	report := run(t, target, soak.Options{Duration: 25 * time.Second, Objects: 1, KeepGoing: true, Weights: weights})
	if f := report.Findings; len(f) != 1 || f[0].Invariant != properties.KeepsRunning || f[0].Count != 3 || report.CutShort != 3 {
		t.Errorf("%s\n%s", report.Result.Report(""), report)
	}
}

func TestAFindingThatCannotBeKeptEndsTheSoak(t *testing.T) {
	o, full := starving(), errors.New("the disk is full")
	o.KeepGoing, o.Found = true, func(*soak.Report) error { return full }
	if _, err := soak.Run(t.Context(), fragile(), o); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestAnExpectedFailureIsCountedAndPasses(t *testing.T) {
	target := fragile()
	report := run(t, target, starving(expecting(target, "never-starved", oomKill)))
	if report.Result.Verdict != scenarios.Passed || len(report.Findings) != 1 || report.Findings[0].Count < 3 || len(report.Rounds) < 2 ||
		!strings.Contains(report.String(), "× never-starved: one did (known)") {
		t.Errorf("%s\n%s", report.Result.Report(""), report)
	}
}

func TestAnExpectedFailureHidesNoOther(t *testing.T) {
	target := twiceFragile()
	report := run(t, target, starving(expecting(target, "never-starved", oomKill)))
	if f := report.Result.Failure; f == nil || f.Violation == nil || f.Violation.Invariant != "behind-another" || len(report.Rounds) > 1 {
		t.Errorf("%s\n%s", report.Result.Report(""), report)
	}
}

func TestAScenarioThatDoesNotShowItsFailureExcusesNothing(t *testing.T) {
	target := fragile()
	report := run(t, target, starving(
		expecting(target, "never-starved"), expecting(target, properties.Converges, oomKill), expecting(target, properties.SameOutcome),
		expecting(&scenarios.Target{Name: "another"}, "never-starved", oomKill),
	))
	want := []string{"no longer breaks never-starved", "fails otherwise: never-starved", "compares runs"}
	if !slices.EqualFunc(report.NotExpected, want, strings.Contains) || report.Result.Verdict != scenarios.Failed {
		t.Errorf("%s", report)
	}
}

func TestWhatBreaksInACalmIsCountedForEachObject(t *testing.T) {
	target := fragile()
	target.Rules.Invariants = append(target.Rules.Invariants, properties.Invariant{
		Name: "impossible", Guarantee: "Nothing can keep this.",
		Eventually: func(*properties.State) error { return errors.New("it is not so") },
	})
	report := run(t, target, soak.Options{
		Duration: 3 * time.Minute, Storm: 5 * time.Second, Calm: time.Minute, Objects: 3, KeepGoing: true,
		Weights: only(target, map[string]int{"api/error": 1}),
	})
	// The first calm ends its round, and the second is gone through.
	if f := report.Findings; len(f) != 1 || f[0].Invariant != "impossible" || f[0].Count < 5 ||
		report.CutShort != 1 || len(report.Rounds) == 0 {
		t.Errorf("%s", report)
	}
}
