package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/faults"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/unserved"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// Run plays a scenario.
func Run(ctx context.Context, s *model.Scenario, o Options) *result.Result {
	return RunWith(ctx, s, o, Hooks{})
}

// A Chooser plays steps that it picks as the run goes. If it returns an error, the run ends with that.
type Chooser func(context.Context, *Session) error

// RunInteractive plays a scenario's steps, if it has any, then lets choose play more, and then settles.
// It does not validate the scenario.
//
// The result's scenario holds what really happened, so that [Run] repeats it: a
// step that did not succeed is a wait there, and a fault or a pods entry that had
// no effect is left out.
func RunInteractive(ctx context.Context, s *model.Scenario, o Options, choose Chooser) *result.Result {
	return RunWith(ctx, s, o, Hooks{Choose: choose})
}

// Hooks let a caller take part in a run. Any may be nil.
type Hooks struct {
	// Choose makes the run interactive; see [RunInteractive].
	Choose Chooser
	// AtRest may play more steps once the run has settled and passed. They are no part of the result's scenario.
	AtRest Chooser
	// Tolerates picks the violations that do not end the run.
	Tolerates func(*properties.Violation) bool
}

// An execution is one run from start to end. choose is nil unless it is interactive.
type execution struct {
	*Session
	scenario  *model.Scenario
	choose    Chooser
	atRest    Chooser
	logs      logTail
	unordered []string
	denials   []faults.Denial
	unserved  []unserved.Note
}

// RunWith is [Run] with hooks.
func RunWith(ctx context.Context, s *model.Scenario, o Options, hooks Hooks) *result.Result {
	if o.Backend == nil {
		o.Backend = sim.Memory()
	}
	o.RealTimeLimit = cmp.Or(o.RealTimeLimit, DefaultRealTimeLimit)
	began := time.Now()
	e := &execution{Session: newSession(s, o), scenario: s, choose: hooks.Choose, atRest: hooks.AtRest}
	e.reader.tolerates = hooks.Tolerates
	r := &result.Result{Scenario: s, VirtualClock: o.Backend.Capabilities().VirtualClock}
	r.Verdict, r.Failure = e.verdict(e.onBackend(ctx))
	r.Trace, r.Logs, r.Unordered = new(e.reader.trace), e.logs.lines(), e.unordered
	r.Unserved = e.unserved
	r.Elapsed, r.Simulated, r.Watched = time.Since(began), e.reader.now, e.watched
	explainDenials(r, e.denials)
	scrub(r, e.reader.secrets)
	if e.choose != nil {
		r.Scenario = e.transcript()
	}
	return r
}

// waitsOutSettle reports whether a real clock, too, goes on for all of the time to settle. Otherwise that only bounds the wait.
func (e *execution) waitsOutSettle() bool { return e.choose == nil && e.scenario.Settle != nil }

func (e *execution) onBackend(ctx context.Context) error {
	prepared, err := model.Prepare(e.scenario.Target)
	if err == nil && e.choose == nil {
		err = e.scenario.Validate()
	}
	if err != nil {
		return err
	}
	var settle time.Duration
	if e.waitsOutSettle() {
		settle = *e.scenario.Settle
	}
	if err := checkAvailable(e.scenario, settle, e.options); err != nil {
		return err
	}
	spec := specOf(e.scenario, prepared)
	spec.Seed, spec.FastKubelet, spec.Log = e.reader.trace.Header.Seed, e.options.FastKubelet, e.logs.add
	spec.Exclusive = spec.Exclusive || e.choose != nil
	if !e.options.Backend.Capabilities().RealControlPlane {
		spec.Without = slices.Concat(spec.Without, fixturesInTheWay(e.scenario))
	}
	spec.NodeUp = func(name string) bool { return !e.outages.Has(name, verbs.KubeletStopped) }
	return e.options.Backend.Run(ctx, spec, func(ctx context.Context, c *cluster.Cluster) error {
		e.attach(c, spec, prepared)
		control := &controlCheck{reader: &e.reader, negatives: e.expectations.negatives, prepared: prepared}
		denied := &denialCheck{reader: &e.reader, workedSince: map[string]bool{}}
		idle := unserved.NewWatch(unserved.Cluster{
			Capabilities: e.run.Capabilities, Without: spec.Without, CRDs: spec.CRDs, Subject: controlledKind(e.scenario.Target),
		})
		defer func() { e.unserved = idle.Notes() }()
		e.reader.observers = append(e.reader.observers, control.observe, denied.observe, idle.Observe)
		outcome := e.playAll(ctx)
		if outcome == nil {
			outcome = denied.check(ctx)
		}
		e.unordered, e.denials = e.reader.cluster.Unordered(), e.reader.cluster.Denials()
		if outcome = cmp.Or(control.check(ctx, outcome, e.choose != nil), outcome); outcome != nil || e.atRest == nil {
			return outcome
		}
		played, unmatched := e.played, e.unmatched
		defer func() { e.played, e.unmatched = played, unmatched }()
		e.reader.checks = nil // A never speaks of the scenario's own steps.
		return e.atRest(ctx, e.Session)
	})
}

func (e *execution) playAll(ctx context.Context) error {
	for _, step := range e.scenario.Steps {
		if err := e.Play(ctx, step); err != nil {
			return err
		}
	}
	if e.choose != nil {
		if err := e.choose(ctx, e.Session); err != nil {
			return err
		}
	}
	if err := e.settle(ctx, e.run.Capabilities.VirtualClock || e.waitsOutSettle()); err != nil {
		return err
	}
	if e.choose != nil {
		return e.expectations.spelling.check()
	}
	return cmp.Or(e.checkAllFired(), e.expectations.negatives.checkAllExisted(), e.expectations.spelling.check())
}

// verdict judges how a run has ended.
func (e *execution) verdict(err error) (result.Verdict, *result.Failure) {
	r := &e.reader
	if defect, ok := errors.AsType[*runspec.DefectError](err); ok {
		err = r.consume(trace.Entry{At: r.now, Change: trace.Change{Type: trace.Misbehaved}, Defect: &defect.Defect})
		if err == nil && defect.Defect.Kind == trace.Hang { // waiving cannot make it finish
			err = defect
		}
	}
	if err == nil {
		return result.Passed, nil
	}
	if failure, ok := errors.AsType[*result.Failure](err); ok {
		return result.Failed, failure
	}
	if errors.As(err, new(*runspec.UnsupportedError)) {
		return result.Skipped, r.failStep(r.current, "%v", err)
	}
	return result.Errored, r.failStep(r.current, "%v", err)
}

// scrub takes the values of Secrets out of the text that others wrote.
func scrub(r *result.Result, values secrets.Values) {
	if len(values) == 0 {
		return
	}
	without := values.Scrubber()
	for i := range r.Logs {
		r.Logs[i].Text = without(r.Logs[i].Text)
	}
	if f := r.Failure; f != nil {
		if f.Summary = without(f.Summary); f.Violation != nil {
			f.Violation.Detail = without(f.Violation.Detail)
		}
	}
}
