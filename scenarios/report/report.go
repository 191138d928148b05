package report

import (
	"fmt"
	"strings"

	"github.com/podsim/podsim/scenarios"
)

// A Report is the results of some runs.
type Report struct {
	Results []*scenarios.Result
	// Replay, if set, returns the command that runs a scenario again.
	Replay func(*scenarios.Result) string
}

// Count returns how many results have a verdict.
func (r Report) Count(verdict scenarios.Verdict) int {
	count := 0
	for _, result := range r.Results {
		if result.Verdict == verdict {
			count++
		}
	}
	return count
}

// Summary counts the verdicts in a line, such as "24 passed, 1 failed".
func (r Report) Summary() string {
	parts := []string{fmt.Sprintf("%d passed", r.Count(scenarios.Passed))}
	for _, verdict := range []scenarios.Verdict{scenarios.Failed, scenarios.Skipped} {
		if count := r.Count(verdict); count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, verdict))
		}
	}
	if count := r.Count(scenarios.Errored); count > 0 {
		parts = append(parts, fmt.Sprintf("%d could not run", count))
	}
	return strings.Join(parts, ", ")
}

func (r Report) replay(result *scenarios.Result) string {
	if r.Replay == nil {
		return ""
	}
	return r.Replay(result)
}

func targetName(result *scenarios.Result) string {
	if result.Scenario.Target == nil {
		return ""
	}
	return result.Scenario.Target.Name
}
