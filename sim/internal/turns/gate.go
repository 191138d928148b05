package turns

import (
	"cmp"
	"context"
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
}

type waiter struct {
	kind    Kind
	name    string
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
func (g *Gate) Wait(ctx context.Context, kind Kind, name string) error {
	if g == nil {
		return ctx.Err()
	}
	return g.park(ctx, &waiter{kind: kind, name: name})
}

// Tally counts a step that does not park, so that a hot loop of them is still seen.
func (g *Gate) Tally(name string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.meter.count(name, time.Now())
}

// Begin parks until a reconcile may begin. The caller calls done when it has ended.
func (g *Gate) Begin(ctx context.Context, name string) (done func(), err error) {
	if g == nil {
		return func() {}, ctx.Err()
	}
	w := &waiter{kind: Reconcile, name: name}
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
	w.ticket = g.draw(w.name)
	g.parked = append(g.parked, w)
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
		mustWait := g.whole && w.kind == Reconcile && len(g.reconciling) > 0
		if !mustWait && w.ticket <= limit && (best < 0 || w.ticket < g.parked[best].ticket) {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	w := g.parked[best]
	g.parked = slices.Delete(g.parked, best, best+1)
	if w.kind == Reconcile {
		g.reconciling[w] = time.Now()
	}
	if w.kind != Delivery {
		g.meter.count(w.name, time.Now())
	}
	close(w.proceed)
	return true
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
			name, since, ok = w.name, began, true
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
