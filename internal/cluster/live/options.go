package live

import (
	"context"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
)

// Options say what a real cluster has besides its API server.
type Options struct {
	// Nodes, if set, is called with the run's namespace before any pod exists in it.
	// Nil serves the spec's nodes with the fake kubelet, which a cluster with a real one refuses.
	Nodes func(ctx context.Context, namespace string) (cluster.Nodes, error)
	// RealControlPlane says that the cluster runs kube-scheduler and
	// kube-controller-manager, so that no stand-in takes their place.
	RealControlPlane bool
}

func (o Options) capabilities() runspec.Capabilities {
	return runspec.Capabilities{RealNodes: o.Nodes != nil, RealControlPlane: o.RealControlPlane, Processes: true}
}
