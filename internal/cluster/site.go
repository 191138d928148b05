package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/kubeletfake"
)

// Nodes turns causes into pod statuses: the fake kubelet, or what enacts them on real nodes.
type Nodes interface {
	// Inject makes a cause happen to a container now. It returns
	// [kubeletfake.ErrNotRunning] if the container is not running.
	Inject(ctx context.Context, pod *corev1.Pod, container string, c kubeletfake.Cause) error
	// Node makes something happen to a node now.
	Node(ctx context.Context, name string, a kubeletfake.NodeAction) error
	// Unmatched returns the indexes of the spec's scripts that no pod got.
	Unmatched() []int
}

// A Site is a live API server on which a run can take place.
type Site struct {
	// Config is an administrator's.
	Config *rest.Config
	// Nodes, if set, is called with the run's namespace before any pod exists in it.
	// Nil serves the spec's nodes with the fake kubelet, which a cluster with a real one refuses.
	Nodes func(ctx context.Context, namespace string) (Nodes, error)
	// RealControlPlane says that the cluster runs kube-scheduler and
	// kube-controller-manager, so that no stand-in takes their place.
	RealControlPlane bool
}
