package operator

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/sim/internal/turns"
)

type (
	request  = reconcile.Request
	queue    = workqueue.TypedRateLimitingInterface[request]
	newQueue = func(name string, limiter workqueue.TypedRateLimiter[request]) queue
)

// gateQueue wraps the queue that a controller will make, and returns a channel that
// is closed when its workers have started. It returns nil for any other runnable,
// and for a controller with a request type of its own.
//
// The controller's type is internal to controller-runtime, but NewQueue is an
// exported field of it.
func gateQueue(life context.Context, r manager.Runnable, gate *turns.Gate) <-chan struct{} {
	controller := reflect.Indirect(reflect.ValueOf(r))
	if controller.Kind() != reflect.Struct || !controller.CanAddr() {
		return nil
	}
	field := controller.FieldByName("NewQueue")
	if !field.IsValid() {
		return nil
	}
	constructor, ok := field.Addr().Interface().(*newQueue)
	if !ok {
		return nil
	}
	working, original := make(chan struct{}), *constructor
	*constructor = func(name string, limiter workqueue.TypedRateLimiter[request]) queue {
		return &gatedQueue{
			// A queue with no name keeps no metrics, and so does not tick twice a virtual second.
			queue: original("", limiter),
			name:  name, life: life, gate: gate,
			markWorking: sync.OnceFunc(func() { close(working) }),
		}
	}
	return working
}

// gatedQueue defers what is added, and parks each reconcile before it begins.
type gatedQueue struct {
	queue
	name        string
	life        context.Context
	gate        *turns.Gate
	markWorking func()
	done        sync.Map // request to func()
}

func (q *gatedQueue) Add(r request) { q.AddWithOpts(priorityqueue.AddOpts{}, r) }

func (q *gatedQueue) AddAfter(r request, after time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: after}, r)
}

func (q *gatedQueue) AddRateLimited(r request) {
	q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, r)
}

func (q *gatedQueue) AddWithOpts(o priorityqueue.AddOpts, requests ...request) {
	if q.life.Err() != nil {
		return
	}
	priority := 0
	if o.Priority != nil {
		priority = *o.Priority
	}
	for _, r := range requests {
		q.gate.Defer(fmt.Sprint(q.name, r, o.After, o.RateLimited, priority), func() { q.add(o, r) })
	}
}

func (q *gatedQueue) add(o priorityqueue.AddOpts, r request) {
	switch prioritized, ok := q.queue.(priorityqueue.PriorityQueue[request]); {
	case ok:
		prioritized.AddWithOpts(o, r)
	case o.RateLimited:
		q.queue.AddRateLimited(r)
	default:
		q.queue.AddAfter(r, o.After)
	}
}

func (q *gatedQueue) Get() (r request, shutdown bool) {
	r, _, shutdown = q.GetWithPriority()
	return r, shutdown
}

func (q *gatedQueue) GetWithPriority() (r request, priority int, shutdown bool) {
	q.markWorking()
	if prioritized, ok := q.queue.(priorityqueue.PriorityQueue[request]); ok {
		r, priority, shutdown = prioritized.GetWithPriority()
	} else {
		r, shutdown = q.queue.Get()
	}
	if shutdown {
		return r, priority, true
	}
	done, err := q.gate.Begin(q.life, "the "+q.name+" controller's reconcile of "+r.String())
	if err != nil {
		q.queue.Done(r)
		return r, priority, true
	}
	q.done.Store(r, done)
	return r, priority, false
}

func (q *gatedQueue) Done(r request) {
	if done, ok := q.done.LoadAndDelete(r); ok {
		done.(func())()
	}
	q.queue.Done(r)
}
