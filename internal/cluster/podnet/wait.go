package podnet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/cluster/ordering"
)

// catchUpLimit bounds the wait for a driver that is busy with a step.
const catchUpLimit = time.Second

// errWaitIsOver ends a wait that has reached its limit.
var errWaitIsOver = errors.New("the wait is over")

// A watcher waits for something to hold. Containers change only when the driver acts, so the driver is the one to look.
type watcher struct {
	holds func() bool
	then  func()
}

// watch has the driver call then, in a turn of its own, once holds is true. Neither may block.
func (n *Network) watch(holds func() bool, then func()) (stop func()) {
	w := &watcher{holds, then}
	n.mu.Lock()
	n.watchers = append(n.watchers, w)
	n.mu.Unlock()
	n.o.Journal.Wake()
	return func() { n.unwatch(w) }
}

func (n *Network) unwatch(w *watcher) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.watchers = slices.DeleteFunc(n.watchers, func(other *watcher) bool { return other == w })
}

func (n *Network) firstDue() *watcher {
	n.mu.Lock()
	watchers := slices.Clone(n.watchers)
	n.mu.Unlock()
	if i := slices.IndexFunc(watchers, func(w *watcher) bool { return w.holds() }); i >= 0 {
		return watchers[i]
	}
	return nil
}

// Due reports whether Step has work, which is then overdue.
func (n *Network) Due() (time.Time, bool) { return n.o.Journal.Start(), n.firstDue() != nil }

// Step ends one wait.
func (n *Network) Step(context.Context) error {
	if w := n.firstDue(); w != nil {
		n.unwatch(w)
		w.then()
	}
	return nil
}

// Await returns once holds is true, or ctx has ended. holds asks about pods or containers, and must not block.
func (n *Network) Await(ctx context.Context, holds func() bool) error {
	if holds() {
		return nil
	}
	return n.awaitDriver(ctx, holds, nil)
}

func (n *Network) awaitDriver(ctx context.Context, holds func() bool, limit <-chan time.Time) error {
	held := make(chan struct{})
	defer n.watch(holds, func() { close(held) })()
	select {
	case <-held:
		return nil
	case <-limit:
		return errWaitIsOver
	case <-ctx.Done():
		return ctx.Err()
	case <-n.o.Context.Done():
		return n.o.Context.Err()
	}
}

// awaitWithin is [Network.Await] with a limit. name is that of the turn which follows if the limit is reached.
func (n *Network) awaitWithin(ctx context.Context, limit time.Duration, name string, holds func() bool) error {
	if holds() {
		return nil
	}
	defer n.o.Gate.NoteTimer()()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	err := n.awaitDriver(ctx, holds, timer.C)
	if errors.Is(err, errWaitIsOver) {
		return cmp.Or(n.turn(ctx, delivery(name)), err)
	}
	return err
}

// sleep lets time pass, and then takes a turn, so as not to run beside whatever else wakes at that instant.
func (n *Network) sleep(ctx context.Context, length time.Duration, name string) error {
	if length <= 0 {
		return nil
	}
	if err := n.awaitWithin(ctx, length, name, func() bool { return false }); !errors.Is(err, errWaitIsOver) {
		return err
	}
	return nil
}

func (n *Network) turn(ctx context.Context, op ordering.Operation) error {
	if n.o.Gate == nil || !n.o.WholeReconciles {
		return n.o.Gate.Wait(ctx, op)
	}
	if op.Kind != ordering.Delivery {
		n.o.Gate.Count(op)
	}
	return ctx.Err()
}

// delivery is a turn that does not count towards a hot loop.
func delivery(name string) ordering.Operation {
	return ordering.Operation{Kind: ordering.Delivery, Name: name}
}

// request is a call's turn. Calls of one name that differ in content are no loop.
func request(name, content string) ordering.Operation {
	return ordering.Operation{Kind: ordering.Request, Name: name, Content: ordering.Hash(0, content), Collection: true}
}

// CatchUp waits until the network has seen the API writes made so far. On a live cluster the controller may hear of one first.
func (n *Network) CatchUp(ctx context.Context) {
	if n.o.Gate != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	n.o.AwaitWrites(ctx)
	for range 2 { // The driver reads the journal between two turns.
		_ = n.awaitDriver(ctx, func() bool { return true }, nil) // At worst the network is behind, as a real one can be.
	}
}
