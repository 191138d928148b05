package operator

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsim/podsim/internal/cluster/turns"
)

// The packages of the queues whose behaviour a typedController can repeat.
var (
	priorityQueuePackage = reflect.TypeFor[priorityqueue.AddOpts]().PkgPath()
	plainQueuePackage    = reflect.TypeFor[workqueue.Type]().PkgPath()
)

// stockController has those methods of controller-runtime's controller that do not mention its request type.
type stockController interface {
	manager.Runnable
	manager.LeaderElectionRunnable
	// Warmup starts the sources and the queue, and waits for the sources to sync.
	Warmup(context.Context) error
}

// A typedController orders a controller with a request type of its own.
//
// Go cannot make a gatedQueue for a type that is known only at run time. So only the controller's
// sources and queue are started. What they yield is passed on to a second controller with the same
// options, whose requests are of type any, and which calls the first one's Reconcile.
type typedController struct {
	own     stockController
	fields  reflect.Value // own's
	life    context.Context
	gate    *turns.Gate
	working chan struct{}
}

func (c *typedController) NeedLeaderElection() bool { return c.own.NeedLeaderElection() }

func (c *typedController) Start(ctx context.Context) error {
	queuePackage, err := c.startSources(ctx)
	if err != nil {
		return err
	}
	close(c.working)
	if c.gate == nil {
		return c.own.Start(ctx)
	}
	if queuePackage != priorityQueuePackage && queuePackage != plainQueuePackage {
		c.gate.NoteUnordered(fmt.Sprintf("the %s controller, which has both a request type and a queue type of its own", c.name()))
		return c.own.Start(ctx)
	}
	second, err := controller.NewTypedUnmanaged(c.name(), c.options(queuePackage == priorityQueuePackage))
	if err != nil {
		return err
	}
	if err := second.Watch(source.TypedFunc[any](func(_ context.Context, to queue[any]) error {
		go c.passOn(to.(*gatedQueue[any]))
		return nil
	})); err != nil {
		return err
	}
	return second.Start(ctx)
}

// startSources returns the package of the queue's type.
func (c *typedController) startSources(ctx context.Context) (queuePackage string, err error) {
	constructor := c.fields.FieldByName("NewQueue")
	original := reflect.ValueOf(constructor.Interface())
	constructor.Set(reflect.MakeFunc(constructor.Type(), func(args []reflect.Value) []reflect.Value {
		made := original.Call([]reflect.Value{reflect.ValueOf(""), args[1]}) // with no name, as in gateQueue
		queuePackage = reflect.Indirect(made[0].Elem()).Type().PkgPath()
		return made
	}))
	c.fields.FieldByName("EnableWarmup").Set(reflect.ValueOf(new(true)))
	err = c.own.Warmup(ctx)
	return queuePackage, err
}

func (c *typedController) name() string { return c.fields.FieldByName("Name").String() }

func (c *typedController) options(prioritized bool) controller.TypedOptions[any] {
	constructor := func(name string, limiter workqueue.TypedRateLimiter[any]) queue[any] {
		if prioritized {
			return priorityqueue.New(name, func(o *priorityqueue.Opts[any]) { o.RateLimiter = limiter })
		}
		return workqueue.NewTypedRateLimitingQueue(limiter)
	}
	gateQueue(c.life, &constructor, c.gate, describe)
	reconcileOwn, logger := reflect.ValueOf(c.own).MethodByName("Reconcile"), c.fields.FieldByName("LogConstructor")
	requestType := reconcileOwn.Type().In(1)
	return controller.TypedOptions[any]{
		SkipNameValidation:      new(true),
		MaxConcurrentReconciles: int(c.fields.FieldByName("MaxConcurrentReconciles").Int()),
		RecoverPanic:            c.fields.FieldByName("RecoverPanic").Interface().(*bool),
		NewQueue:                constructor,
		RateLimiter:             typedLimiter{c.fields.FieldByName("RateLimiter"), requestType},
		Reconciler: reconcile.TypedFunc[any](func(ctx context.Context, request any) (reconcile.Result, error) {
			results := reconcileOwn.Call([]reflect.Value{reflect.ValueOf(ctx), valueAs(requestType, request)})
			err, _ := results[1].Interface().(error)
			return results[0].Interface().(reconcile.Result), err
		}),
		LogConstructor: func(request *any) logr.Logger {
			pointer := reflect.Zero(reflect.PointerTo(requestType))
			if request != nil {
				pointer = valueAs(requestType, *request).Addr()
			}
			return logger.Call([]reflect.Value{pointer})[0].Interface().(logr.Logger)
		},
	}
}

// passOn moves requests from the controller's own queue, until that shuts down. Whether that queue
// folds two adds of a request into one is a race, so all that come before the next turn are folded here.
func (c *typedController) passOn(to *gatedQueue[any]) {
	from := c.fields.FieldByName("Queue")
	get, done := from.MethodByName("GetWithPriority"), from.MethodByName("Done")
	var mu sync.Mutex
	priorities := map[any]int{} // of the requests on their way
	for {
		got := get.Call(nil)
		if shutdown := got[2].Bool(); shutdown {
			return
		}
		done.Call(got[:1])
		request, priority := got[0].Interface(), int(got[1].Int())
		mu.Lock()
		earlier, onItsWay := priorities[request]
		if !onItsWay || priority > earlier {
			priorities[request] = priority
		}
		mu.Unlock()
		if onItsWay {
			continue
		}
		c.gate.Defer(to.name+describe(request), func() {
			mu.Lock()
			defer mu.Unlock()
			to.add(priorityqueue.AddOpts{Priority: new(priorities[request])}, request)
			delete(priorities, request)
		})
	}
}

// valueAs returns an addressable copy of a request, which is nil if the type is an interface that holds nothing.
func valueAs(requestType reflect.Type, request any) reflect.Value {
	value := reflect.New(requestType).Elem()
	if request != nil {
		value.Set(reflect.ValueOf(request))
	}
	return value
}

// A typedLimiter is a controller's own rate limiter.
type typedLimiter struct {
	limiter     reflect.Value
	requestType reflect.Type
}

func (l typedLimiter) call(method string, request any) []reflect.Value {
	return l.limiter.MethodByName(method).Call([]reflect.Value{valueAs(l.requestType, request)})
}

func (l typedLimiter) When(request any) time.Duration {
	return time.Duration(l.call("When", request)[0].Int())
}
func (l typedLimiter) NumRequeues(request any) int {
	return int(l.call("NumRequeues", request)[0].Int())
}
func (l typedLimiter) Forget(request any) { l.call("Forget", request) }
