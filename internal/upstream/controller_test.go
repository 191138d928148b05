package upstream

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

func TestAMovedControllerFieldIsAMismatch(t *testing.T) {
	expectMismatch(t, checkController(&struct{}{}), controllerRuntime, "the controller's field")
	replace(t, &controllerFields, map[string]reflect.Type{newQueueField: reflect.TypeFor[func()]()})
	expectMismatch(t, checkControllerType(), controllerRuntime, "field NewQueue, of type func()")
	controllerFields = nil
	expectMismatch(t, checkController(&struct{}{}), controllerRuntime, "Warmup")
}

func TestOnlyAControllerIsTakenForOne(t *testing.T) {
	sample, err := sampleController()
	if err != nil {
		t.Fatal(err)
	}
	c, ok := AsController(sample)
	if !ok || c.Name() != "sample" {
		t.Fatal("the sample is not taken for a controller")
	}
	if constructor, ok := c.QueueConstructor(); !ok || *constructor == nil {
		t.Error("it has no constructor for its queue")
	}
	type wrapper struct{ controller.Controller }
	for _, other := range []manager.Runnable{&wrapper{sample}, wrapper{sample}, manager.RunnableFunc(sample.Start), nil} {
		if _, ok := AsController(other); ok {
			t.Errorf("a %T is taken for a controller", other)
		}
	}
}

type stringQueue = workqueue.TypedRateLimitingInterface[string]

func TestAControllerOfAnotherRequestTypeIsUsedUntyped(t *testing.T) {
	type custom struct{ stringQueue }
	newCustom := func(_ string, limiter workqueue.TypedRateLimiter[string]) stringQueue {
		return custom{workqueue.NewTypedRateLimitingQueue(limiter)}
	}
	for want, options := range map[QueueKind]controller.TypedOptions[string]{
		PriorityQueue: {}, PlainQueue: {UsePriorityQueue: new(false)}, CustomQueue: {NewQueue: newCustom},
	} {
		synctest.Test(t, func(t *testing.T) {
			options.SkipNameValidation, options.MaxConcurrentReconciles = new(true), 3
			options.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[string](time.Minute, time.Hour)
			options.Reconciler = reconcile.TypedFunc[string](func(_ context.Context, request string) (reconcile.Result, error) {
				return reconcile.Result{}, errors.New(request)
			})
			typed, err := controller.NewTypedUnmanaged("typed", options)
			if err == nil {
				err = typed.Watch(source.TypedFunc[string](func(_ context.Context, q stringQueue) error { q.Add("a"); return nil }))
			}
			c, ok := AsController(typed)
			if err != nil || !ok {
				t.Fatal(ok, err)
			}
			sources, err := c.StartSources(t.Context())
			if sources.QueueKind != want || err != nil {
				t.Fatalf("got the kind %d, %v, want %d", sources.QueueKind, err, want)
			}
			request, _, _ := sources.TakeRequest()
			untyped := c.UntypedOptions()
			untyped.LogConstructor(&request).Info("it takes the request")
			_, err = untyped.Reconciler.Reconcile(t.Context(), request)
			if err == nil || err.Error() != "a" || untyped.RateLimiter.When(request) != time.Minute ||
				untyped.MaxConcurrentReconciles != 3 {
				t.Errorf("the request %v gave %v under %+v", request, err, untyped)
			}
		})
	}
}
