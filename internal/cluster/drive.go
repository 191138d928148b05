package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/podsim/podsim/sim/trace"
)

const (
	// turnTime is the virtual time that one turn takes. Nothing is instant in a real
	// cluster, and code that names things after the clock relies on that.
	turnTime = 100 * time.Microsecond
	// longestNap keeps the driver checking in with the watchdog during a long wait.
	longestNap = 10 * time.Minute
	// longestReconcile is how much virtual time one reconcile may take before it counts as hung.
	longestReconcile = 10 * time.Minute
)

// An actor is a part of the harness that the driver steps: it has no goroutine of its own.
type actor interface {
	Observe(trace.Change)
	Due() (time.Time, bool)
	Step(context.Context) error
}

// A seat is an actor's place in the order of turns.
type seat struct {
	actor
	name   string
	ticket uint64 // zero until it is due
}

// runUntil takes turns until done, or until the deadline.
func (c *Cluster) runUntil(ctx context.Context, deadline time.Duration, done func() bool) error {
	for {
		if err := c.catchUp(); err != nil {
			return err
		}
		if done() || c.Now() >= deadline {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if c.takeTurn(ctx) {
			if c.Virtual() {
				time.Sleep(turnTime)
			}
			continue
		}
		c.nap(ctx, deadline)
	}
}

// catchUp waits for what has been set off to come to a stop, and hands the new entries round.
func (c *Cluster) catchUp() error {
	if bubble := c.backing.bubble; bubble != nil {
		bubble.Settle()
		for calls := c.backing.gate.TakeDeferred(); len(calls) > 0; calls = c.backing.gate.TakeDeferred() {
			for _, call := range calls {
				call()
				bubble.Settle()
			}
		}
		c.checkPace()
		c.tellUnordered()
	}
	select {
	case <-c.journal.news:
	default:
	}
	entries, err := c.journal.take()
	for _, entry := range entries {
		if entry.Object == nil {
			continue
		}
		for _, s := range c.actors {
			s.Observe(entry.Change)
		}
	}
	c.outbox = append(c.outbox, entries...)
	return err
}

func (c *Cluster) checkPace() {
	if loop := c.backing.gate.HotLoop(); loop != "" {
		c.reportOnce(trace.HotLoop, loop)
	}
	if name, since, ok := c.backing.gate.Oldest(); ok && time.Since(since) >= longestReconcile {
		c.reportOnce(trace.Hang, fmt.Sprintf("%s has not returned after %s", name, longestReconcile))
	}
}

func (c *Cluster) tellUnordered() {
	for _, what := range c.backing.gate.Unordered() {
		if !slices.Contains(c.toldUnordered, what) {
			c.toldUnordered = append(c.toldUnordered, what)
			c.log("[podsim] a seed may not replay, since podsim cannot order " + what)
		}
	}
}

func (c *Cluster) reportOnce(kind trace.DefectKind, summary string) {
	if !c.reported[kind] {
		c.reported[kind] = true
		c.journal.addDefect(trace.Defect{Kind: kind, Summary: summary})
	}
}

// takeTurn steps one due actor or releases one parked goroutine, and reports whether there was one.
func (c *Cluster) takeTurn(ctx context.Context) bool {
	now, gate := time.Now(), c.backing.gate
	var next *seat
	limit := uint64(math.MaxUint64)
	for _, s := range c.actors {
		at, ok := s.Due()
		if !ok || at.After(now) {
			continue
		}
		switch {
		case gate == nil: // on a real clock, whoever has waited longest
			s.ticket = uint64(max(0, at.Sub(c.journal.start)))
		case s.ticket == 0:
			s.ticket = gate.Draw(s.name)
		}
		if s.ticket <= limit {
			next, limit = s, s.ticket
		}
	}
	if gate != nil && gate.Release(limit) {
		return true
	}
	if next == nil {
		return false
	}
	next.ticket = 0
	// An actor retries by itself; the line is for whoever wonders why it is late.
	if err := next.Step(ctx); worthLogging(err) {
		c.log(fmt.Sprintf("[%s] %v", next.name, err))
	}
	return true
}

// nap sleeps until something may have happened.
func (c *Cluster) nap(ctx context.Context, deadline time.Duration) {
	length := min(deadline-c.Now(), longestNap)
	for _, s := range c.actors {
		if at, ok := s.Due(); ok {
			length = min(length, time.Until(at))
		}
	}
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-c.journal.news:
	case <-ctx.Done():
	}
}

func (c *Cluster) log(text string) {
	if c.spec.Log != nil {
		c.spec.Log(LogLine{At: c.Now(), Text: text})
	}
}
