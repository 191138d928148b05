package faults_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	simcluster "github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim"
)

func TestAWatchFaultMayNameTheGroup(t *testing.T) {
	for _, c := range []struct {
		hold, release       string
		delivered, released bool
	}{
		{hold: "deployments.apps", release: "pods"},
		{hold: "deployments.batch", release: "deployments.apps", delivered: true},
		{hold: "deployments", release: "deployments.batch"},
		{hold: "", release: "deployments.batch"},
		{hold: "deployments.apps", release: "deployments", delivered: true, released: true},
		{hold: "deployments", release: "deployments.apps", delivered: true, released: true},
		{hold: "", release: "deployments.apps", delivered: true, released: true},
	} {
		delivered := false
		got, err := underFault(t.Context(), sim.Memory(), func(cluster *sim.Cluster) runspec.Armed {
			simcluster.Controls{Cluster: cluster}.FaultWatch(sim.WatchFault{Resource: c.hold, Hold: true})
			return simcluster.Controls{Cluster: cluster}.FaultWatch(sim.WatchFault{Resource: c.release, Release: sim.ReleaseAll, After: &sim.Request{Verb: sim.Create}})
		}, func(s sender) error {
			watch, err := s.Watch(s.ctx, &appsv1.DeploymentList{})
			if err != nil {
				return err
			}
			defer watch.Stop()
			err = s.applyDeployment()
			select {
			case _, delivered = <-watch.ResultChan():
			case <-time.After(time.Second):
			}
			return err
		})
		if err != nil || got.err != nil || delivered != c.delivered || got.armed.Fired() != c.released {
			t.Errorf("%+v: delivered %t, released %t, errors %v and %v", c, delivered, got.armed.Fired(), err, got.err)
		}
	}
}
