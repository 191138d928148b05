package workspacetest_test

import (
	"testing"

	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
)

// For a longer search, give -rapid.checks and -rapid.seed.
func TestInvariantsHoldUnderGeneratedFaults(t *testing.T) {
	explore.Check(t, workspacetest.Target(), explore.Options{TargetName: "workspace", Runs: 200, Seed: 1})
}

// These findings turn on an order within one millisecond, which only the memory backend repeats.
func TestFindingsStayFixed(t *testing.T) {
	podsimtest.Suite{Target: workspacetest.Target()}.RunFiles(t, "testdata")
}
