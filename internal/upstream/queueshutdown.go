package upstream

import (
	"reflect"
	"strings"
	"sync"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// The priority queue of controller-runtime v0.24 hands an item to a waiting worker over an unbuffered channel. If it
// shuts down just then, the worker leaves, and the queue's goroutine waits for ever with the queue's locks held.
// That race is no fault of the controller's, and no seed decides it.

// handOverFunction is the function in which that goroutine waits.
const handOverFunction = "sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue.(*priorityqueue[...]).handleReadyItems"

// StuckInQueueShutdown reports whether it is the goroutine of a priority queue that shut down while it handed an item over.
func (g Goroutine) StuckInQueueShutdown() bool {
	frames := g.Frames()
	return strings.HasPrefix(g.State, "chan send") && len(frames) > 0 && strings.HasPrefix(frames[0].Function, handOverFunction)
}

// GuardShutdown makes a priority queue safe to shut down at any moment. Any other queue comes back as it is, even one
// that wraps a priority queue: it might drop the empty item that the guard relies on.
func GuardShutdown[T comparable](q workqueue.TypedRateLimitingInterface[T]) workqueue.TypedRateLimitingInterface[T] {
	if kindOfQueue(reflect.ValueOf(q)) != PriorityQueue {
		return q
	}
	prioritized := q.(priorityqueue.PriorityQueue[T])
	return guardedQueue[T]{prioritized, &shutdownGuard[T]{queue: prioritized}}
}

type guardedQueue[T comparable] struct {
	priorityqueue.PriorityQueue[T]
	guard *shutdownGuard[T]
}

func (q guardedQueue[T]) GetWithPriority() (item T, priority int, shutdown bool) {
	return q.guard.get()
}
func (q guardedQueue[T]) ShutDown()          { q.guard.shutDown() }
func (q guardedQueue[T]) ShutDownWithDrain() { q.guard.shutDown() }

func (q guardedQueue[T]) Get() (item T, shutdown bool) {
	item, _, shutdown = q.guard.get()
	return item, shutdown
}

// A shutdownGuard shuts its queue down only once no worker waits in it. It gets each one out with an empty item.
type shutdownGuard[T any] struct {
	queue interface {
		Add(T)
		GetWithPriority() (item T, priority int, shutdown bool)
		Done(T)
		ShutDown()
	}

	mu      sync.Mutex
	waiting int
	closing bool
}

func (g *shutdownGuard[T]) get() (item T, priority int, shutdown bool) {
	var empty T
	g.mu.Lock()
	if g.closing {
		g.mu.Unlock()
		return empty, 0, true
	}
	g.waiting++
	g.mu.Unlock()

	item, priority, shutdown = g.queue.GetWithPriority()

	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting--
	if !g.closing {
		return item, priority, shutdown
	}
	g.queue.Done(item)
	g.releaseNext()
	return empty, 0, true
}

func (g *shutdownGuard[T]) shutDown() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closing {
		g.closing = true
		g.releaseNext()
	}
}

func (g *shutdownGuard[T]) releaseNext() {
	if g.waiting == 0 {
		g.queue.ShutDown()
		return
	}
	var empty T
	g.queue.Add(empty)
}
