package ctrlmanager

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/upstream"
)

// A typedController orders a controller with a request type of its own.
//
// Go cannot make a gatedQueue for a type that is known only at run time. So only the controller's
// sources and queue are started. What they yield is passed on to a second controller with the same
// options, whose requests are of type any, and which calls the first one's Reconcile.
type typedController struct {
	own     upstream.Controller
	alive   context.Context
	gate    *ordering.Gate
	working chan struct{}
}

func (c *typedController) NeedLeaderElection() bool { return c.own.NeedLeaderElection() }

func (c *typedController) Start(ctx context.Context) error {
	sources, err := c.own.StartSources(ctx)
	if err != nil {
		return err
	}
	close(c.working)
	if c.gate == nil {
		return c.own.Start(ctx)
	}
	if sources.QueueKind == upstream.CustomQueue {
		c.gate.NoteUnordered(fmt.Sprintf("the %s controller, which has both a request type and a queue type of its own", c.own.Name()))
		return c.own.Start(ctx)
	}
	second, err := controller.NewTypedUnmanaged(c.own.Name(), c.options(sources.QueueKind))
	if err != nil {
		return err
	}
	if err := second.Watch(source.TypedFunc[any](func(_ context.Context, to queue[any]) error {
		go c.passOn(sources, to.(*gatedQueue[any]))
		return nil
	})); err != nil {
		return err
	}
	return second.Start(ctx)
}

// options are those of the second controller, whose queue is of the same kind as the first one's, and gated.
func (c *typedController) options(kind upstream.QueueKind) controller.TypedOptions[any] {
	options := c.own.UntypedOptions()
	options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[any]) queue[any] {
		if kind == upstream.PriorityQueue {
			return priorityqueue.New(name, func(o *priorityqueue.Opts[any]) { o.RateLimiter = limiter })
		}
		return workqueue.NewTypedRateLimitingQueue(limiter)
	}
	gateQueue(c.alive, &options.NewQueue, c.gate, describe)
	return options
}

// passOn moves requests from the controller's own queue, until that shuts down. Whether that queue
// folds two adds of a request into one is a race, so all that come before the next turn are folded here.
func (c *typedController) passOn(from upstream.Sources, to *gatedQueue[any]) {
	var mu sync.Mutex
	priorities := map[any]int{} // of the requests on their way
	for {
		request, priority, shutdown := from.TakeRequest()
		if shutdown {
			return
		}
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
