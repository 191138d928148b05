package soak_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/podsim/podsim/controller/workspace"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

func TestAnActionGoesOnlyToTheObjectsThatItFits(t *testing.T) {
	onPrebuild := func(_ context.Context, _ sim.Env, subject *trace.Object, _ map[string]string) error {
		if got := trace.As[workspace.Workspace](subject).Spec.Type; got != workspace.Prebuild {
			return fmt.Errorf("it ran on a %s", got)
		}
		return nil
	}
	target := workspacetest.Target()
	target.Actions = map[string]scenarios.Action{
		"some": {When: fmt.Sprintf("object.spec.type == '%s'", workspace.Prebuild), Run: onPrebuild},
		"none": {When: "object.spec.owner == 'nobody'", Run: onPrebuild},
	}
	weights := only(target, map[string]int{"do/some": 1, "do/none": 1})
	report := run(t, target, soak.Options{Seed: 1, Duration: time.Minute, Storm: time.Minute, Objects: 8, Weights: weights})
	if report.Result.Verdict != scenarios.Passed || report.Actions["do/some"] == 0 ||
		!strings.Contains(report.String(), "Never run:   none\n") {
		t.Errorf("%s\n%s", report.Result.Report(""), report)
	}
}
