package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/sim/trace"
)

// A cluster is at rest once everything that should eventually hold does, and
// nothing has changed for this long. Virtual time is cheap, so there the quiet
// outlasts the five-minute timers that controllers commonly set.
const (
	virtualQuiet = 6 * time.Minute
	realQuiet    = 3 * time.Second
	// realBusyLimit is how long a real clock waits for work that may never end, such as a crash loop.
	realBusyLimit = 20 * time.Second
)

// Settle lifts the faults on the controller, lets the cluster come to rest, and
// judges what must hold eventually. Nodes and pod scripts stay as they are.
func (s *Session) Settle(ctx context.Context) error { return s.settle(ctx, false) }

// If whole is set, settle goes on for all of the time, at rest or not, since a controller's timers cannot be seen.
func (s *Session) settle(ctx context.Context, whole bool) error {
	s.reader.current = nil
	allowed, began := model.SettleTime(s.reader.scenario), s.Now()
	limit := allowed
	if !s.run.Capabilities.VirtualClock {
		limit = min(allowed, s.options.RealTimeLimit)
		defer func() { s.watched = s.Now() - began }()
	}
	defer func() { s.unmatched = s.reader.cluster.Unmatched() }()
	s.reader.cluster.Calm()
	s.reader.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Settling}})
	if err := s.outwaitHangs(ctx, limit); err != nil {
		return err
	}
	if err := s.rest(ctx, limit, whole); err != nil {
		return err
	}
	s.reader.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Settled}})
	err := s.CatchUp(ctx)
	if failure, ok := errors.AsType[*result.Failure](err); ok && failure.Violation != nil && limit < allowed {
		note := fmt.Sprintf(" (after %s, the real-time limit; the target allows %s)", limit, allowed)
		failure.Summary, failure.Violation.Detail = failure.Summary+note, failure.Violation.Detail+note
	}
	return err
}

// outwaitHangs lets the controller give up the calls that a fault holds, since its time to settle counts from then.
// On a virtual clock, one that never does is found out as hung.
func (s *Session) outwaitHangs(ctx context.Context, limit time.Duration) error {
	if !s.reader.cluster.CallHangs() {
		return nil
	}
	if s.run.Capabilities.VirtualClock {
		limit = runspec.LongestHang
	}
	_, err := s.reader.Await(ctx, limit, func(*trace.Entry) (bool, error) { return !s.reader.cluster.CallHangs(), nil })
	return err
}

func (s *Session) rest(ctx context.Context, limit time.Duration, whole bool) error {
	began := s.Now()
	quiet := realQuiet
	if s.run.Capabilities.VirtualClock {
		quiet = virtualQuiet
	}
	for left := limit; left > 0; left = began + limit - s.Now() {
		if whole {
			quiet = left
		}
		changed, err := s.reader.Await(ctx, min(quiet, left), isChange)
		if err != nil {
			return err
		}
		busy := s.reader.cluster.Busy() && (s.run.Capabilities.VirtualClock || s.Now()-began < realBusyLimit)
		if !changed && !busy && s.reader.judge.Unsettled() == nil {
			return nil
		}
	}
	if limit == 0 {
		return s.CatchUp(ctx)
	}
	return s.finishReaction(ctx)
}

// finishReaction allows for time that is up in the middle of a reaction to something that never stops, such as a crash
// loop or a CronJob.
func (s *Session) finishReaction(ctx context.Context) error {
	settled := func(*trace.Entry) (bool, error) { return s.reader.judge.Unsettled() == nil, nil }
	limit := realBusyLimit
	if s.run.Capabilities.VirtualClock {
		limit = virtualQuiet
	}
	if _, err := s.reader.Await(ctx, limit, func(*trace.Entry) (bool, error) {
		return s.reader.judge.Unsettled() == nil || !s.reader.cluster.RunsScheduledJob(), nil
	}); err != nil {
		return err
	}
	_, err := s.reader.Await(ctx, realQuiet, settled)
	return err
}

func isChange(entry *trace.Entry) (bool, error) {
	return entry != nil && entry.Object != nil && !entry.Object.IsChatter(), nil
}
