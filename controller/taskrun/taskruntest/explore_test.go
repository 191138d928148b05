package taskruntest_test

import (
	"testing"

	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/scenarios/explore"
)

// For a longer search, give -rapid.checks and -rapid.seed.
func TestInvariantsHoldUnderGeneratedFaults(t *testing.T) {
	explore.Check(t, taskruntest.Target(), explore.Options{TargetName: "taskrun", Runs: 200, Seed: 1})
}
