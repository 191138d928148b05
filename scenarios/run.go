package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const (
	defaultSeed  = 1
	keptLogLines = 200
)

// DefaultRealTimeLimit is the default of [RunOptions.RealTimeLimit].
const DefaultRealTimeLimit = 5 * time.Minute

// RunOptions say how to run a scenario.
type RunOptions struct {
	// Backend defaults to [sim.Memory].
	Backend sim.Backend
	// Seed, if set, wins over the scenario's. The default is 1.
	Seed *uint64
	// RealTimeLimit is the longest that a scenario's waits, or its own Settle, may take on a real clock.
	// A longer one is skipped. A run that has not converged by then fails. The default is five minutes.
	RealTimeLimit time.Duration
	// FastKubelet all but removes the fake kubelet's own delays, which saves time on a real clock.
	// Back-offs, probe periods, grace periods and scripted times stay.
	FastKubelet bool
	// Sink, if set, receives the trace's entries, and the result keeps none. It is for
	// runs too long to hold; expectations on a history of phases do not work with it.
	Sink func(trace.Entry)
}

// Run plays a scenario.
func Run(ctx context.Context, s *Scenario, o RunOptions) *Result {
	return play(ctx, s, o, s.Validate(), nil)
}

// Improvise plays a scenario's steps, if it has any, then lets direct choose more
// as the run goes, and then settles. If direct returns an error, the run ends with it.
//
// The result's scenario holds what really happened, so that [Run] repeats it: a
// step that did not succeed is a wait there, and a fault or a pods entry that had
// no effect is left out.
func Improvise(ctx context.Context, s *Scenario, o RunOptions, direct func(context.Context, *Session) error) *Result {
	return play(ctx, s, o, nil, direct)
}

func play(ctx context.Context, s *Scenario, o RunOptions, invalid error, direct func(context.Context, *Session) error) *Result {
	began := time.Now()
	if o.Backend == nil {
		o.Backend = sim.Memory()
	}
	o.RealTimeLimit = cmp.Or(o.RealTimeLimit, DefaultRealTimeLimit)
	session := newSession(s, o)
	var logs logTail
	var unordered []string
	prepared, err := s.Target.prepare()
	if err = cmp.Or(err, invalid, fitsClock(s, o, direct == nil)); err == nil {
		spec := s.spec(prepared, session.trace.Header.Seed)
		spec.Exclusive, spec.FastKubelet, spec.Log = spec.Exclusive || direct != nil, o.FastKubelet, logs.add
		spec.NodeUp = func(name string) bool { return !session.troubled[nodeTrouble{name, NodeUp}] }
		err = o.Backend.Run(ctx, spec, func(ctx context.Context, cluster *sim.Cluster) error {
			session.attach(cluster, spec, prepared)
			outcome := session.perform(ctx, direct)
			unordered = session.cluster.Unordered()
			return cmp.Or(session.checkController(ctx, outcome, direct != nil), outcome)
		})
	}
	result := &Result{Scenario: s, Logs: logs.lines(), Unordered: unordered}
	result.Verdict, result.Failure = session.conclude(err)
	result.Trace, result.Simulated, result.Elapsed = new(session.trace), session.now, time.Since(began)
	result.Watched = session.watched
	session.secrets.scrub(result)
	if direct != nil {
		result.Scenario = session.transcript()
	}
	return result
}

// fitsClock refuses a scenario that would take too long in real time.
func fitsClock(s *Scenario, o RunOptions, ownSettle bool) error {
	if o.Backend.Name() == sim.Memory().Name() {
		return nil
	}
	var certain, longest time.Duration
	for _, step := range s.Steps {
		switch {
		case step.Wait != nil:
			certain += *step.Wait
		case step.Expect != nil:
			certain += step.Expect.For
			longest = max(longest, step.Expect.within())
		}
	}
	if ownSettle && s.Settle != nil {
		longest = max(longest, *s.Settle)
	}
	if needed := max(certain, longest); needed > o.RealTimeLimit {
		return runspec.Unsupported("it waits for up to %s, and the limit on a real clock is %s", needed, o.RealTimeLimit)
	}
	return nil
}

func (s *Session) perform(ctx context.Context, direct func(context.Context, *Session) error) error {
	for _, step := range s.scenario.Steps {
		if err := s.Play(ctx, step); err != nil {
			return err
		}
	}
	if direct != nil {
		if err := direct(ctx, s); err != nil {
			return err
		}
	}
	// A real clock goes on for a scenario's own time, but an improviser's only bounds the wait.
	if err := s.settle(ctx, s.cluster.Virtual() || direct == nil && s.scenario.Settle != nil); err != nil {
		return err
	}
	if direct != nil {
		return s.checkSpelling()
	}
	return cmp.Or(s.checkAllFired(), s.checkAllExisted(), s.checkSpelling())
}

// conclude turns the end of a run into a verdict.
func (s *Session) conclude(err error) (Verdict, *Failure) {
	var defect *runspec.DefectError
	if errors.As(err, &defect) {
		err = s.consume(trace.Entry{At: s.now, Change: trace.Change{Type: trace.Misbehaved}, Defect: &defect.Defect})
		if err == nil && defect.Defect.Kind == trace.Hang { // waiving cannot make it finish
			err = defect
		}
	}
	if err == nil {
		return Passed, nil
	}
	var failure *Failure
	if errors.As(err, &failure) {
		return Failed, failure
	}
	failure = s.failf("%v", err)
	var unsupported *sim.UnsupportedError
	if errors.As(err, &unsupported) {
		return Skipped, failure
	}
	return Errored, failure
}

func (f *Failure) Error() string { return f.Summary }

// violated returns a [*Failure], unless the fault is in the rule.
func (s *Session) violated(v *properties.Violation) error {
	if v.Mistake {
		return fmt.Errorf("the rule %q of the target %q cannot be evaluated on %s: %s", v.Invariant, s.scenario.Target.Name, v.Subject, v.Detail)
	}
	failure := s.failf("%s: %s", v.Invariant, v.Detail)
	failure.Violation, failure.Object = v, v.Subject
	return failure
}

// logTail keeps the last lines of a log.
type logTail struct {
	mu   sync.Mutex
	kept []sim.LogLine
}

func (t *logTail) add(line sim.LogLine) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.kept) == 2*keptLogLines {
		t.kept = slices.Delete(t.kept, 0, keptLogLines)
	}
	t.kept = append(t.kept, line)
}

func (t *logTail) lines() []sim.LogLine {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.kept[max(0, len(t.kept)-keptLogLines):])
}
