package explore_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/sim"
)

var everyStep = []string{
	"exit", "oomKill", "loseContainer", "probe", "kill", "evict", "delete", "patch", "do", "node", "api", "watch", "controller",
}

func avoiding(more ...string) *scenarios.Target {
	target := onepod.Target(onepod.Flaws{})
	target.Exploration.Avoid = slices.Concat(everyStep, more)
	return target
}

func TestExploringNothingFails(t *testing.T) {
	o := explore.Options{Runs: 10, Seed: 1}
	mentions(t, check(t, avoiding("steps", "create", "pods"), o).failure, "avoids every fault")
	mentions(t, check(t, avoiding("steps", "pods"), o).failure, "no fault fired in 10 runs")
}

func TestPodScriptsAloneCanBeExplored(t *testing.T) {
	w := check(t, avoiding("steps", "create"), explore.Options{Runs: 20, Seed: 1, Out: t.TempDir()})
	mentions(t, w.logged, "20 runs in", "pods/")
}

// spoiling is the memory backend, but for the runs that spoil gives an error for.
type spoiling struct {
	sim.Backend
	spoil func() error
}

func (b spoiling) Run(ctx context.Context, spec *sim.Spec, drive func(context.Context, *sim.Cluster) error) error {
	return errors.Join(b.Backend.Run(ctx, spec, drive), b.spoil())
}

func TestRunsThatAreAllSkippedFail(t *testing.T) {
	generated := false
	backend := spoiling{sim.Memory(), func() error { return map[bool]error{true: runspec.Unsupported("not here")}[generated] }}
	o := explore.Options{Backend: backend, Runs: 5, Seed: 1, Narrate: func(s *scenarios.Scenario) { generated = s.Seed != nil }}
	mentions(t, check(t, onepod.Target(onepod.Flaws{}), o).failure, "no run was finished, of 5 runs")
}

// broken is the memory backend until it has made some runs, and then fails.
type broken struct {
	sim.Backend
	left *int
}

func (b broken) Run(ctx context.Context, spec *sim.Spec, drive func(context.Context, *sim.Cluster) error) error {
	if *b.left--; *b.left < 0 {
		return errors.New("out of order")
	}
	return b.Backend.Run(ctx, spec, drive)
}

func TestARunThatCannotBeJudgedEndsTheExplorationAtAnyStage(t *testing.T) {
	target := onepod.Target(onepod.Flaws{Misread: blindToOOM})
	target.Exploration.Avoid = slices.DeleteFunc(slices.Clone(everyStep), func(verb string) bool { return verb == "oomKill" })
	const plenty = 10_000
	left := plenty
	o := explore.Options{Backend: broken{sim.Memory(), &left}, Runs: 100, Seed: 1, Out: t.TempDir(), FailFast: true}
	mentions(t, check(t, target, o).failure, "broke running-has-a-pod")
	all := plenty - left
	for _, left = range []int{0, 1, all / 4, all / 2, all - 1} {
		o.Out = t.TempDir()
		failure := check(t, target, o).failure
		if files, _ := os.ReadDir(o.Out); !strings.Contains(failure, "out of order") || len(files) > 0 {
			t.Errorf("it wrote %d files, and said:\n%s", len(files), failure)
		}
	}
}
