package upstream

import (
	"context"
	"reflect"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// A QueueKind says whose implementation a queue is.
type QueueKind int

// The kinds of queue.
const (
	CustomQueue   QueueKind = iota
	PlainQueue              // client-go's
	PriorityQueue           // controller-runtime's
)

var queueKinds = map[string]QueueKind{
	reflect.TypeFor[workqueue.Type]().PkgPath():        PlainQueue,
	reflect.TypeFor[priorityqueue.AddOpts]().PkgPath(): PriorityQueue,
}

func kindOfQueue(queue reflect.Value) QueueKind {
	return queueKinds[reflect.Indirect(queue).Type().PkgPath()]
}

// UnmeteredQueue is the name for a queue that is to keep no metrics. Any other wakes twice a second to update them.
const UnmeteredQueue = ""

// Sources are a controller's sources and queue, started without its workers.
type Sources struct {
	QueueKind QueueKind
	guard     *shutdownGuard[any]
}

// StartSources starts the controller's sources and queue, and waits for the sources to sync. They end with ctx.
func (c Controller) StartSources(ctx context.Context) (Sources, error) {
	// The controller shuts its queue down when the context of its sources ends, so the guard decides when that is.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	sources := Sources{guard: &shutdownGuard[any]{queue: untypedQueue{c.fields.FieldByName(queueField), stop}}}
	context.AfterFunc(ctx, sources.guard.shutDown)

	constructor := c.fields.FieldByName(newQueueField)
	original := reflect.ValueOf(constructor.Interface())
	constructor.Set(reflect.MakeFunc(constructor.Type(), func(args []reflect.Value) []reflect.Value {
		made := original.Call([]reflect.Value{reflect.ValueOf(UnmeteredQueue), args[1]})
		sources.QueueKind = kindOfQueue(made[0].Elem())
		return made
	}))
	c.fields.FieldByName(warmupField).Set(reflect.ValueOf(new(true)))
	if err := c.Warmup(running); err != nil {
		return Sources{}, err
	}
	if c.fields.FieldByName(queueField).IsNil() {
		return Sources{}, controllerRuntime.Mismatch("a controller's Warmup to make its queue")
	}
	return sources, nil
}

// TakeRequest waits for the next request in the queue, and marks it as done there.
func (s Sources) TakeRequest() (request any, priority int, shutdown bool) {
	if request, priority, shutdown = s.guard.get(); !shutdown {
		s.guard.queue.Done(request)
	}
	return request, priority, shutdown
}

// An untypedQueue calls a controller's own queue.
type untypedQueue struct {
	queue reflect.Value
	stop  context.CancelFunc
}

func (q untypedQueue) call(name string, request any) {
	method := q.queue.MethodByName(name)
	method.Call([]reflect.Value{valueAs(method.Type().In(0), request)})
}

func (q untypedQueue) Add(request any)  { q.call("Add", request) }
func (q untypedQueue) Done(request any) { q.call("Done", request) }
func (q untypedQueue) ShutDown()        { q.stop() }

func (q untypedQueue) GetWithPriority() (request any, priority int, shutdown bool) {
	got := q.queue.MethodByName("GetWithPriority").Call(nil)
	return got[0].Interface(), int(got[1].Int()), got[2].Bool()
}
