package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/podsim/podsim/internal/cluster/bubble"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/lockstep"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// turnTime is the virtual time that one turn takes. Nothing is instant in a real
	// cluster, and code that names things after the clock relies on that.
	turnTime = 100 * time.Microsecond
	// longestSleep cuts a long wait into pieces, so that the watchdog sees progress.
	longestSleep = 10 * time.Minute
	// longestReconcile is how much virtual time one reconcile may take before it counts as hung.
	longestReconcile = 10 * time.Minute
)

// A namedStepper is a stepper with its place in the order of turns.
type namedStepper struct {
	stepper
	name string // which decides its ranks
	rank uint64 // zero until it is due
}

// A driver moves a run forward. It lets one stepper, or one goroutine of the controller, take a turn at a time.
type driver struct {
	journal *journal.Journal
	log     func(text string)
	// muted drops the log's lines, once the run is over.
	muted atomic.Bool
	// These two are nil on a real clock.
	bubble *bubble.Bubble
	gate   *ordering.Gate
	// programs is nil unless the controller's processes run under virtual time.
	programs *lockstep.Group

	// driving holds a value while a goroutine gives out turns. It is empty during a step, which may wait for a webhook.
	driving chan struct{}

	steppers []*namedStepper
	// unread holds the entries that the steppers have seen, and the run's user has not.
	unread   []trace.Entry
	reported map[trace.DefectKind]bool
	// loggedUnordered holds the parts of the controller that the log has named as not ordered.
	loggedUnordered []string
}

func (d *driver) add(name string, s stepper) {
	d.steppers = append(d.steppers, &namedStepper{stepper: s, name: name})
}

// runUntil takes turns until done, or until the deadline.
func (d *driver) runUntil(ctx context.Context, deadline time.Duration, done func() bool) error {
	d.driving <- struct{}{}
	defer func() { <-d.driving }()
	for {
		if err := d.catchUp(); err != nil {
			return err
		}
		if done() || d.journal.Now() >= deadline {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if d.takeTurn(ctx) {
			if d.bubble != nil {
				time.Sleep(turnTime)
			}
			continue
		}
		d.sleep(ctx, deadline)
	}
}

// catchUp waits until all goroutines in the bubble are blocked, and shows the new entries to the steppers.
func (d *driver) catchUp() error {
	if d.bubble != nil {
		d.settle()
		d.reportLoopsAndHangs()
		d.logUnordered()
	}
	entries, err := d.journal.Take()
	for _, entry := range entries {
		if entry.Object == nil {
			continue
		}
		for _, s := range d.steppers {
			s.Observe(entry.Change)
		}
	}
	d.unread = append(d.unread, entries...)
	return err
}

// settle lets the controller do all that it can without a turn.
func (d *driver) settle() {
	d.bubble.Settle()
	for calls := d.gate.TakeDeferred(); len(calls) > 0; calls = d.gate.TakeDeferred() {
		for _, call := range calls {
			call()
			d.bubble.Settle()
		}
	}
	if d.programs != nil {
		d.programs.CatchUp()
	}
}

func (d *driver) reportLoopsAndHangs() {
	if loop := d.gate.HotLoop(); loop != "" {
		d.reportOnce(trace.HotLoop, loop)
	}
	if name, since, ok := d.gate.Oldest(); ok && time.Since(since) >= longestReconcile {
		d.reportOnce(trace.Hang, fmt.Sprintf("%s has not returned after %s", name, longestReconcile))
	}
}

func (d *driver) logUnordered() {
	for _, what := range d.gate.Unordered() {
		if !slices.Contains(d.loggedUnordered, what) {
			d.loggedUnordered = append(d.loggedUnordered, what)
			d.log("[podsim] a seed may not replay, since podsim cannot order " + what)
		}
	}
}

func (d *driver) reportOnce(kind trace.DefectKind, summary string) {
	if !d.reported[kind] {
		d.reported[kind] = true
		d.journal.AddDefect(trace.Defect{Kind: kind, Summary: summary})
	}
}

// takeTurn steps one stepper that is due, or releases one parked goroutine, and reports whether there was one.
func (d *driver) takeTurn(ctx context.Context) bool {
	now, gate := time.Now(), d.gate
	var next *namedStepper
	limit := uint64(math.MaxUint64)
	for _, s := range d.steppers {
		at, ok := s.Due()
		if !ok || at.After(now) {
			continue
		}
		switch {
		case gate == nil: // on a real clock, whoever has waited longest
			s.rank = uint64(max(0, at.Sub(d.journal.Start())))
		case s.rank == 0:
			s.rank = gate.NextRank(s.name)
		}
		if s.rank <= limit {
			next, limit = s, s.rank
		}
	}
	if gate != nil && gate.Release(limit) {
		return true
	}
	if next == nil {
		return false
	}
	next.rank = 0
	<-d.driving
	defer func() { d.driving <- struct{}{} }()
	// A stepper retries by itself. The line explains the delay.
	if err := next.Step(ctx); standin.WorthLogging(err) {
		d.log(fmt.Sprintf("[%s] %v", next.name, err))
	}
	return true
}

// sleep waits until something may have happened.
func (d *driver) sleep(ctx context.Context, deadline time.Duration) {
	length := min(deadline-d.journal.Now(), longestSleep)
	for _, s := range d.steppers {
		if at, ok := s.Due(); ok {
			length = min(length, time.Until(at))
		}
	}
	d.idle(length, ctx.Done())
}

// idle waits for up to length, or until the controller has done something.
func (d *driver) idle(length time.Duration, ended <-chan struct{}) {
	if d.programs != nil {
		length = d.programs.RunAhead(length)
	}
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-d.journal.Woken():
	case <-ended:
	}
}
