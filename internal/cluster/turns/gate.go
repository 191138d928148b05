package turns

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"
	"time"
)

// A Kind is a sort of step.
type Kind int

// The kinds of step.
const (
	Request Kind = iota
	// A Read is a request that changes nothing. Identical ones share a turn, since nothing could say which is first.
	Read
	Delivery
	Reconcile
)

// A Gate holds parked goroutines. A nil Gate lets all pass at once, which is
// what a real clock needs.
type Gate struct {
	seed uint64
	// whole lets only one reconcile run at a time.
	whole bool
	wake  func()

	mu          sync.Mutex
	parked      []*waiter
	deferred    []deferral
	deferUntil  time.Time
	counts      map[string]uint64
	reconciling map[*waiter]time.Time
	meter       meter
	unordered   []string
}

// A Step is what a goroutine waits to do.
type Step struct {
	Kind Kind
	// Name is the same in every run, and decides the step's ticket.
	Name string
	// Content tells apart the steps that park under one name at one instant.
	Content uint64
	// Collection is set if Name covers many objects, so that only Content tells a repeat from a step on another.
	Collection bool
}

type waiter struct {
	Step
	since   time.Time
	ticket  uint64
	proceed chan struct{}
}

type deferral struct {
	ticket uint64
	do     func()
}

// New returns a gate that calls wake whenever it has something new for the driver.
func New(seed uint64, wholeReconciles bool, wake func()) *Gate {
	return &Gate{
		seed: seed, whole: wholeReconciles, wake: wake,
		counts: map[string]uint64{}, reconciling: map[*waiter]time.Time{},
	}
}

// Wait parks until it is the caller's turn, or ctx ends.
func (g *Gate) Wait(ctx context.Context, step Step) error {
	if g == nil {
		return ctx.Err()
	}
	return g.park(ctx, &waiter{Step: step})
}

// Tally counts a step that does not park, so that a hot loop of them is still seen.
func (g *Gate) Tally(step Step) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.meter.count(step, time.Now())
}

// Begin parks until a reconcile may begin. The caller calls done when it has ended.
func (g *Gate) Begin(ctx context.Context, name string) (done func(), err error) {
	if g == nil {
		return func() {}, ctx.Err()
	}
	w := &waiter{Step: Step{Kind: Reconcile, Name: name}}
	end := func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.reconciling, w)
		g.wake()
	}
	if err := g.park(ctx, w); err != nil {
		end()
		return nil, err
	}
	// A killed controller's reconcile holds nobody up, even if it never returns.
	stop := context.AfterFunc(ctx, end)
	return func() { stop(); end() }, nil
}

func (g *Gate) park(ctx context.Context, w *waiter) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w.proceed = make(chan struct{})
	g.mu.Lock()
	w.since, w.ticket = time.Now(), g.draw(w.Name)
	g.parked = append(g.parked, w)
	g.dealByContent()
	g.mu.Unlock()
	g.wake()
	select {
	case <-w.proceed:
	case <-ctx.Done():
		g.mu.Lock()
		g.parked = slices.DeleteFunc(g.parked, func(other *waiter) bool { return other == w })
		g.mu.Unlock()
	}
	return ctx.Err()
}

// dealByContent moves the last arrival to its place among those that parked under its name at
// the same instant. They arrive in no fixed order, so their content decides who has which ticket.
func (g *Gate) dealByContent() {
	at := len(g.parked) - 1
	w := g.parked[at]
	for i := at - 1; i >= 0 && g.parked[i].since.Equal(w.since); i-- {
		other := g.parked[i]
		if other.Name != w.Name {
			continue
		}
		if other.Content == w.Content && w.Kind == Request && w.Content != 0 {
			g.noteUnordered(fmt.Sprintf("identical %q requests that are sent at once", w.Name))
		}
		if other.Content <= w.Content {
			return
		}
		other.ticket, w.ticket = w.ticket, other.ticket
		g.parked[i], g.parked[at], at = w, other, i
	}
}

// NoteUnordered records a part of the controller whose order the seed does not decide.
func (g *Gate) NoteUnordered(what string) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.noteUnordered(what)
}

func (g *Gate) noteUnordered(what string) {
	if !slices.Contains(g.unordered, what) {
		g.unordered = append(g.unordered, what)
	}
}

// Unordered returns what the gate is known not to have ordered, sorted.
func (g *Gate) Unordered() []string {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(slices.Values(g.unordered))
}

// Defer has the driver call do before the next turn. Informer handlers run side
// by side; deferring what they add to a queue makes their order irrelevant.
func (g *Gate) Defer(name string, do func()) {
	if g == nil {
		do()
		return
	}
	g.mu.Lock()
	g.deferred = append(g.deferred, deferral{Hash(g.seed, name), do})
	g.mu.Unlock()
	g.wake()
}

// DeferUntil holds back all that is deferred until the given time.
func (g *Gate) DeferUntil(t time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.deferUntil = t
}

// TakeDeferred returns the deferred calls in the seed's order.
func (g *Gate) TakeDeferred() []func() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.deferred) == 0 || time.Now().Before(g.deferUntil) {
		return nil
	}
	slices.SortStableFunc(g.deferred, func(a, b deferral) int { return cmp.Compare(a.ticket, b.ticket) })
	calls := make([]func(), len(g.deferred))
	for i, d := range g.deferred {
		calls[i] = d.do
	}
	g.deferred = nil
	return calls
}

// Draw gives a ticket to a step that the driver takes itself. Lower tickets go first.
func (g *Gate) Draw(name string) uint64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.draw(name)
}

func (g *Gate) draw(name string) uint64 {
	g.counts[name]++
	return Hash(g.seed+g.counts[name]*0x9e3779b97f4a7c15, name)
}

// Release lets the parked goroutine with the lowest ticket go on, if that is at
// most limit, and reports whether it did.
func (g *Gate) Release(limit uint64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	best := -1
	for i, w := range g.parked {
		mustWait := g.whole && w.Kind == Reconcile && len(g.reconciling) > 0
		if !mustWait && w.ticket <= limit && (best < 0 || w.ticket < g.parked[best].ticket) {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	first := g.parked[best]
	g.parked = slices.DeleteFunc(g.parked, func(w *waiter) bool {
		goes := w == first || w.Kind == Read && w.Step == first.Step && w.since.Equal(first.since)
		if goes {
			g.letGo(w)
		}
		return goes
	})
	return true
}

func (g *Gate) letGo(w *waiter) {
	if w.Kind == Reconcile {
		g.reconciling[w] = time.Now()
	}
	if w.Kind != Delivery {
		g.meter.count(w.Step, time.Now())
	}
	close(w.proceed)
}

// Oldest returns the reconcile that has been running longest, and when it began.
func (g *Gate) Oldest() (name string, since time.Time, ok bool) {
	if g == nil {
		return "", since, false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for w, began := range g.reconciling {
		if !ok || began.Before(since) {
			name, since, ok = w.Name, began, true
		}
	}
	return name, since, ok
}

// HotLoop describes the first hot loop seen, or returns "".
func (g *Gate) HotLoop() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.meter.finding
}

// Hash mixes a seed and a name, in the same way in every process.
func Hash(seed uint64, name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	// FNV alone leaves similar names close together; this is SplitMix64's finalizer.
	x := h.Sum64() ^ seed*0xd1342543de82ef95
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
