package main

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/internal/mutants"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/catalog"
	"github.com/podsim/podsim/scenarios/explore"
)

var originals = map[string]func() *scenarios.Target{
	"devworkspace": devworkspacetest.Target,
	"memberset":    membersettest.Target,
	"taskrun":      taskruntest.Target,
	"workspace":    workspacetest.Target,
}

// budget is the seeds that exploration may use. It is not a time, so that every machine gets one result.
type budget struct{ first, runs uint64 }

// A catch says what noticed a mutant.
type catch struct {
	// Invariant is what exploration broke, in run number Runs and then in Steps steps. It is "" if nothing.
	Invariant   string
	Runs, Steps int
	// ScenarioFails is set if the scenario that the mutant names does.
	ScenarioFails bool
}

func hunt(ctx context.Context, m mutants.Mutant, b budget) (catch, error) {
	target := mutated[m.ID()]()
	if m.Invariant != "" && !guarantees(target, m.Invariant) {
		return catch{}, fmt.Errorf("the target has no invariant %q", m.Invariant)
	}
	found, err := byExploration(ctx, target, originals[m.Controller](), b)
	if err != nil || m.Scenario == "" {
		return found, err
	}
	loader := scenarios.Loader{FS: catalog.FS, Targets: map[string]*scenarios.Target{m.Controller: target}}
	named, err := loader.Load(path.Join(m.Controller, m.Scenario+".yaml"))
	if err != nil {
		return found, err
	}
	found.ScenarioFails = scenarios.Run(ctx, named[0], scenarios.RunOptions{}).Verdict == scenarios.Failed
	return found, nil
}

func guarantees(target *scenarios.Target, name string) bool {
	names := append(properties.BuiltIn(), properties.LegalTransitions, properties.TerminalIsFinal)
	for _, sticky := range target.Rules.Sticky {
		names = append(names, sticky.Name)
	}
	for _, invariant := range target.Rules.Invariants {
		names = append(names, invariant.Name)
	}
	return slices.Contains(names, name)
}

// byExploration knows nothing of the mutant but its target. A finding counts only if the original
// controller passes it.
func byExploration(ctx context.Context, target, original *scenarios.Target, b budget) (catch, error) {
	explorer := explore.New(target, explore.Options{TargetName: target.Name})
	for run := range b.runs {
		outcome, err := explorer.Try(ctx, b.first+run, nil)
		if err != nil {
			return catch{}, err
		}
		if outcome.Finding == nil {
			continue
		}
		shrunk := *outcome.Finding.Result.Scenario
		shrunk.Target = original
		if control := scenarios.Run(ctx, &shrunk, scenarios.RunOptions{}); control.Failure != nil && control.Failure.Violation != nil {
			file, _ := shrunk.YAML() // A generated scenario always encodes.
			return catch{}, fmt.Errorf("the controller fails without the mutation too:\n%s\n%s", file, control.Report(""))
		}
		return catch{Invariant: outcome.Finding.Invariant, Runs: int(run) + 1, Steps: len(shrunk.Steps)}, nil //nolint:gosec // It is small.
	}
	return catch{}, ctx.Err()
}
