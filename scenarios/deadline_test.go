package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
)

func TestADeadlineInATargetFile(t *testing.T) {
	running := func(within string) *scenarios.Target {
		return mustLoadTarget(t, podHead+`invariants: [{name: starts, eventually: "phase == 'Running'", within: `+within+"}]")
	}
	const slowPull = "pods: [{containers: {app: {pull: {takes: 2m}}}}]"
	checkAll(t, []runCase{
		{name: "met", target: running("3m"), steps: "create: {}", more: slowPull},
		{name: "missed", target: running("1m"), steps: "create: {}", more: slowPull, want: scenarios.Failed, says: "starts: "},
	})
	for entry, want := range map[string]string{
		`always: "true", within: 1m`:      `"within" is a deadline for "eventually"`,
		`eventually: "true", within: -1s`: `"within" cannot be negative`,
		`eventually: "true", within: 0s`:  `"within" must be longer than zero`,
	} {
		if _, err := loadTarget(podHead + "invariants: [{name: a, " + entry + "}]"); !strings.Contains(fmt.Sprint(err), "t.yaml:5: "+want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}
