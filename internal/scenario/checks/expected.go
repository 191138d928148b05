package checks

import (
	"fmt"

	"github.com/podsim/podsim/internal/scenario/result"
)

// asExpected passes a run that broke what its scenario expects it to, and fails one that broke nothing.
func asExpected(r *result.Result) *result.Result {
	switch expected := r.Scenario.ExpectFailure; {
	case expected == "":
	case r.Verdict == result.Passed:
		r.Verdict, r.Failure = result.Failed, &result.Failure{
			Pos: r.Scenario.Pos, Index: len(r.Trace.Entries),
			Summary: fmt.Sprintf(`it was expected to break %q, and did not; if that defect is fixed, remove "expectFailure"`, expected),
		}
	case r.Verdict == result.Failed && r.Failure.Violation != nil && r.Failure.Violation.Invariant == expected:
		r.Verdict, r.Expected, r.Failure = result.Passed, r.Failure, nil
	}
	return r
}
