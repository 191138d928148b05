package explore

import (
	"fmt"

	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// unjudged returns an error if a run was not skipped, and yet neither passed nor broke an invariant.
func unjudged(result *scenarios.Result) error {
	if result.Verdict == scenarios.Passed || result.Verdict == scenarios.Skipped || broken(result) != "" {
		return nil
	}
	file, _ := result.Scenario.YAML() // a generated scenario always encodes
	return fmt.Errorf("%s\nin this generated scenario:\n%s", result.Failure.Summary, findingfile.Listing(result.Scenario.Target, file))
}

// broken returns the name of the invariant that a run broke, or "".
func broken(result *scenarios.Result) string {
	if result.Verdict != scenarios.Failed || result.Failure.Violation == nil {
		return ""
	}
	return result.Failure.Violation.Invariant
}

// recoverable is false after a run that may have left a goroutine spinning, and takes seconds to repeat.
func recoverable(result *scenarios.Result) bool { return broken(result) != properties.NoHang }
