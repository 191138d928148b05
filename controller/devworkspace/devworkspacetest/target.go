package devworkspacetest

import (
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/controller/devworkspace"
	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

type fields = map[string]any

// Target returns the built-in target "devworkspace". Its options are the fields of
// [devworkspace.Config], under their JSON names.
func Target() *scenarios.Target {
	return &scenarios.Target{
		Name:        "devworkspace",
		Controller:  sim.Controller{Manager: setUp, ServiceAccount: "default/podsim-devworkspace"},
		AddToScheme: devworkspace.AddToScheme,
		FS:          devworkspace.Manifests,
		CRDs:        []string{"config/crd"},
		Setup:       []string{"config/rbac", "config/test"},
		Sample: scenarios.Fields{
			"apiVersion": "podsim.test/v1",
			"kind":       "DevWorkspace",
			"metadata":   fields{"name": "a"},
			"spec": fields{
				"started": true,
				"containers": []any{fields{
					"name": "tools", "image": "podsim.test/editor:1", "postStart": []any{"true"}, "readiness": []any{"true"},
				}},
				"endpoints": []any{fields{"name": "editor", "port": int64(8080), "main": true}},
			},
		},
		Rules: rules(),
		// Long enough to notice a lost node, time out, keep the pod for debugging, and delete it by force.
		Settle: 15 * time.Minute,
		Options: targetkit.Options(devworkspace.DefaultConfig(), map[string][]string{
			"progressTimeout": {"20s", "45s"},
			"ignoredReasons":  {"FailedScheduling,ImagePullBackOff"},
		}),
		Actions: map[string]scenarios.Action{
			"start":    {Steps: []scenarios.Step{patch(spec(fields{"started": true}))}},
			"stop":     {Steps: []scenarios.Step{patch(spec(fields{"started": false}))}},
			"debug":    {Steps: []scenarios.Step{patch(debugging())}},
			"takeName": {Run: takeName},
			"health": {Run: setHealth, BeforeSubject: true, Params: []scenarios.Param{
				{Name: "status", Type: scenarios.Integer, Default: "200", Examples: []string{"503", "0", "404"}},
			}},
		},
		Exploration: scenarios.Exploration{
			Variants: []scenarios.Fields{
				debugging(),
				spec(fields{"started": false}),
				spec(fields{"endpoints": []any{}, "initContainers": []any{fields{"name": "clone"}}}),
				spec(fields{"configMaps": []any{"missing"}}),
				spec(fields{"containers": []any{fields{"name": "tools", "cpuRequest": "64"}}}),
			},
			Steps: []scenarios.Step{patch(spec(fields{"containers": []any{
				fields{"name": "tools", "image": "podsim.test/editor:2", "readiness": []any{"true"}},
			}}))},
			NodesStayDown: true,
		},
	}
}

func spec(f fields) scenarios.Fields { return scenarios.Fields{"spec": f} }

func debugging() scenarios.Fields {
	return scenarios.Fields{"metadata": fields{"annotations": fields{devworkspace.DebugAnnotation: "true"}}}
}

func patch(merge scenarios.Fields) scenarios.Step {
	return scenarios.Step{Patch: &scenarios.Patch{Merge: merge}}
}

func setUp(mgr manager.Manager, env sim.Env) error {
	config, err := targetkit.Configure(devworkspace.DefaultConfig(), func(name string) string { return env.Options[name] })
	if err != nil {
		return err
	}
	return (&devworkspace.Reconciler{Config: config, HTTP: &http.Client{Transport: healthEndpoint{env}}}).SetupWithManager(mgr)
}

// takeName gives the name of the workspace's ServiceAccount to someone else, so that every pass ends in an error.
func takeName(ctx context.Context, env sim.Env, subject *trace.Object, _ map[string]string) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{
		Namespace: subject.Meta().Namespace, Name: devworkspace.ChildName(subject.Meta().Name),
	}}
	_, err := controllerutil.CreateOrUpdate(ctx, env.Client, account, func() error {
		account.Labels, account.OwnerReferences = nil, nil
		return nil
	})
	return err
}
