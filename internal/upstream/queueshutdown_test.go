package upstream

import (
	"context"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsim/podsim/internal/upstream/queuetest"
)

// leftBehind returns the goroutines that outlive f.
func leftBehind(t *testing.T, f func()) []Goroutine {
	t.Helper()
	var id BubbleID
	if _, err := RunInBubble(func() { id = CurrentBubble(); f() }); err != nil {
		t.Fatal(err)
	}
	return id.Goroutines()
}

// The guard can go once go.mod asks for a later controller-runtime.
func TestAnUnguardedQueueLosesItsGoroutineInV024Alone(t *testing.T) {
	entry := reflect.ValueOf(controller.NewUnmanaged).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	left := leftBehind(t, func() { queuetest.ShutDownInAHandOver(1, queuetest.Unwrapped) })
	if lost := len(left) == 1 && left[0].StuckInQueueShutdown(); lost != strings.Contains(file, "@v0.24.") {
		t.Errorf("with %s it left %v", file, left)
	}
}

func TestNoOtherSenderIsTakenForAQueues(t *testing.T) {
	left := leftBehind(t, func() { go func() { make(chan int) <- 1 }() })
	if len(left) != 1 || left[0].StuckInQueueShutdown() {
		t.Errorf("left %v", left)
	}
}

func TestAGuardedQueueShutsDownInAHandOver(t *testing.T) {
	for _, workers := range []int{1, 5} {
		var told int
		left := leftBehind(t, func() { told = queuetest.ShutDownInAHandOver(workers, GuardShutdown) })
		if len(left) > 0 || told != workers {
			t.Errorf("%d of %d workers were told, and it left %v", told, workers, left)
		}
	}
}

func TestAControllersOwnQueueShutsDownInAHandOver(t *testing.T) {
	var shutdown bool
	left := leftBehind(t, func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		typed, err := controller.NewTypedUnmanaged("typed", controller.TypedOptions[string]{
			SkipNameValidation: new(true),
			Reconciler: reconcile.TypedFunc[string](func(context.Context, string) (reconcile.Result, error) {
				return reconcile.Result{}, nil
			}),
			NewQueue: func(string, workqueue.TypedRateLimiter[string]) stringQueue { return queuetest.Interrupted(cancel) },
		})
		if err == nil {
			err = typed.Watch(source.TypedFunc[string](func(_ context.Context, q stringQueue) error { q.Add("a"); return nil }))
		}
		if err != nil {
			t.Error(err)
			return
		}
		c, _ := AsController(typed)
		sources, err := c.StartSources(ctx)
		if err != nil {
			t.Error(err)
			return
		}
		sources.TakeRequest() // the request or the shutdown, whichever comes first
		_, _, shutdown = sources.TakeRequest()
	})
	if len(left) > 0 || !shutdown {
		t.Errorf("the shutdown was seen: %v; it left %v", shutdown, left)
	}
}
