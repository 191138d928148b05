package kindcluster

import (
	"cmp"
	"context"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
)

// Pressure makes a node short of a resource.
func (n *Nodes) Pressure(ctx context.Context, name string, p kubeletfake.Pressure) error {
	if n.fakes.has(name) {
		return n.fakes.Pressure(ctx, name, p)
	}
	worker, err := n.worker(name)
	switch {
	case err != nil:
		return err
	case p.Outcome != "":
		return runspec.Unsupported("the eviction outcome %q is a race inside a real kubelet, which nobody can decide", p.Outcome)
	case p.Threshold != "" || p.Available != "":
		return runspec.Unsupported("a real kubelet has its own threshold, and says what it finds available")
	case !n.cluster.hasAgents:
		return needsAgent("node pressure")
	}
	return worker.Pressure(ctx, cmp.Or(p.Resource, kubeletfake.Memory))
}

// Relieve ends a node's shortage of a resource, or with "" of all.
func (n *Nodes) Relieve(ctx context.Context, name string, r kubeletfake.Resource) error {
	if n.fakes.has(name) {
		return n.fakes.Relieve(ctx, name, r)
	}
	worker, err := n.worker(name)
	if err != nil {
		return err
	}
	return worker.Relieve(ctx, r)
}
