package soak_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

func avoiding(names ...string) *scenarios.Target {
	target := workspacetest.Target()
	target.Exploration.Avoid = names
	return target
}

func TestAvoidTakesTheNamesOfExploration(t *testing.T) {
	for avoid, want := range map[string]string{
		"pods/pull": "pull/error pull/rateLimited pull/slow", "pods/onTerm": "onTerm/slow", "pods/sandbox": "sandbox/error",
		"pods": "onTerm/slow pull/error pull/rateLimited pull/slow sandbox/error volumes/error",
		"kill": "kill kill/sandbox", "delete/force": "delete/force", "pods/runs": "",
	} {
		var off []string
		for name, weight := range soak.Faults(avoiding(avoid)) {
			if weight == 0 {
				off = append(off, name)
			}
		}
		if slices.Sort(off); strings.Join(off, " ") != want {
			t.Errorf("%s turns off %q, want %q", avoid, off, want)
		}
	}
	every := avoiding("exit", "oomKill", "loseContainer", "probe", "kill", "evict", "delete", "do", "node", "api", "watch",
		"controller", "pods")
	if _, err := soak.Run(t.Context(), every,
		soak.Options{Duration: time.Minute}); err == nil || !strings.Contains(err.Error(), "judge nothing") {
		t.Errorf("with every verb avoided: %v", err)
	}
}

func TestAvoidedCreationsAndDeletionsOfSubjects(t *testing.T) {
	o := soak.Options{Seed: 1, Duration: 10 * time.Minute, Storm: time.Minute, Objects: 3}
	for avoid, want := range map[string]scenarios.Verdict{"delete/subject": scenarios.Passed, "delete/owned": scenarios.Failed} {
		kept := avoiding(avoid)
		kept.Rules.Invariants = append(kept.Rules.Invariants, properties.Invariant{Name: "kept", Always: func(s *properties.State) error {
			if s.Entry.Object == s.Object && s.Entry.Actor == trace.ActorScenario && s.Object.Meta().DeletionTimestamp != nil &&
				s.Previous().Meta().DeletionTimestamp == nil {
				return errors.New("the soak deleted it")
			}
			return nil
		}})
		if report := run(t, kept, o); report.Result.Verdict != want {
			t.Errorf("avoiding %s: %s", avoid, report.Result.Report(""))
		}
	}
	single := avoiding("create")
	single.Rules.Invariants = append(single.Rules.Invariants, properties.Invariant{Name: "single", Always: func(s *properties.State) error {
		if len(s.World.List(single.Kind())) > 1 {
			return errors.New("there are several")
		}
		return nil
	}})
	o.Objects = 0
	if report := run(t, single, o); report.Result.Verdict != scenarios.Passed || report.Created < 2 {
		t.Errorf("want one after another:\n%s\n%s", report.Result.Report(""), report)
	}
}

func TestASoakThatJudgedNothingDoesNotPass(t *testing.T) {
	with := func(c sim.Controller) *scenarios.Target {
		whole := workspacetest.Target()
		return &scenarios.Target{Name: "bare", FS: whole.FS, CRDs: whole.CRDs, Sample: whole.Sample, Controller: c}
	}
	idle := sim.Controller{Run: func(ctx context.Context, _ *rest.Config, _ sim.Env) error { <-ctx.Done(); return nil }}
	pods := &scenarios.Target{Sample: scenarios.Fields{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "p"},
		"spec": map[string]any{"containers": []any{map[string]any{"name": "app", "image": "app"}}},
	}}
	for want, c := range map[string]struct {
		target  *scenarios.Target
		weights map[string]int
	}{
		"has no controller":    {target: with(sim.Controller{})},
		"never made a request": {target: with(idle)},
		"no fault fired":       {pods, only(pods, map[string]int{"api/error": 1, "watch/hold": 1, "controller/stop": 1, "probe": 1})},
	} {
		result := run(t, c.target, soak.Options{Duration: time.Minute, Objects: 2, Weights: c.weights}).Result
		if result.Verdict != scenarios.Errored || !strings.Contains(result.Failure.Summary, want) {
			t.Errorf("want an error with %q, got %s", want, result.Report(""))
		}
	}
}

func TestTheScenarioHasACauseThatStruckAnotherObject(t *testing.T) {
	target := workspacetest.Target()
	starved := func(o *trace.Object) bool {
		return slices.ContainsFunc(o.Pod().Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.State.Terminated != nil && c.State.Terminated.Reason == "OOMKilled"
		})
	}
	target.Rules.Invariants = append(target.Rules.Invariants, properties.Invariant{Name: "quiet-neighbours",
		Always: func(s *properties.State) error {
			if len(s.Pods()) == 0 && slices.ContainsFunc(s.World.List(schema.GroupKind{Kind: "Pod"}), starved) && s.Phase == "" {
				return errors.New("it was created while another's pod had starved")
			}
			return nil
		}})
	weights := only(target, map[string]int{"oomKill": 1})
	report := run(t, target, soak.Options{Seed: 1, Duration: 100 * time.Hour, Pace: 200 * time.Millisecond, Objects: 4, Weights: weights})
	dir := t.TempDir()
	if err := report.Save(dir); err != nil || !report.Reproduces {
		t.Fatalf("%v: %s", err, report.Result.Report(""))
	}
	file := filepath.Join(dir, soak.ScenarioFile)
	loaded, err := scenarios.Loader{Default: target}.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
	if result.Failure == nil || result.Failure.Violation == nil || result.Failure.Violation.Invariant != "quiet-neighbours" {
		t.Errorf("the scenario gave %s", result.Report(""))
	}

	other := t.TempDir()
	if err := os.Rename(file, filepath.Join(other, soak.ScenarioFile)); err != nil {
		t.Fatal(err)
	}
	err = report.Save(other)
	if files, _ := os.ReadDir(other); err == nil || len(files) != 1 {
		t.Errorf("saving over a scenario gave %v, and left %d files", err, len(files))
	}
}
