package supervisor_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/sim"
)

// runFor lets the cluster run.
func runFor(ctx context.Context, c *sim.Cluster, length time.Duration) (err error) {
	deadline := c.Now() + length
	for more := true; more && err == nil; {
		_, more, err = c.Next(ctx, deadline)
	}
	return err
}

func TestAnIndexIsMadeWithTheSetUpContext(t *testing.T) {
	const byColor = "color"
	var found []string
	setup := func(mgr manager.Manager, env sim.Env) error {
		color := func(o client.Object) []string { return []string{o.(*corev1.ConfigMap).Data[byColor]} }
		if err := mgr.GetFieldIndexer().IndexField(env.Context, &corev1.ConfigMap{}, byColor, color); err != nil {
			return err
		}
		return builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(
			func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
				var list corev1.ConfigMapList
				err := mgr.GetClient().List(ctx, &list, client.MatchingFields{byColor: "red"})
				found = nil
				for _, item := range list.Items {
					found = append(found, item.Name)
				}
				return reconcile.Result{}, err
			}))
	}
	spec := &sim.Spec{Controller: &sim.Controller{Manager: setup}}
	err := sim.Memory().Run(t.Context(), spec, func(ctx context.Context, c *sim.Cluster) error {
		create := func(name, color string) error {
			return c.Env().Client.Create(ctx, &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Namespace: c.Env().Namespace, Name: name}, Data: map[string]string{byColor: color},
			})
		}
		return errors.Join(create("a", "red"), create("b", "blue"), runFor(ctx, c, time.Second))
	})
	if err != nil || !slices.Equal(found, []string{"a"}) {
		t.Errorf("the index found %v: %v", found, err)
	}
}

func TestEachStartOfTheControllerHasAContextOfItsOwn(t *testing.T) {
	// ended has an item for each start. A goroutine sets it, which would be reported as a leak if the context never ended.
	var ended []*atomic.Bool
	setUp := func(env sim.Env) {
		flag := &atomic.Bool{}
		ended = append(ended, flag)
		go func() {
			<-env.Context.Done()
			flag.Store(true)
		}()
	}
	for name, controller := range map[string]*sim.Controller{
		"Manager": {Manager: func(_ manager.Manager, env sim.Env) error { setUp(env); return nil }},
		"Run":     {Run: func(ctx context.Context, _ *rest.Config, env sim.Env) error { setUp(env); <-ctx.Done(); return nil }},
	} {
		ended = nil
		expectEnded := func(when string, want ...bool) {
			var got []bool
			for _, flag := range ended {
				got = append(got, flag.Load())
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s, after %s: the contexts have ended: %v, want %v", name, when, got, want)
			}
		}
		err := sim.Memory().Run(t.Context(), &sim.Spec{Controller: controller}, func(ctx context.Context, c *sim.Cluster) error {
			expectEnded("the first start", false)
			for _, step := range []struct {
				action sim.ControllerAction
				want   []bool
			}{{sim.Crash, []bool{true, false}}, {sim.Stop, []bool{true, true}}, {sim.Start, []bool{true, true, false}}} {
				cluster.Controls{Cluster: c}.FaultController(sim.ControllerFault{Action: step.action})
				if err := runFor(ctx, c, 2*time.Second); err != nil {
					return err
				}
				expectEnded(string(step.action), step.want...)
			}
			return c.Env().Context.Err()
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		expectEnded("the run", true, true, true)
	}
}
