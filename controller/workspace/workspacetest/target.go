package workspacetest

import (
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/controller/workspace"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// Target returns the built-in target "workspace". Its options are the node daemon's behaviour and
// every field of [workspace.Config], under its JSON name.
func Target() *scenarios.Target {
	return &scenarios.Target{
		Name:        "workspace",
		Controller:  sim.Controller{Manager: setUp, ServiceAccount: "default/podsim-workspace"},
		AddToScheme: workspace.AddToScheme,
		FS:          workspace.Manifests,
		CRDs:        []string{"config/crd"},
		Setup:       []string{"config/rbac", "config/test"},
		Sample: scenarios.Fields{
			"apiVersion": "podsim.test/v1",
			"kind":       workspace.Kind,
			"metadata":   map[string]any{"name": "a"},
			"spec":       map[string]any{"image": "podsim.test/workspace:1", "owner": "owner-1"},
		},
		Rules: rules(),
		// Long enough for the time-outs of Pending, start-up and Stopping, one after another.
		Settle:   4 * time.Hour,
		StandIns: []sim.StandIn{nodeDaemon()},
		Options: slices.Concat(daemonOptions(), targetkit.Options(workspace.DefaultConfig(), map[string][]string{
			"pendingTimeout":  {"20s"},
			"startupTimeout":  {"20s"},
			"headlessTimeout": {"20s"},
			"stoppingTimeout": {"3m"},
			"podRetries":      {"0", "1"},
		})),
		Actions: actions(),
		Exploration: scenarios.Exploration{
			Variants: []scenarios.Fields{ofType(workspace.Prebuild), ofType(workspace.ImageBuild)},
			Messages: []string{
				`{"level":"error","message":"cannot start the IDE","error":"port in use"}` + "\n",
				`{"message":"retrying","error":"timeout"}` + "\n" + `{"message":"giving up"}`,
			},
			NodesStayDown: true,
			ChildOOMKills: true,
		},
	}
}

func ofType(t workspace.Type) scenarios.Fields {
	return scenarios.Fields{"spec": map[string]any{"type": string(t)}}
}

func setUp(mgr manager.Manager, env sim.Env) error {
	config, err := configOf(env)
	if err != nil {
		return err
	}
	return (&workspace.Reconciler{Config: config}).SetupWithManager(mgr)
}

func configOf(env sim.Env) (workspace.Config, error) {
	return targetkit.Configure(workspace.DefaultConfig(), func(name string) string { return env.Options[name] })
}
