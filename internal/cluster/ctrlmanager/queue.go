package ctrlmanager

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/upstream"
)

type queue[T comparable] = workqueue.TypedRateLimitingInterface[T]

// gateQueue wraps the queue that a constructor will make, and returns a channel that is closed
// when its workers have started. describe gives a request the same name in every run.
func gateQueue[T comparable](
	alive context.Context, constructor *upstream.NewQueue[T], gate *ordering.Gate, describe func(T) string,
) <-chan struct{} {
	working, original := make(chan struct{}), *constructor
	*constructor = func(name string, limiter workqueue.TypedRateLimiter[T]) queue[T] {
		return &gatedQueue[T]{
			queue: upstream.GuardShutdown(original(upstream.UnmeteredQueue, limiter)),
			name:  name, alive: alive, gate: gate, describe: describe,
			markWorking: sync.OnceFunc(func() { close(working) }),
		}
	}
	return working
}

// gatedQueue defers what is added, and parks each reconcile before it begins.
type gatedQueue[T comparable] struct {
	queue[T]
	name        string
	alive       context.Context
	gate        *ordering.Gate
	describe    func(T) string
	markWorking func()
	done        sync.Map // request to func()
}

func (q *gatedQueue[T]) Add(r T) { q.AddWithOpts(priorityqueue.AddOpts{}, r) }

func (q *gatedQueue[T]) AddAfter(r T, after time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: after}, r)
}

func (q *gatedQueue[T]) AddRateLimited(r T) {
	q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, r)
}

func (q *gatedQueue[T]) AddWithOpts(o priorityqueue.AddOpts, requests ...T) {
	if q.alive.Err() != nil {
		return
	}
	priority := 0
	if o.Priority != nil {
		priority = *o.Priority
	}
	for _, r := range requests {
		q.gate.Defer(fmt.Sprintf("%s%s %v %v %d", q.name, q.describe(r), o.After, o.RateLimited, priority), func() { q.add(o, r) })
	}
}

func (q *gatedQueue[T]) add(o priorityqueue.AddOpts, r T) {
	switch prioritized, ok := q.queue.(priorityqueue.PriorityQueue[T]); {
	case ok:
		prioritized.AddWithOpts(o, r)
	case o.RateLimited:
		q.queue.AddRateLimited(r)
	default:
		q.queue.AddAfter(r, o.After)
	}
}

func (q *gatedQueue[T]) Get() (r T, shutdown bool) {
	r, _, shutdown = q.GetWithPriority()
	return r, shutdown
}

func (q *gatedQueue[T]) GetWithPriority() (r T, priority int, shutdown bool) {
	q.markWorking()
	if prioritized, ok := q.queue.(priorityqueue.PriorityQueue[T]); ok {
		r, priority, shutdown = prioritized.GetWithPriority()
	} else {
		r, shutdown = q.queue.Get()
	}
	if shutdown {
		return r, priority, true
	}
	done, err := q.gate.Begin(q.alive, "the "+q.name+" controller's reconcile of "+q.describe(r))
	if err != nil {
		q.queue.Done(r)
		return r, priority, true
	}
	q.done.Store(r, done)
	return r, priority, false
}

func (q *gatedQueue[T]) Done(r T) {
	if done, ok := q.done.LoadAndDelete(r); ok {
		done.(func())()
	}
	q.queue.Done(r)
}
