package checks

import (
	"slices"

	"github.com/podsim/podsim/sim/trace"
)

// clearsFailures finds a subject that has long been just like an undisturbed one, except that it reports a failure.
func (j *judging) clearsFailures() (*breach, error) {
	run := j.rested
	for _, here := range run.lasting() {
		now := here.last()
		reportsFailure := func(c trace.Condition) bool { return holds(c) && failureWord.MatchString(c.Type) }
		isWell := now.pods.ready > 0 && now.pods == podCounts{running: now.pods.ready, ready: now.pods.ready}
		if !isWell || run.at-max(now.since, run.faults.ended) < patience || !slices.ContainsFunc(now.claim.conditions, reportsFailure) {
			continue
		}
		t, err := j.undisturbed()
		if err != nil {
			return nil, err
		}
		there := t.counterpart(here)
		if there == nil || there.last().pods != now.pods || !now.claim.says(readyWord) && !now.claim.says(runningWord) {
			continue
		}
		c := compare(here, there, t, func(at aspect) bool { return at.sort <= condition })
		differsOtherwise := func(at aspect) bool { return !failureWord.MatchString(at.what) || here.aspects[at].text != "True" }
		if c != nil && !slices.ContainsFunc(c.differences, differsOtherwise) {
			return c.breach("undisturbed"), nil
		}
	}
	return nil, nil
}
