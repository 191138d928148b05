package scenarios

import (
	"context"
	"time"

	"github.com/podsim/podsim/sim"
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
func (s *Session) Settle(ctx context.Context) error {
	s.current = nil
	defer func() { s.unmatched = s.cluster.Unmatched() }()
	limit := s.scenario.settle()
	s.cluster.Calm()
	s.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Settling}})
	shortened := !s.cluster.Virtual() && limit > s.options.RealTimeLimit
	if shortened {
		limit = s.options.RealTimeLimit
	}
	if err := s.rest(ctx, limit); err != nil {
		return err
	}
	if v := s.judge.Unsettled(); v != nil && shortened {
		return sim.Unsupported("it had not settled after %s, the limit on a real clock (%s)", limit, v.Detail)
	}
	s.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Settled}})
	return s.CatchUp(ctx)
}

func (s *Session) rest(ctx context.Context, limit time.Duration) error {
	began := s.cluster.Now()
	quiet := realQuiet
	if s.cluster.Virtual() {
		quiet = virtualQuiet
		if s.scenario.Settle != nil { // its author has a timer in mind, and timers cannot be seen
			quiet = limit
		}
	}
	for left := limit; left > 0; left = began + limit - s.cluster.Now() {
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
