package result

import (
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/match"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/unserved"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// A Verdict is how a scenario ended.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed"  // an expectation or an invariant did not hold
	Skipped Verdict = "skipped" // the backend cannot realise it
	Errored Verdict = "error"   // bad input, or a failure of the harness
)

// A Result is what one run of a scenario gave.
type Result struct {
	Scenario *model.Scenario
	Verdict  Verdict
	// Failure says why the verdict is not Passed.
	Failure *Failure
	// Expected is the failure that the scenario's ExpectFailure asks for. The verdict is then Passed.
	Expected *Failure
	// Trace is never nil. Its header has the seed and the backend.
	Trace *trace.Trace
	// Logs are the controller's last log lines.
	Logs []runspec.LogLine
	// Elapsed is real time; Simulated is time on the cluster's clock.
	Elapsed, Simulated time.Duration
	// VirtualClock says that the run was on one.
	VirtualClock bool
	// Watched is how long a real clock ran after the last step. What a later timer would do was not seen.
	Watched time.Duration
	// Unordered names the parts of the controller whose order the seed did not decide, on a virtual clock.
	Unordered []string
	// Unserved tells of the objects that nothing acted on, though something would in a real cluster. It does not bear on the verdict.
	Unserved []unserved.Note
}

// A Failure is why a scenario failed, was skipped or could not run.
type Failure struct {
	// Step is the number of the step that was running, from 1; zero if none was.
	Step int
	// StepText is that step as one line, without the values of Secrets.
	StepText string
	// Pos is that step's place, else that of the pods entry or the scenario.
	Pos verbs.Pos
	// Summary is one line.
	Summary string
	// Object is the version that an expectation or invariant was looking at, if any.
	Object *trace.Object
	// Comparisons set what was expected beside what was seen.
	Comparisons []match.Comparison
	// Violation is set if an invariant broke. Its entry's Defect may carry evidence.
	Violation *properties.Violation
	// Index is the place in the trace at which it failed.
	Index int
	// Twin is set if a check found the violation by comparing this run with another.
	Twin *Twin
}

// A Twin is a run that differs from a failed one in a single respect.
type Twin struct {
	// Label says in which, as the heading of a column: "without the faults on the controller".
	Label string
	Trace *trace.Trace
	// Subject is the last version of its counterpart of the failure's Object.
	Subject *trace.Object
	// Differences are what the check found, the most telling first. There may be none, if the fault is that both end alike.
	Differences []Difference
}

// A Difference is one way in which two runs end. Here is of the failed run, and There of its twin.
type Difference struct{ What, Here, There string }

func (f *Failure) Error() string { return f.Summary }
