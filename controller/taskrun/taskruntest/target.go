package taskruntest

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/controller/taskrun"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// Target returns the built-in target "taskrun". Its sample has the steps build and test, which take
// ten seconds each, and the sidecar db. Its options are the fields of [taskrun.Config], under their JSON names.
func Target() *scenarios.Target {
	return &scenarios.Target{
		Name:        "taskrun",
		Controller:  sim.Controller{Manager: setUp, ServiceAccount: "default/podsim-taskrun"},
		AddToScheme: taskrun.AddToScheme,
		FS:          taskrun.Manifests,
		CRDs:        []string{"config/crd"},
		Setup:       []string{"config/rbac", "config/test"},
		Sample:      sample(),
		Rules:       rules(),
		Settle:      2 * time.Hour, // past the default time-out
		Pods:        []kubeletfake.PodScript{behaviour()},
		Options:     targetkit.Options(taskrun.DefaultConfig(), nil),
		Actions: map[string]scenarios.Action{
			"cancel": {Steps: []scenarios.Step{{Patch: &scenarios.Patch{Merge: spec("cancelled", true)}}}},
		},
		Exploration: scenarios.Exploration{
			Variants:      []scenarios.Fields{spec("timeout", "15s"), spec("imagePullGrace", "1m"), spec("sidecars", nil)},
			NodesStayDown: true,
			ChildOOMKills: true,
		},
	}
}

func spec(field string, value any) scenarios.Fields {
	return scenarios.Fields{"spec": map[string]any{field: value}}
}

func sample() scenarios.Fields {
	step := func(name string) map[string]any {
		return map[string]any{"name": name, "image": "podsim.test/" + name + ":1", "command": []any{"make", name}}
	}
	db := map[string]any{
		"name": "db", "image": "podsim.test/db:1",
		"readinessProbe": map[string]any{"tcpSocket": map[string]any{"port": int64(5432)}, "periodSeconds": int64(1)},
	}
	return scenarios.Fields{
		"apiVersion": "podsim.test/v1",
		"kind":       taskrun.Kind,
		"metadata":   map[string]any{"name": "a"},
		"spec":       map[string]any{"steps": []any{step("build"), step("test")}, "sidecars": []any{db}},
	}
}

// behaviour plays the wrapper that keeps the steps in order, and the image that stops a container.
func behaviour() kubeletfake.PodScript {
	step := func(turn kubeletfake.WaitFor) kubeletfake.ContainerScript {
		return kubeletfake.ContainerScript{
			Runs:   []kubeletfake.Run{{WaitFor: &turn, After: 10 * time.Second, Exit: new(int32(0))}},
			OnTerm: &kubeletfake.OnTerm{Exit: 143},
		}
	}
	return kubeletfake.PodScript{
		Containers: map[string]kubeletfake.ContainerScript{
			"step-*":    step(kubeletfake.WaitFor{Annotation: taskrun.ReadyAnnotation}),
			"step-test": step(kubeletfake.WaitFor{Container: "step-build"}),
		},
		Images: map[string]kubeletfake.ContainerScript{"*nop*": {Runs: []kubeletfake.Run{{Exit: new(int32(0))}}}},
	}
}

func setUp(mgr manager.Manager, env sim.Env) error {
	config, err := targetkit.Configure(taskrun.DefaultConfig(), func(name string) string { return env.Options[name] })
	if err != nil {
		return err
	}
	return (&taskrun.Reconciler{Config: config}).SetupWithManager(mgr)
}
