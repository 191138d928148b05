package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/podsim/podsim/scenarios"
)

// A Digest is a [Report] that is filled in as scenarios end. It keeps no trace, so it stays small however many there are.
// A scenario without a result is an error in each of its reports.
type Digest struct {
	// Replay, if set, returns the command that runs a scenario again.
	Replay func(*scenarios.Result) string
	// HTML, if set, is the folder of the HTML report.
	HTML string
	// WhyNotRun explains the scenarios that have no result.
	WhyNotRun string

	items []item
}

// An item is what reports tell of one scenario.
type item struct {
	Scenario                    *scenarios.Scenario
	Verdict                     scenarios.Verdict
	Backend, Replay             string
	Seed                        uint64
	Elapsed, Simulated, Watched time.Duration
	Failure, Expected           *failure
	Unserved                    []scenarios.Unserved
	NotRun                      bool
}

// NewDigest returns the digest of scenarios that are yet to run.
func NewDigest(planned []*scenarios.Scenario) *Digest {
	d := &Digest{items: make([]item, len(planned))}
	for i, s := range planned {
		d.items[i] = item{Scenario: s, Verdict: scenarios.Errored, NotRun: true}
	}
	return d
}

// Record takes the result of the scenario at an index, and writes its page if there is an HTML report.
// Calls for different scenarios may be concurrent.
func (d *Digest) Record(index int, result *scenarios.Result) error {
	it := item{
		Scenario: result.Scenario, Verdict: result.Verdict, Backend: result.Trace.Header.Backend, Seed: result.Trace.Header.Seed,
		Elapsed: result.Elapsed, Simulated: result.Simulated, Watched: result.Watched, Unserved: result.Unserved,
	}
	if d.Replay != nil {
		it.Replay = d.Replay(result)
	}
	it.Failure = failureOf(result, it.Replay)
	if result.Expected != nil {
		it.Expected = failureOf(explained(result), it.Replay)
	}
	d.items[index] = it
	if d.HTML == "" {
		return nil
	}
	return d.writePage(index, result)
}

// explained returns a result whose Failure is the expected one, if it has that, so that it is told like any other.
func explained(result *scenarios.Result) *scenarios.Result {
	told := *result
	told.Failure = cmp.Or(result.Failure, result.Expected)
	return &told
}

// shown returns the items, with the reason in those that have not run.
func (d *Digest) shown() []item {
	summary := "not run: " + cmp.Or(d.WhyNotRun, "the run has not ended, or was killed")
	items := make([]item, len(d.items))
	for i, it := range d.items {
		if it.NotRun {
			it.Failure = &failure{Summary: summary, Report: summary + "\n"}
		}
		items[i] = it
	}
	return items
}

// NotRun returns the scenarios that have no result.
func (d *Digest) NotRun() (left []*scenarios.Scenario) {
	for _, it := range d.items {
		if it.NotRun {
			left = append(left, it.Scenario)
		}
	}
	return left
}

// Count returns how many results have a verdict.
func (d *Digest) Count(verdict scenarios.Verdict) int {
	if verdict == scenarios.Errored {
		return count(d.items, verdict) - len(d.NotRun())
	}
	return count(d.items, verdict)
}

func count(items []item, verdict scenarios.Verdict) (n int) {
	for _, it := range items {
		if it.Verdict == verdict {
			n++
		}
	}
	return n
}

func (d *Digest) expectedFailures() (n int) {
	for _, it := range d.items {
		if it.Expected != nil {
			n++
		}
	}
	return n
}

// Summary counts the verdicts in a line, such as "24 passed, 1 failed, 3 not run".
func (d *Digest) Summary() string {
	parts := []string{fmt.Sprintf("%d passed", d.Count(scenarios.Passed))}
	if n := d.expectedFailures(); n > 0 {
		parts[0] += fmt.Sprintf(" (%d with an expected failure)", n)
	}
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, words))
		}
	}
	add(d.Count(scenarios.Failed), "failed")
	add(d.Count(scenarios.Skipped), "skipped")
	add(d.Count(scenarios.Errored), "could not run")
	add(len(d.NotRun()), "not run")
	return strings.Join(parts, ", ")
}

// Target returns the name of the scenario's target, or "".
func (it item) Target() string {
	if it.Scenario.Target == nil {
		return ""
	}
	return it.Scenario.Target.Name
}
