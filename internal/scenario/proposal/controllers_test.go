package proposal_test

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/proposal"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/sim"
)

var seeds = flag.Int("seeds", 2, "how many runs of each reference controller a block is made from")

func TestRunsPassUnderTheBlockThatTheyGave(t *testing.T) {
	for _, fresh := range []func() *model.Target{workspacetest.Target, taskruntest.Target, devworkspacetest.Target, membersettest.Target} {
		target := fresh()
		t.Run(target.Name, func(t *testing.T) {
			target.Rules = properties.Rules{Phase: target.Rules.Phase}
			if *seeds < proposal.EnoughRuns {
				target.Actions = nil // each costs a run before the first seed
			}
			explorer, made := explore.New(target, explore.Options{}), runs{}
			var played []*scenarios.Result
			for seed := range *seeds {
				result, err := explorer.Run(t.Context(), uint64(seed+1))
				if err != nil || result.Verdict != scenarios.Passed {
					t.Fatalf("seed %d: %v, %+v", seed+1, err, result)
				}
				// A few runs count many times over, to pass for evidence.
				made[result.Trace], played = 1 + proposal.EnoughRuns / *seeds, append(played, result)
			}
			block := new(made.seen(target)).Block(target)
			if t.Log(block); !strings.Contains(block, "transitions:") {
				t.Fatal("no transitions are proposed")
			}
			crds, _ := filepath.Abs("../../../controller/" + target.Name + "/config/crd")
			file := fmt.Sprintf("%scrds: [%q]\nsample: %s\n%s", targetHead, crds, manifest.JSON(target.Sample), block)
			if target.Rules.Phase != nil { // a file cannot give Go's function, which is put back below
				file += "phase: object.kind + ''\n"
			}
			pasted := fresh()
			pasted.Rules = load(t, file).Rules
			pasted.Rules.Phase = target.Rules.Phase
			for _, result := range played {
				for _, v := range pasted.Judge(result.Trace) {
					t.Error(v)
				}
				// Played as a file, a generated scenario also fails if one of its faults finds nothing to strike.
				if with := failureOf(t, result, pasted); with != "" && with != failureOf(t, result, target) {
					t.Error(with)
				}
			}
		})
	}
}

// failureOf plays a run again with some target, and returns why it failed, or "".
func failureOf(t *testing.T, played *scenarios.Result, target *model.Target) string {
	played.Scenario.Target = target
	if f := scenarios.Run(t.Context(), played.Scenario, scenarios.RunOptions{Seed: &played.Trace.Header.Seed}).Failure; f != nil {
		return f.Summary
	}
	return ""
}

// walking returns a controller that takes each subject through some states.
func walking(states ...string) sim.Controller {
	blank := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Thing"}}
	}
	return sim.Controller{Manager: func(mgr ctrl.Manager, _ sim.Env) error {
		step := func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			thing := blank()
			err := mgr.GetClient().Get(ctx, req.NamespacedName, thing)
			if done, _, _ := unstructured.NestedInt64(thing.Object, "status", "done"); err == nil && int(done) < len(states) {
				thing.Object["status"] = map[string]any{"state": states[done], "done": done + 1}
				err = mgr.GetClient().Update(ctx, thing)
			}
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.NewControllerManagedBy(mgr).For(blank()).Complete(reconcile.Func(step))
	}}
}

func TestAPastedBlockCatchesAControllerThatLeavesATerminalPhase(t *testing.T) {
	run := func(block string, states ...string) *scenarios.Result {
		target := load(t, thingFile+block)
		target.Controller = walking(states...)
		steps := []scenarios.Step{{Create: &scenarios.Fields{}}, {Wait: new(time.Minute)}}
		return scenarios.Run(t.Context(), &scenarios.Scenario{Name: "life", Target: target, Steps: steps}, scenarios.RunOptions{})
	}
	good, bad := []string{"Working", "Done"}, []string{"Working", "Done", "Working", "Done"}
	block := propose(t, "", runs{run("", good...).Trace: proposal.EnoughRuns})
	for _, result := range []*scenarios.Result{run(block, good...), run("", bad...)} {
		if result.Verdict != scenarios.Passed {
			t.Fatal(result.Failure.Summary)
		}
	}
	if f := run(block, bad...).Failure; f == nil || f.Violation == nil || f.Violation.Invariant != properties.TerminalIsFinal {
		t.Errorf("the failure is %+v under:\n%s", f, block)
	}
}
