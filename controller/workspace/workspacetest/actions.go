package workspacetest

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/podsim/podsim/controller/workspace"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

func actions() map[string]scenarios.Action {
	// Text, since the controller must cope with a grace period that does not parse.
	grace := scenarios.Param{Name: "grace", Examples: []string{"0s", "5s", "soon"}}
	return map[string]scenarios.Action{
		"stop":  {Params: []scenarios.Param{grace}, Run: stop},
		"abort": {Params: []scenarios.Param{grace}, Run: abort},
		"maintenance": {
			Params: []scenarios.Param{{Name: "for", Type: scenarios.Duration, Default: "10m", Examples: []string{"0s", "30s"}}},
			Run:    maintain,
		},
	}
}

func stop(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
	return request(ctx, env.Client, subject.Key(), isTrue(workspace.StoppedByRequest, "UserRequest", args["grace"]))
}

func abort(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
	return request(ctx, env.Client, subject.Key(),
		isTrue(workspace.StoppedByRequest, "UserRequest", args["grace"]), isTrue(workspace.Aborted, "UserRequest", ""))
}

// request is no error for a workspace that has stopped and gone in the meantime.
func request(ctx context.Context, c client.Client, key client.ObjectKey, conditions ...metav1.Condition) error {
	var w workspace.Workspace
	if err := c.Get(ctx, key, &w); err != nil {
		return client.IgnoreNotFound(err)
	}
	return setConditions(ctx, c, &w, conditions...)
}

func setConditions(ctx context.Context, c client.Client, w *workspace.Workspace, conditions ...metav1.Condition) error {
	for _, condition := range conditions {
		meta.SetStatusCondition(&w.Status.Conditions, condition)
	}
	return client.IgnoreNotFound(c.Status().Update(ctx, w))
}

func isTrue(condition, reason, message string) metav1.Condition {
	return metav1.Condition{Type: condition, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

func maintain(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
	lasts, err := time.ParseDuration(args["for"])
	if err != nil {
		return err
	}
	config, err := configOf(env)
	if err != nil {
		return err
	}
	namespace := env.Namespace
	if subject != nil {
		namespace = subject.Meta().Namespace
	}
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace: cmp.Or(config.MaintenanceNamespace, namespace), Name: config.MaintenanceConfigMap,
	}}
	_, err = controllerutil.CreateOrUpdate(ctx, env.Client, cm, func() error {
		cm.Data = map[string]string{workspace.MaintenanceEndKey: time.Now().Add(lasts).UTC().Format(time.RFC3339Nano)}
		return nil
	})
	return err
}
