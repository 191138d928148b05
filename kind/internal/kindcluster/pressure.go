package kindcluster

import (
	"context"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
)

// Pressure makes a node short of a resource.
func (n *Nodes) Pressure(context.Context, string, kubeletfake.Pressure) error {
	return runspec.Unsupported("a kind node cannot be put under pressure")
}

// Relieve ends a node's shortage of a resource, or with "" of all.
func (n *Nodes) Relieve(context.Context, string, kubeletfake.Resource) error {
	return runspec.Unsupported("a kind node cannot be put under pressure")
}
