package scenarios_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

type reconcileFunc = func() (ctrl.Result, error)

const threeTasks = "create: {}\ncreate: {metadata: {name: b}}\ncreate: {metadata: {name: c}}\nwait: 1m"

func diagnose(t *testing.T, target *scenarios.Target, invariant string, says ...string) {
	t.Helper()
	result := scenarios.Run(t.Context(), script(t, target, threeTasks, ""), scenarios.RunOptions{})
	if result.Verdict != scenarios.Failed || result.Failure.Violation == nil || result.Failure.Violation.Invariant != invariant {
		t.Fatalf("%s, want a violation of %s: %+v", result.Verdict, invariant, result.Failure)
	}
	said := result.Failure.Summary
	if defect := result.Failure.Violation.Entry.Defect; defect != nil {
		said += defect.Evidence
	}
	for _, part := range says {
		if !strings.Contains(said, part) {
			t.Errorf("the diagnosis lacks %q:\n%s", part, said)
		}
	}
	if again := target.Judge(result.Trace); len(again) == 0 || again[0].Invariant != invariant {
		t.Errorf("judged again, the trace gives %v", again)
	}
}

func before(flaw func(context.Context)) *scenarios.Target {
	return onepod.Target(onepod.Flaws{Around: func(ctx context.Context, _ client.Client, reconcile reconcileFunc) (ctrl.Result, error) {
		flaw(ctx)
		return reconcile()
	}})
}

func TestAPanicIsDiagnosed(t *testing.T) {
	diagnose(t, before(func(context.Context) { panic("boom") }), properties.NoPanic, "boom", "defects_test.go")
}

func TestALeakIsDiagnosed(t *testing.T) {
	diagnose(t, before(func(context.Context) { go func() { select {} }() }), properties.NoLeak, "TestALeakIsDiagnosed", "defects_test.go")
}

func TestAReconcileThatNeverReturnsIsDiagnosed(t *testing.T) {
	diagnose(t, before(func(ctx context.Context) { <-ctx.Done() }), properties.NoHang, "reconcile of podsim/")
}

func TestASpinIsDiagnosed(t *testing.T) {
	var stop atomic.Bool
	defer stop.Store(true)
	diagnose(t, before(func(context.Context) {
		for spins := 0; !stop.Load(); spins++ {
			_ = spins
		}
	}), properties.NoHang, "spins in", "defects_test.go")
}

func TestAHotLoopIsDiagnosed(t *testing.T) {
	diagnose(t, onepod.Target(onepod.Flaws{Around: func(context.Context, client.Client, reconcileFunc) (ctrl.Result, error) {
		return ctrl.Result{RequeueAfter: time.Nanosecond}, nil
	}}), properties.NoHotLoop, "recurred 2000 times")
}

func TestEndlessWritesAreDiagnosed(t *testing.T) {
	diagnose(t, onepod.Target(onepod.Flaws{Around: func(ctx context.Context, c client.Client, reconcile reconcileFunc) (ctrl.Result,
		error) {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "podsim", Name: "a"}}
		stamped := pod.DeepCopy()
		stamped.Annotations = map[string]string{"seen": time.Now().Format(time.RFC3339)}
		_, err := reconcile()
		return ctrl.Result{RequeueAfter: 20 * time.Second}, errors.Join(err, c.Patch(ctx, stamped, client.MergeFrom(pod)))
	}}), properties.GoesQuiet, "Pod/a")
}

func TestALockHeldAcrossACallNeedsWholeReconciles(t *testing.T) {
	locking := func() *scenarios.Target {
		var lock sync.Mutex
		return onepod.Target(onepod.Flaws{Around: func(ctx context.Context, c client.Client, reconcile reconcileFunc) (ctrl.Result, error) {
			lock.Lock()
			defer lock.Unlock()
			for range 20 { // so many turns that another worker gets one
				_ = c.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "podsim", Name: "none"}})
			}
			return reconcile()
		}})
	}
	diagnose(t, locking(), properties.NoHang, "WholeReconciles", "defects_test.go")

	coarse := locking()
	coarse.Controller.WholeReconciles = true
	runCase{target: coarse, steps: threeTasks + "\nexpect: {phase: Running}"}.check(t)
}

// After half an hour, two of the broadcaster's timers want its lock at once, and one writes while it holds it.
func TestASeriesOfEventsIsNoHang(t *testing.T) {
	target := onepod.Target(onepod.Flaws{})
	target.Controller.Manager = func(mgr ctrl.Manager, env sim.Env) error {
		recorder := mgr.GetEventRecorder("test")
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace, Name: "p"}}
		for _, at := range []time.Duration{time.Minute, 21 * time.Minute, 22 * time.Minute} { // the first starts the timers
			time.AfterFunc(at, func() { recorder.Eventf(pod, nil, corev1.EventTypeNormal, "Again", "Test", "again") })
		}
		return nil
	}
	runCase{target: target, steps: "wait: 35m\nexpect: {object: {kind: Event, nth: 2}, match: {series: {count: 2}}}"}.check(t)
}

func TestAControllerThatEndsIsReported(t *testing.T) {
	endingAfter := func(d time.Duration) *scenarios.Target {
		target := onepod.Target(onepod.Flaws{})
		target.Controller = sim.Controller{Run: func(context.Context, *rest.Config, sim.Env) error {
			time.Sleep(d)
			return errors.New("out of luck")
		}}
		return target
	}
	diagnose(t, endingAfter(10*time.Second), properties.KeepsRunning, "out of luck")
	runCase{target: endingAfter(0), steps: "create: {}", want: scenarios.Errored, says: "did not start: out of luck"}.check(t)
}
