package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/internal/mutants"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/catalog"
)

var originals = map[string]func() *scenarios.Target{
	"devworkspace": devworkspacetest.Target,
	"memberset":    membersettest.Target,
	"taskrun":      taskruntest.Target,
	"workspace":    workspacetest.Target,
}

// A mission is one hunt's terms. Its budget is in runs and not in time, so that every machine gets one result.
type mission struct {
	seed uint64
	runs int
	// ruleFree takes the rules and hints from each target.
	ruleFree bool
}

// A catch says what noticed a mutant.
type catch struct {
	// Invariant is what exploration broke, in run number Runs and then in Steps steps. It is "" if nothing.
	Invariant   string
	Runs, Steps int
	// Finding is its file, for whoever runs one worker by hand.
	Finding string
	// ScenarioFails is set if the scenario that the mutant names does, by an expectation or an invariant.
	ScenarioFails bool
}

// withoutRules leaves a target what it needs to run, its sample's variants and its actions.
func withoutRules(t *scenarios.Target) *scenarios.Target {
	t.Rules, t.Settle, t.Exploration = properties.Rules{}, 0, scenarios.Exploration{Variants: t.Exploration.Variants}
	for i, option := range t.Options {
		t.Options[i] = scenarios.Param{Name: option.Name, Type: option.Type, Default: option.Default}
	}
	return t
}

func (m mission) target(of func() *scenarios.Target) *scenarios.Target {
	if m.ruleFree {
		return withoutRules(of())
	}
	return of()
}

func (m mission) explore(ctx context.Context, target *scenarios.Target, failFast bool) (*campaign.Summary, error) {
	return campaign.Run(ctx, campaign.Options{
		Start: campaign.InProcess(explorer.New(target, explorer.Options{TargetName: target.Name})), Workers: 1,
		Scope: campaign.Scope{FirstSeed: m.seed, Runs: m.runs}, FailFast: failFast,
	})
}

func (m mission) hunt(ctx context.Context, mutant mutants.Mutant) (catch, error) {
	target := m.target(mutated[mutant.ID()])
	if !m.ruleFree && mutant.Invariant != "" && !guarantees(target, mutant.Invariant) {
		return catch{}, fmt.Errorf("the target has no invariant %q", mutant.Invariant)
	}
	found, err := m.byExploration(ctx, target, m.target(originals[mutant.Controller]))
	if err != nil || mutant.Scenario == "" || m.ruleFree {
		return found, err
	}
	named, err := scenarios.Loader{FS: catalog.FS, Default: target}.Load(path.Join(mutant.Controller, mutant.Scenario+".yaml"))
	if err != nil {
		return found, err
	}
	found.ScenarioFails = failsOnItsMerits(scenarios.Run(ctx, named[0], scenarios.RunOptions{}))
	return found, nil
}

// failsOnItsMerits is false of a scenario that fails only because a fault found nothing to strike.
func failsOnItsMerits(r *scenarios.Result) bool {
	if r.Verdict != scenarios.Failed {
		return false
	}
	return r.Failure.Violation != nil || strings.HasPrefix(r.Failure.StepText, "expect:") ||
		strings.HasPrefix(r.Failure.StepText, "never:") && r.Failure.Object != nil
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
func (m mission) byExploration(ctx context.Context, target, original *scenarios.Target) (catch, error) {
	summary, err := m.explore(ctx, target, true)
	if err != nil || len(summary.Findings) == 0 {
		return catch{}, cmp.Or(err, ctx.Err())
	}
	found := summary.Findings[0]
	const file = "finding.yaml"
	shrunk, err := scenarios.Loader{Default: original, FS: fstest.MapFS{file: {Data: []byte(found.Scenario)}}}.Load(file)
	if err != nil {
		return catch{}, err
	}
	if control := scenarios.Run(ctx, shrunk[0], scenarios.RunOptions{}); control.Failure != nil && control.Failure.Violation != nil {
		return catch{}, fmt.Errorf("the controller fails without the mutation too:\n%s\n%s", found.Scenario, control.Report(""))
	}
	if found.Flaky != "" {
		return catch{}, fmt.Errorf("the finding does not fail from its file:\n%s\n%s", found.Scenario, found.Flaky)
	}
	return catch{Invariant: found.Invariant, Runs: found.Run, Steps: len(shrunk[0].Steps), Finding: found.Scenario}, nil
}

// survive explores an unchanged controller, in which any finding is a false alarm or a defect of its own.
func (m mission) survive(ctx context.Context, controller string) error {
	summary, err := m.explore(ctx, m.target(originals[controller]), false)
	var text strings.Builder
	for _, found := range summary.Findings {
		fmt.Fprintf(&text, "%s, and %d in all:\n%s\n%s%s\n", found.Headline(), found.Runs, found.Scenario, found.Report, found.Flaky)
	}
	fmt.Printf("%s%s: %d runs, %d skipped, %d findings; judged %v\n",
		&text, controller, summary.Coverage.Runs, summary.Skipped, len(summary.Findings), summary.Coverage.Judged)
	if len(summary.Findings) > 0 {
		return errors.Join(err, fmt.Errorf("the unchanged %s did not survive", controller))
	}
	return cmp.Or(err, ctx.Err())
}
