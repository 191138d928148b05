// Package jobcontroller_test runs Kubernetes' own Job controller, as a program, under podsim.
package jobcontroller_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios/podsimtest"
)

func TestJobController(t *testing.T) {
	target, err := podsimtest.LoadTarget("target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// A program needs a cluster to itself, so there is a server for each of the two subtests.
	suite := podsimtest.Suite{Target: target, Backend: podsimtest.Envtest(podsimtest.EnvtestOptions{Servers: 2})}
	t.Cleanup(func() {
		if err := suite.Backend.Close(); err != nil {
			t.Error(err)
		}
	})
	start := suite.Try(t, suite.Parse(t, "settle: 0s\nsteps: [wait: 1ms]"))
	if start.Failure != nil && strings.Contains(start.Failure.Summary, exec.ErrNotFound.Error()) {
		t.Skipf("setup-envtest provides no kube-controller-manager: %s", start.Failure.Summary)
	}

	t.Run("scenarios", func(t *testing.T) {
		t.Parallel()
		suite.RunFiles(t, "scenarios")
	})
	t.Run("exploration", func(t *testing.T) {
		t.Parallel()
		suite.Explore(t, podsimtest.ExploreOptions{Runs: 3, Seed: 1, TargetName: "../target.yaml"})
	})
}
