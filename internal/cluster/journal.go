package cluster

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/podsim/podsim/sim/trace"
)

// A journal collects entries from any goroutine for the one that drives the cluster.
type journal struct {
	start time.Time
	// news has a value when the driver has something to look at.
	news chan struct{}

	mu      sync.Mutex
	pending []trace.Entry
	// aside holds the faults that were noticed out of turn.
	aside   []trace.Entry
	failure error
}

func newJournal() *journal {
	return &journal{start: time.Now(), news: make(chan struct{}, 1)}
}

// now is in whole microseconds, as a stored trace is.
func (j *journal) now() time.Duration { return time.Since(j.start).Truncate(time.Microsecond) }

func (j *journal) wake() {
	select {
	case j.news <- struct{}{}:
	default:
	}
}

func (j *journal) add(entry trace.Entry) {
	j.mu.Lock()
	entry.At = j.now()
	j.pending = append(j.pending, entry)
	j.mu.Unlock()
	j.wake()
}

func (j *journal) addChange(change trace.Change) { j.add(trace.Entry{Change: change}) }

func (j *journal) addFault(fault trace.Fault) {
	j.add(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &fault})
}

// addFaultOutOfTurn is for a goroutine that runs beside the one whose turn it is. So that
// a seed replays, the fault goes after the other entries of its instant, whichever came first.
func (j *journal) addFaultOutOfTurn(fault trace.Fault) {
	j.mu.Lock()
	j.aside = append(j.aside, trace.Entry{At: j.now(), Change: trace.Change{Type: trace.FaultFired}, Fault: &fault})
	j.mu.Unlock()
	j.wake()
}

func (j *journal) addDefect(defect trace.Defect) {
	j.add(trace.Entry{Change: trace.Change{Type: trace.Misbehaved}, Defect: &defect})
}

// fail ends the run with a failure of the harness, or with what it does not support.
func (j *journal) fail(err error) {
	j.mu.Lock()
	if j.failure == nil {
		j.failure = err
	}
	j.mu.Unlock()
	j.wake()
}

func (j *journal) take() ([]trace.Entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := j.pending
	if len(j.aside) > 0 {
		slices.SortStableFunc(j.aside, func(a, b trace.Entry) int {
			return cmp.Or(cmp.Compare(a.Fault.Kind, b.Fault.Kind), cmp.Compare(a.Fault.Object, b.Fault.Object))
		})
		entries = append(entries, j.aside...)
		slices.SortStableFunc(entries, func(a, b trace.Entry) int { return cmp.Compare(a.At, b.At) })
	}
	j.pending, j.aside = nil, nil
	return entries, j.failure
}
