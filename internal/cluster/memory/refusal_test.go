package memory_test

import (
	"context"
	"strings"
	"testing"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

func expectSkipped(t *testing.T, target *scenarios.Target, steps string, says ...string) {
	t.Helper()
	suite := podsimtest.Suite{Target: target}
	result := suite.Try(t, suite.Parse(t, "steps:\n"+steps))
	for _, text := range says {
		if result.Verdict != scenarios.Skipped || !strings.Contains(result.Failure.Summary, text) {
			t.Errorf("want a skip that says %s, got %s: %v", text, result.Verdict, result.Failure)
		}
	}
}

func configMapTarget(controller sim.Controller) *scenarios.Target {
	return &scenarios.Target{
		Name: "test", Controller: controller,
		Sample: scenarios.Fields{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"}},
	}
}

func TestTheControllerIsNotBlamedForARefusal(t *testing.T) {
	type request = func(context.Context, kubernetes.Interface) error
	reactions := map[string]func(context.Context, func() error) error{
		"exits":  func(_ context.Context, send func() error) error { return send() },
		"panics": func(_ context.Context, send func() error) error { panic(send()) },
		"goes on": func(ctx context.Context, send func() error) error {
			for ctx.Err() == nil {
				_ = send()
				time.Sleep(time.Millisecond)
			}
			return ctx.Err()
		},
	}
	for says, send := range map[string]request{
		`"list componentstatuses" was refused`: func(ctx context.Context, api kubernetes.Interface) error {
			_, err := api.CoreV1().ComponentStatuses().List(ctx, metav1.ListOptions{})
			return err
		},
		"nodes/proxy; use the kind backend": func(ctx context.Context, api kubernetes.Interface) error {
			return api.CoreV1().RESTClient().Get().AbsPath("/api/v1/nodes/a/proxy").Do(ctx).Error()
		},
		`"watch horizontalpodautoscalers"`: func(ctx context.Context, api kubernetes.Interface) error {
			_, err := api.AutoscalingV1().HorizontalPodAutoscalers("").Watch(ctx, metav1.ListOptions{})
			return err
		},
		`"GET /openapi/v2"`: func(_ context.Context, api kubernetes.Interface) error {
			_, err := api.Discovery().OpenAPISchema()
			return err
		},
	} {
		for _, react := range reactions {
			for _, delay := range []time.Duration{0, 5 * time.Second} { // while it starts, and later
				target := configMapTarget(sim.Controller{Run: func(ctx context.Context, config *rest.Config, _ sim.Env) error {
					time.Sleep(delay)
					return react(ctx, func() error { return send(ctx, kubernetes.NewForConfigOrDie(config)) })
				}})
				expectSkipped(t, target, "- create: {}\n- expect: {object: Secret/a}", "the controller's request", says)
			}
		}
	}
}

func TestARefusalOfAnotherActorIsToldToo(t *testing.T) {
	expectSkipped(t, nil, "- apply: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a}}",
		`the scenario's request "create horizontalpodautoscalers"`, "use the envtest backend")

	target := configMapTarget(sim.Controller{Run: func(ctx context.Context, _ *rest.Config, _ sim.Env) error { <-ctx.Done(); return nil }})
	target.StandIns = []sim.StandIn{{
		Name: "daemon",
		Keys: func(*trace.Object) []types.NamespacedName { return []types.NamespacedName{{}} },
		Reconcile: func(ctx context.Context, env sim.Env, _ types.NamespacedName) (time.Duration, error) {
			return 0, env.Client.List(ctx, &autoscalingv1.HorizontalPodAutoscalerList{})
		},
	}}
	expectSkipped(t, target, "- create: {}\n- wait: 1s", `the daemon's request "list horizontalpodautoscalers"`)
}
