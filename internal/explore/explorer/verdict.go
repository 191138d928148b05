package explorer

import (
	"fmt"
	"time"

	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// unjudged returns an error if a run was not skipped, and yet neither passed nor broke an invariant.
func unjudged(result *run) error {
	if result.Verdict == scenarios.Passed || result.Verdict == scenarios.Skipped || broken(result) != "" {
		return nil
	}
	file, _ := result.Scenario.YAML() // a generated scenario always encodes
	return fmt.Errorf("%s\nin this generated scenario:\n%s", result.Failure.Summary, findingfile.Listing(result.Scenario.Target, file))
}

// broken returns the name of the invariant that a run broke, or "".
func broken(result *run) string {
	if result.Verdict != scenarios.Failed || result.Failure.Violation == nil {
		return ""
	}
	return result.Failure.Violation.Invariant
}

// recoverable is false after a run that may have left a goroutine spinning, and takes seconds to repeat.
func recoverable(result *run) bool {
	return broken(result) != properties.NoHang || waitedForAnAnswer(result)
}

// waitedForAnAnswer reports whether a hang was found after a fault had held a call for minutes. Such a run ends in good order.
func waitedForAnAnswer(result *run) (held bool) {
	const long = 5 * time.Minute
	found := result.Failure.Violation.Entry.At
	for _, entry := range result.Trace.Entries {
		switch {
		case entry.Type == trace.Restored && entry.At < found:
			held = false
		case entry.Fault != nil && entry.Fault.Kind == "answer/hang" && found-entry.At >= long:
			held = true
		}
	}
	return held
}
