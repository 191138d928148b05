package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/lru"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// A check finds nothing, a breach, or an error. That is [inconclusive] if the run is none that it can judge.
type check struct {
	guarantee string
	judge     func(*judging) (*breach, error)
}

var table = map[string]check{
	properties.SameOutcome:      {"A fault on the controller alone does not change how a subject ends.", (*judging).sameOutcome},
	properties.NoMissedWakeup:   {"Once all is at rest, restarting the controller changes nothing.", (*judging).noMissedWakeup},
	properties.NoticesDeadPods:  {"A subject does not go on claiming health long after its pods have died.", (*judging).noticesDeadPods},
	properties.NoFalseSuccess:   {"A container that was killed or failed is not taken to have finished.", (*judging).noFalseSuccess},
	properties.OutlivesItsPods:  {"Removing a pod that has ended, as a cluster may, changes nothing.", (*judging).outlivesItsPods},
	properties.ClearsFailures:   {"A condition that reports a failure is cleared once all is well again.", (*judging).clearsFailures},
	properties.IgnoresNamesakes: {"How a subject ends does not depend on another of its name.", (*judging).ignoresNamesakes},
}

// A breach is what a check has found.
type breach struct {
	subject *life
	detail  string
	twin    *result.Twin
	// entries is how much of the trace shows it. Zero means up to where the run settled.
	entries int
}

// inconclusive says why a check cannot judge a run.
type inconclusive string

func (why inconclusive) Error() string { return string(why) }

// remembered is how many twins, and how many states of rest, a checker keeps.
const remembered = 128

// A Checker plays the scenarios of one target with their checks. It does not repeat a twin that it has just played, nor
// probe a state of rest again. It is not safe for concurrent use.
type Checker struct {
	options       runner.Options
	twins, probed *lru.Cache
}

// New returns a checker.
func New(o runner.Options) *Checker {
	return &Checker{options: o, twins: lru.New(remembered), probed: lru.New(remembered * remembered)}
}

// Run plays a scenario, makes its checks, and gives the verdict that its ExpectFailure asks for.
func Run(ctx context.Context, s *model.Scenario, o runner.Options) *result.Result {
	r, _ := New(o).Run(ctx, s, runner.Hooks{})
	return asExpected(r)
}

// A judging is the work of the checks on one run.
type judging struct {
	*Checker
	ctx context.Context
	// scenario is what was played, with its seed.
	scenario *model.Scenario
	run      *history
	// settled is the run as it was when it had settled.
	settled *snapshot
	// rested is the same once the checks had waited for as long as they need to.
	rested           *snapshot
	restart, cleanUp *probe
	// underWay is the check for whose sake the run goes on.
	underWay string
}

// Run is [runner.RunWith], and then makes the scenario's checks. It also returns the names of those that could judge the run.
// If the run is interactive, the result's scenario names only a check that its failure needs. Otherwise, one that cannot judge is an error.
func (c *Checker) Run(ctx context.Context, s *model.Scenario, hooks runner.Hooks) (_ *result.Result, judged []string) {
	if len(s.Checks) == 0 {
		return runner.RunWith(ctx, s, c.options, hooks), nil
	}
	if backend := c.options.Backend; backend != nil && !backend.Capabilities().VirtualClock {
		return needsVirtualTime(s, backend.Name()), nil
	}
	began := time.Now()
	j := &judging{Checker: c, ctx: ctx, scenario: s, run: newHistory(s.Target)}
	interactive, atRest := hooks.Choose != nil, hooks.AtRest
	hooks.AtRest = func(ctx context.Context, session *runner.Session) error {
		if atRest != nil {
			if err := atRest(ctx, session); err != nil {
				return err
			}
		}
		return j.goOn(ctx, session)
	}
	r := runner.RunWith(ctx, s, c.options, hooks)
	if r.Verdict == result.Passed {
		j.scenario = new(*r.Scenario)
		j.scenario.Seed = &r.Trace.Header.Seed
		judged = j.judge(r, hooks)
	}
	if interactive {
		if r.Scenario.Checks = nil; j.underWay != "" {
			r.Scenario.Checks = []string{j.underWay}
		}
	}
	r.Elapsed = time.Since(began)
	return r, judged
}

func needsVirtualTime(s *model.Scenario, backend string) *result.Result {
	return &result.Result{
		Scenario: s, Verdict: result.Skipped,
		Failure: &result.Failure{Pos: s.Pos, Summary: `"checks" need virtual time, since on a real clock no two runs are alike`},
		Trace:   &trace.Trace{Header: trace.Header{Version: trace.Version, Backend: backend, Scenario: s.Name}},
	}
}

func (j *judging) wants(name string) bool { return slices.Contains(j.scenario.Checks, name) }

// judge makes the checks on a run that has passed so far, and changes its result if one does not hold.
func (j *judging) judge(r *result.Result, hooks runner.Hooks) (judged []string) {
	whole := r.Trace.Entries
	r.Trace.Entries, j.underWay = whole[:j.settled.entries], ""
	for _, name := range slices.DeleteFunc(properties.Comparisons(), func(name string) bool { return !j.wants(name) }) {
		found, err := table[name].judge(j)
		if j.ctx.Err() != nil {
			err = context.Cause(j.ctx)
		}
		if errors.As(err, new(inconclusive)) && hooks.Choose != nil {
			continue
		}
		if err != nil {
			r.Verdict = result.Errored
			r.Failure = &result.Failure{Pos: r.Scenario.Pos, Summary: fmt.Sprintf("%s judged nothing: %v", name, err)}
			return judged
		}
		if judged = append(judged, name); found == nil {
			continue
		}
		shown := slices.Clone(whole[:max(found.entries, j.settled.entries)])
		if failure := found.failure(name, shown); hooks.Tolerates == nil || !hooks.Tolerates(failure.Violation) {
			failure.Pos, j.underWay = r.Scenario.Pos, name
			scrub(failure, whole)
			shown = append(shown, failure.Violation.Entry)
			r.Verdict, r.Failure, r.Trace.Entries = result.Failed, failure, shown
			return judged
		}
	}
	return judged
}

// failure has an entry to end the trace with, by which a stored one fails too.
func (b *breach) failure(name string, entries []trace.Entry) *result.Failure {
	entry := trace.Entry{
		At: entries[len(entries)-1].At, Change: trace.Change{Type: trace.Misbehaved},
		Defect: &trace.Defect{Kind: trace.DefectKind(name), Summary: b.detail},
	}
	return &result.Failure{
		Summary: name + ": " + b.detail, Object: b.subject.object, Index: len(entries), Twin: b.twin,
		Violation: &properties.Violation{
			Invariant: name, Guarantee: table[name].guarantee, Detail: b.detail, Subject: b.subject.object,
			Entry: entry, Index: len(entries),
		},
	}
}

// scrub takes out the values of Secrets, which a controller may have copied to where the checks look.
func scrub(f *result.Failure, entries []trace.Entry) {
	values := secrets.Values{}
	for _, entry := range slices.Concat(entries, f.Twin.Trace.Entries) {
		values.Observe(&entry)
	}
	without := values.Scrubber()
	f.Summary, f.Violation.Detail = without(f.Summary), without(f.Violation.Detail)
	f.Violation.Entry.Defect.Summary = f.Violation.Detail
	for i, d := range f.Twin.Differences {
		f.Twin.Differences[i] = result.Difference{What: without(d.What), Here: without(d.Here), There: without(d.There)}
	}
}
