package cluster_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// envOfAStandIn runs a spec until a stand-in has been called, and checks that stand-in's Env while the run lasts.
func envOfAStandIn(t *testing.T, spec sim.Spec, check func(sim.Env)) (env sim.Env) {
	t.Helper()
	spec.StandIns = []sim.StandIn{{
		Name: "daemon",
		Keys: func(*trace.Object) []types.NamespacedName { return []types.NamespacedName{{}} },
		Reconcile: func(_ context.Context, given sim.Env, _ types.NamespacedName) (time.Duration, error) {
			env = given
			return 0, nil
		},
	}}
	err := sim.Memory().Run(t.Context(), &spec, func(_ context.Context, c *sim.Cluster) error {
		if env.Client == nil {
			return errors.New("the stand-in was not called while the cluster started")
		}
		check(env)
		check(c.Env())
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func TestAStandInsContextLastsAsLongAsTheRun(t *testing.T) {
	env := envOfAStandIn(t, sim.Spec{}, func(env sim.Env) {
		if err := env.Context.Err(); err != nil {
			t.Error(err)
		}
	})
	if env.Context.Err() == nil {
		t.Error("the context outlives the run")
	}
}

func TestTheSpecSaysWhichNodesAreUp(t *testing.T) {
	envOfAStandIn(t, sim.Spec{}, func(env sim.Env) {
		if !env.NodeUp("node-1") {
			t.Error("a node is down by default")
		}
	})
	envOfAStandIn(t, sim.Spec{NodeUp: func(name string) bool { return name != "node-2" }}, func(env sim.Env) {
		if !env.NodeUp("node-1") || env.NodeUp("node-2") {
			t.Error("the spec's answers are not passed on")
		}
	})
}
