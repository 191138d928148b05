package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/podsim/podsim/sim/trace"
)

// DefaultSettle is how long a run goes on after its last step, unless its scenario or its target says.
// It outlasts the 16m40s for which controller-runtime backs off at most.
const DefaultSettle = 20 * time.Minute

// A cluster is at rest once everything that should eventually hold does, and
// nothing has changed for this long. Virtual time is cheap, so there the quiet
// outlasts the five-minute timers that controllers commonly set.
const (
	virtualQuiet = 6 * time.Minute
	realQuiet    = 3 * time.Second
	// realBusyLimit is how long a real clock waits for work that may never end, such as a crash loop.
	realBusyLimit = 20 * time.Second
)

func (s *Scenario) settle() time.Duration {
	switch {
	case s.Settle != nil:
		return *s.Settle
	case s.Target != nil:
		return cmp.Or(s.Target.Settle, DefaultSettle)
	case slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Never != nil }):
		return DefaultSettle
	}
	return 0 // nothing would judge what happened
}

// Settle lifts the faults on the controller, lets the cluster come to rest, and
// judges what must hold eventually. Nodes and pod scripts stay as they are.
func (s *Session) Settle(ctx context.Context) error { return s.settle(ctx, false) }

// settle with whole goes on for all of the time, at rest or not, since a controller's timers cannot be seen.
func (s *Session) settle(ctx context.Context, whole bool) error {
	s.current = nil
	allowed, began := s.scenario.settle(), s.cluster.Now()
	limit := allowed
	if !s.cluster.Virtual() {
		limit = min(allowed, s.options.RealTimeLimit)
		defer func() { s.watched = s.cluster.Now() - began }()
	}
	defer func() { s.unmatched = s.cluster.Unmatched() }()
	s.cluster.Calm()
	s.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Settling}})
	if err := s.rest(ctx, limit, whole); err != nil {
		return err
	}
	s.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Settled}})
	err := s.CatchUp(ctx)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Violation != nil && limit < allowed {
		note := fmt.Sprintf(" (after %s, the real-time limit; the target allows %s)", limit, allowed)
		failure.Summary, failure.Violation.Detail = failure.Summary+note, failure.Violation.Detail+note
	}
	return err
}

func (s *Session) rest(ctx context.Context, limit time.Duration, whole bool) error {
	began := s.cluster.Now()
	quiet := realQuiet
	if s.cluster.Virtual() {
		quiet = virtualQuiet
	}
	for left := limit; left > 0; left = began + limit - s.cluster.Now() {
		if whole {
			quiet = left
		}
		stirred, err := s.await(ctx, min(quiet, left), stirs)
		if err != nil {
			return err
		}
		busy := s.cluster.Busy() && (s.cluster.Virtual() || s.cluster.Now()-began < realBusyLimit)
		if !stirred && !busy && s.judge.Unsettled() == nil {
			return nil
		}
	}
	if limit == 0 {
		return s.CatchUp(ctx)
	}
	// The time may be up in the middle of a reaction to something that never stops.
	_, err := s.await(ctx, realQuiet, func(*trace.Entry) (bool, error) { return s.judge.Unsettled() == nil, nil })
	return err
}

func stirs(entry *trace.Entry) (bool, error) {
	return entry != nil && entry.Object != nil && !entry.Object.IsChatter(), nil
}
