package upstream

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// NewQueue is the type of a controller's constructor of its queue.
type NewQueue[T comparable] = func(name string, limiter workqueue.TypedRateLimiter[T]) workqueue.TypedRateLimitingInterface[T]

// The fields of controller-runtime's controller that podsim uses. They are exported, but their struct is internal.
const (
	nameField         = "Name"
	workersField      = "MaxConcurrentReconciles"
	newQueueField     = "NewQueue"
	queueField        = "Queue"
	rateLimiterField  = "RateLimiter"
	loggerField       = "LogConstructor"
	recoverPanicField = "RecoverPanic"
	warmupField       = "EnableWarmup"
)

// controllerFields gives each field's type, in a controller of reconcile.Request.
var controllerFields = map[string]reflect.Type{
	nameField:         reflect.TypeFor[string](),
	workersField:      reflect.TypeFor[int](),
	newQueueField:     reflect.TypeFor[NewQueue[reconcile.Request]](),
	queueField:        reflect.TypeFor[priorityqueue.PriorityQueue[reconcile.Request]](),
	rateLimiterField:  reflect.TypeFor[workqueue.TypedRateLimiter[reconcile.Request]](),
	loggerField:       reflect.TypeFor[func(*reconcile.Request) logr.Logger](),
	recoverPanicField: reflect.TypeFor[*bool](),
	warmupField:       reflect.TypeFor[*bool](),
}

// controllerMethods are the controller's methods that do not mention its request type.
type controllerMethods interface {
	manager.Runnable
	manager.LeaderElectionRunnable
	// Warmup starts the sources and the queue, and waits for the sources to sync.
	Warmup(context.Context) error
}

// sampleController is a controller as controller-runtime makes them. It is never started.
var sampleController = sync.OnceValues(func() (controller.Controller, error) {
	idle := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })
	return controller.NewUnmanaged("sample", controller.Options{Reconciler: idle, SkipNameValidation: new(true)})
})

func checkControllerType() error {
	sample, err := sampleController()
	if err != nil {
		return controllerRuntime.Mismatch("to make a controller without a manager (%v)", err)
	}
	return checkController(sample)
}

func checkController(sample any) error {
	pointer := reflect.TypeOf(sample)
	if pointer.Kind() != reflect.Pointer || pointer.Elem().Kind() != reflect.Struct {
		return controllerRuntime.Mismatch("a controller to be a pointer to a struct, not a %s", pointer)
	}
	for name, want := range controllerFields {
		if field, ok := pointer.Elem().FieldByName(name); !ok || field.Type != want {
			return controllerRuntime.Mismatch("the controller's field %s, of type %s", name, want)
		}
	}
	if _, ok := sample.(controllerMethods); !ok {
		return controllerRuntime.Mismatch("the controller's methods Start, Warmup and NeedLeaderElection")
	}
	return nil
}

// A Controller is one of controller-runtime's, of any request type.
type Controller struct {
	controllerMethods
	fields reflect.Value
}

// AsController returns false for any other runnable, even one that wraps a controller.
// [CheckControllerRuntime] must have passed.
func AsController(r manager.Runnable) (Controller, bool) {
	sample, _ := sampleController()
	if r == nil || genericName(reflect.TypeOf(r)) != genericName(reflect.TypeOf(sample)) {
		return Controller{}, false
	}
	return Controller{r.(controllerMethods), reflect.ValueOf(r).Elem()}, true
}

// genericName names the type that a pointer points to, without its type arguments. It is "" for what is no pointer.
func genericName(pointer reflect.Type) string {
	if pointer.Kind() != reflect.Pointer {
		return ""
	}
	name, _, _ := strings.Cut(pointer.Elem().Name(), "[")
	return pointer.Elem().PkgPath() + "." + name
}

// Name returns the controller's name.
func (c Controller) Name() string { return c.fields.FieldByName(nameField).String() }

// QueueConstructor returns the constructor for the caller to replace, or false if the request type is not reconcile.Request.
func (c Controller) QueueConstructor() (*NewQueue[reconcile.Request], bool) {
	constructor, ok := c.fields.FieldByName(newQueueField).Addr().Interface().(*NewQueue[reconcile.Request])
	return constructor, ok
}

// UntypedOptions returns the options of a controller that takes this one's requests as values of type any,
// and does with them what this one would.
func (c Controller) UntypedOptions() controller.TypedOptions[any] {
	reconcileTyped := reflect.ValueOf(c.controllerMethods).MethodByName("Reconcile")
	requestType := reconcileTyped.Type().In(1)
	return controller.TypedOptions[any]{
		SkipNameValidation:      new(true),
		MaxConcurrentReconciles: int(c.fields.FieldByName(workersField).Int()),
		RecoverPanic:            c.fields.FieldByName(recoverPanicField).Interface().(*bool),
		RateLimiter:             untypedLimiter{c.fields.FieldByName(rateLimiterField), requestType},
		Reconciler: reconcile.TypedFunc[any](func(ctx context.Context, request any) (reconcile.Result, error) {
			results := reconcileTyped.Call([]reflect.Value{reflect.ValueOf(ctx), valueAs(requestType, request)})
			err, _ := results[1].Interface().(error)
			return results[0].Interface().(reconcile.Result), err
		}),
		LogConstructor: func(request *any) logr.Logger {
			pointer := reflect.Zero(reflect.PointerTo(requestType))
			if request != nil {
				pointer = valueAs(requestType, *request).Addr()
			}
			return c.fields.FieldByName(loggerField).Call([]reflect.Value{pointer})[0].Interface().(logr.Logger)
		},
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

// An untypedLimiter calls a controller's own rate limiter.
type untypedLimiter struct {
	limiter     reflect.Value
	requestType reflect.Type
}

func (l untypedLimiter) call(method string, request any) []reflect.Value {
	return l.limiter.MethodByName(method).Call([]reflect.Value{valueAs(l.requestType, request)})
}

func (l untypedLimiter) When(request any) time.Duration {
	return time.Duration(l.call("When", request)[0].Int())
}

func (l untypedLimiter) NumRequeues(request any) int {
	return int(l.call("NumRequeues", request)[0].Int())
}

func (l untypedLimiter) Forget(request any) { l.call("Forget", request) }
