package podsimtest_test

import (
	"context"
	"fmt"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/podsimtest"
)

// In a test, suite.RunFiles(t, "testdata") does the same, with a subtest for each scenario.
func ExampleSuite() {
	suite := podsimtest.Suite{Target: &podsimtest.Target{
		Controller: podsimtest.Controller{Manager: reapWithManager},
		Sample:     podsimtest.MustSample("testdata/pod.yaml"),
	}}
	for _, scenario := range suite.MustLoad("testdata") {
		fmt.Println(scenario.Name, scenarios.Run(context.Background(), scenario, scenarios.RunOptions{}).Verdict)
	}
	// Output:
	// a-refused-deletion-is-retried passed
	// a-restart-catches-up passed
}
