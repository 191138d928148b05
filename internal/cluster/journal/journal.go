package journal

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/podsim/podsim/sim/trace"
)

// A Journal collects entries from any goroutine for the one that drives the cluster.
type Journal struct {
	start time.Time
	// wakeUp has a value when the driver has something to look at.
	wakeUp chan struct{}

	mu      sync.Mutex
	pending []trace.Entry
	// outOfTurn holds the entries that were noticed out of turn.
	outOfTurn []trace.Entry
	failure   error
}

// New returns a journal whose run begins now.
func New() *Journal {
	return &Journal{start: time.Now(), wakeUp: make(chan struct{}, 1)}
}

// Start returns when the run began.
func (j *Journal) Start() time.Time { return j.start }

// Now returns the time since the run began, in whole microseconds, as a stored trace has it.
func (j *Journal) Now() time.Duration { return time.Since(j.start).Truncate(time.Microsecond) }

// Woken yields a value when there are new entries, or Wake has been called, since the last Take.
func (j *Journal) Woken() <-chan struct{} { return j.wakeUp }

// Wake tells the driver that it has something to look at.
func (j *Journal) Wake() {
	select {
	case j.wakeUp <- struct{}{}:
	default:
	}
}

// Add records an entry at the present time.
func (j *Journal) Add(entry trace.Entry) {
	j.mu.Lock()
	entry.At = j.Now()
	j.pending = append(j.pending, entry)
	j.mu.Unlock()
	j.Wake()
}

// AddChange records a change of an object.
func (j *Journal) AddChange(change trace.Change) { j.Add(trace.Entry{Change: change}) }

// AddFault records that a fault has fired.
func (j *Journal) AddFault(fault trace.Fault) {
	j.Add(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &fault})
}

// AddFaultOutOfTurn is for a goroutine that runs beside the one whose turn it is. So that
// a seed replays, the fault goes after the other entries of its instant, whichever came first.
func (j *Journal) AddFaultOutOfTurn(fault trace.Fault) {
	j.addOutOfTurn(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &fault})
}

// AddRefusalOutOfTurn is [Journal.AddFaultOutOfTurn] for a refusal.
func (j *Journal) AddRefusalOutOfTurn(text string) {
	j.addOutOfTurn(trace.Entry{Change: trace.Change{Type: trace.Refused}, Refusal: text})
}

func (j *Journal) addOutOfTurn(entry trace.Entry) {
	j.mu.Lock()
	entry.At = j.Now()
	j.outOfTurn = append(j.outOfTurn, entry)
	j.mu.Unlock()
	j.Wake()
}

// AddPanic records a panic of the controller.
func (j *Journal) AddPanic(value, stack string) {
	j.AddDefect(trace.Defect{Kind: trace.Panic, Summary: "it panicked: " + value, Evidence: stack})
}

// AddDefect records misbehaviour of the controller.
func (j *Journal) AddDefect(defect trace.Defect) {
	j.Add(trace.Entry{Change: trace.Change{Type: trace.Misbehaved}, Defect: &defect})
}

// Fail ends the run with a failure of the harness, or with what it does not support.
func (j *Journal) Fail(err error) {
	j.mu.Lock()
	if j.failure == nil {
		j.failure = err
	}
	j.mu.Unlock()
	j.Wake()
}

// Take returns the entries since its last call, and the first error that Fail was given.
func (j *Journal) Take() ([]trace.Entry, error) {
	select {
	case <-j.wakeUp:
	default:
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := j.pending
	if len(j.outOfTurn) > 0 {
		slices.SortStableFunc(j.outOfTurn, func(a, b trace.Entry) int {
			if a.Fault == nil || b.Fault == nil {
				return cmp.Compare(a.Refusal, b.Refusal)
			}
			return cmp.Or(cmp.Compare(a.Fault.Kind, b.Fault.Kind), cmp.Compare(a.Fault.Object, b.Fault.Object))
		})
		entries = append(entries, j.outOfTurn...)
		slices.SortStableFunc(entries, func(a, b trace.Entry) int { return cmp.Compare(a.At, b.At) })
	}
	j.pending, j.outOfTurn = nil, nil
	return entries, j.failure
}
