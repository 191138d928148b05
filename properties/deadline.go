package properties

import (
	"errors"
	"fmt"
	"time"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim/trace"
)

// A Deadline lets a Monitor limit for how long something may be wrong. The zero value is ready for use.
// Where a check needs no memory, [Invariant.Within] is simpler.
type Deadline struct {
	wrong error
	since time.Duration
}

// Check takes what is wrong as of this entry, or nil. It returns an error once something has been wrong for
// longer than within, as [State.Overdue] counts time, even if this very entry puts it right. Call it on every entry.
func (d *Deadline) Check(s *State, within time.Duration, wrong error) error {
	was := d.wrong
	d.wrong = wrong
	if was == nil {
		d.since = s.Entry.At
		return nil
	}
	if waited := s.Overdue(d.since); waited > within {
		return fmt.Errorf("%w, after %s without disturbance", was, waited.Round(time.Millisecond))
	}
	return nil
}

// Overdue returns for how long the controller has been free to do something that was due at a time
// since the run began, such as an earlier Entry.At. It is zero for what is not yet due.
//
// The count starts again after each disturbance: the controller was down, its cache was behind, a request
// was failed, or the trace has a gap. But for a gap, the controller first gets 20 seconds to recover.
// After a long series of failed requests it gets as long as controller-runtime, or an informer, would back off.
func (s *State) Overdue(due time.Duration) time.Duration {
	return max(0, min(s.Entry.At-due, s.judge.clock.counted))
}

func (i Invariant) hasDeadline() bool { return i.Within > 0 && i.Eventually != nil }

// newDeadline returns the check that holds one subject to Within.
func (i Invariant) newDeadline() Check {
	var deadline Deadline
	return func(s *State) error {
		var wrong error
		if s.Exists {
			wrong = i.Eventually(s)
		}
		// A missing field may only be missing so far. No wait mends any other mistake.
		if errors.As(wrong, new(mistake)) && !errors.Is(wrong, ErrMissingField) {
			return wrong
		}
		return deadline.Check(s, i.Within, wrong)
	}
}

const (
	// shortestRecovery covers a restart, or a request that times out and a few retries.
	shortestRecovery = 20 * time.Second
	// slowestFailure is how long after its entry in the trace a failed request may return.
	slowestFailure = 5 * time.Second
	// controller-runtime's delay before a retry doubles from firstRetry to longestRetry.
	firstRetry   = 5 * time.Millisecond
	longestRetry = 1000 * time.Second
	// An informer's, with the most jitter, doubles from firstRelist to longestRelist. It starts again after relistReset.
	firstRelist   = 1600 * time.Millisecond
	longestRelist = time.Minute
	relistReset   = 2 * time.Minute
)

// recoveryAfter returns how long a controller may stay silent after a series of failed requests, if its delay doubles.
func recoveryAfter(failures int, first, longest time.Duration) time.Duration {
	retry := first
	for ; failures > 1 && retry < longest; failures-- {
		retry *= 2
	}
	return max(shortestRecovery, slowestFailure+min(retry, longest))
}

// A deadlineClock measures the time that counts against deadlines.
type deadlineClock struct {
	paused bool
	// start is when it began to count, or will begin.
	start time.Duration
	// failures counts the failed requests since it last counted.
	failures int
	// outage is when the first of those found a webhook down, if one did.
	outage *time.Duration
	// failedReads counts the lists and watches that an informer may still hold against the server.
	failedReads    int
	lastFailedRead time.Duration
	// counted is the time up to the last entry. A disturbance in that entry does not excuse what was late before it.
	counted time.Duration
}

// advanceClock comes after trackFaults, whose findings it reads.
func (j *Judge) advanceClock(entry *trace.Entry) {
	c := &j.clock
	if c.counted = 0; !c.paused && entry.At > c.start {
		c.counted, c.failures, c.outage = entry.At-c.start, 0, nil
	}
	switch {
	case entry.Type == trace.Resynced:
		c.start = max(c.start, entry.At)
	case entry.Type == trace.Restored:
		c.start = max(c.start, entry.At+shortestRecovery)
		if c.outage != nil { // A delay that doubles has grown to no more than the time since the first failure.
			c.start = max(c.start, entry.At+shortestRecovery+min(entry.At-*c.outage, longestRetry))
		}
	case entry.Fault != nil && verbs.EffectOf(*entry.Fault).FailsRequest:
		c.failures++
		c.start = max(c.start, entry.At+recoveryAfter(c.failures, firstRetry, longestRetry))
		if verbs.EffectOf(*entry.Fault).FailsRead {
			c.noteFailedRead(entry.At)
		}
		if c.outage == nil && verbs.EffectOf(*entry.Fault).BeginsOutage {
			c.outage = new(entry.At)
		}
	}
	c.paused = j.impaired || j.inGap
}

func (c *deadlineClock) noteFailedRead(at time.Duration) {
	if at-c.lastFailedRead > relistReset {
		c.failedReads = 0
	}
	c.failedReads, c.lastFailedRead = c.failedReads+1, at
	c.start = max(c.start, at+recoveryAfter(c.failedReads, firstRelist, longestRelist))
}
