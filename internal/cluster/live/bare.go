package live

import (
	"fmt"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// checkNoRealKubelet refuses a Node that shows the cluster to be a real one. what says which part of podsim needs a bare one.
func checkNoRealKubelet(o *trace.Object, what string) error {
	if node, ok := o.Value().(*corev1.Node); ok && kubeletfake.HasRealKubelet(node) {
		return notBare(what, node)
	}
	return nil
}

// checkNoOtherNode also refuses a Node of which nothing is known, since its kubelet may not have reported yet.
func checkNoOtherNode(o *trace.Object, what string) error {
	if node, ok := o.Value().(*corev1.Node); ok && !kubeletfake.IsFake(node) {
		return notBare(what, node)
	}
	return nil
}

func notBare(what string, node *corev1.Node) error {
	return fmt.Errorf("%s are for a bare API server, but this one has the Node %s, which is not a fake one, and %w",
		what, node.Name, kubeletfake.ErrRealNode)
}

// checkNoScheduler refuses the Lease that kube-scheduler takes. A real cluster may have no nodes for the moment.
func checkNoScheduler(o *trace.Object) error {
	lease, ok := o.Value().(*coordinationv1.Lease)
	if ok && lease.Namespace == metav1.NamespaceSystem && lease.Name == controlplane.Scheduler {
		return fmt.Errorf("the stand-ins are for a bare API server, but %s holds a Lease in this one", controlplane.Scheduler)
	}
	return nil
}

// checkObjects returns the first error of a check on what the cluster holds.
func (c *connection) checkObjects(check func(*trace.Object) error) error {
	objects, _ := c.watcher.Objects()
	for _, o := range objects {
		if err := check(o.Object); err != nil {
			return err
		}
	}
	return nil
}
