package membersettest

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/controller/internal/targetkit"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

type fields = map[string]any

// Target returns the built-in target "memberset". Its options are the fields of
// [ms.Config], under their JSON names.
func Target() *scenarios.Target {
	return &scenarios.Target{
		Name:        "memberset",
		Controller:  sim.Controller{Manager: setUp, ServiceAccount: "default/podsim-memberset"},
		AddToScheme: ms.AddToScheme,
		FS:          ms.Manifests,
		CRDs:        []string{"config/crd"},
		Setup:       []string{"config/rbac", "config/test"},
		Sample: scenarios.Fields{
			"apiVersion": "podsim.test/v1",
			"kind":       "MemberSet",
			"metadata":   fields{"name": "a"},
			"spec":       fields{"image": "podsim.test/database:1", "groups": group(fields{"count": int64(3)})},
		},
		Rules: rules(),
		// Long enough for a lost node's pods to be evicted, then deleted by force, twice over.
		Settle: 45 * time.Minute,
		Options: targetkit.Options(ms.DefaultConfig(), map[string][]string{
			"forceDeleteAfter": {"1m"},
			"sidecarTimeout":   {"20s"},
			"failureLimit":     {"2"},
		}),
		Actions: actions(),
		Exploration: scenarios.Exploration{
			Variants: []scenarios.Fields{
				variant(fields{"restartPolicy": "Always"}),
				variant(fields{"restartPolicy": "Always", "count": int64(2), "stateful": false}),
				variant(fields{"stateful": false}),
				variant(fields{"coreContainers": []any{"agent"}, "sidecars": sidecars("1")}),
			},
			ExitCodes: []int32{ms.UpgradeRequiredCode},
			Steps: []scenarios.Step{
				{Patch: &scenarios.Patch{Merge: variant(fields{"coreContainers": []any{"agent"}, "sidecars": sidecars("2")})}},
				{Patch: &scenarios.Patch{Merge: scenarios.Fields{"spec": fields{"topologyLabel": corev1.LabelHostname}}}},
			},
			NodesStayDown: true,
		},
	}
}

// group returns a list of the sample's one group, with changes.
func group(changes fields) []any {
	g := fields{"name": "db", "count": int64(1), "stateful": true, "restartPolicy": "Never"}
	maps.Copy(g, changes)
	return []any{g}
}

func variant(changes fields) scenarios.Fields {
	return scenarios.Fields{"spec": fields{"groups": group(changes)}}
}

func sidecars(tag string) []any {
	return []any{
		fields{"name": "agent", "image": "podsim.test/agent:" + tag},
		fields{"name": "exporter", "image": "podsim.test/exporter:" + tag, "port": int64(9101)},
	}
}

func setUp(mgr manager.Manager, env sim.Env) error {
	config, err := targetkit.Configure(ms.DefaultConfig(), func(name string) string { return env.Options[name] })
	if err != nil {
		return err
	}
	return (&ms.Reconciler{Config: config, Database: database{env}}).SetupWithManager(mgr)
}
