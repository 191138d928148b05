package kubeletfake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
)

// FakeNodeKey is the key of the label that every fake node has, with the value "true", and of the NoSchedule taint
// that it has unless [Options.Untainted] is set.
const FakeNodeKey = "podsim.test/fake"

// fakeMachineID marks a node in its status. A real kubelet that takes a Node over keeps its labels, but not this.
const fakeMachineID = "podsim-fake"

// ErrRealNode is wrapped by the error of a kubelet that will not act where a node that is not fake is concerned.
var ErrRealNode = errors.New("podsim leaves real nodes and their pods alone")

// IsFake reports whether a fake kubelet may serve a Node: one has served it last, or it has the label [FakeNodeKey]
// and no kubelet has reported on it.
func IsFake(node *corev1.Node) bool {
	return node.Status.NodeInfo.MachineID == fakeMachineID || node.Labels[FakeNodeKey] == "true" && !HasRealKubelet(node)
}

// HasRealKubelet reports whether a kubelet that is not the fake one was the last to report on a Node.
func HasRealKubelet(node *corev1.Node) bool {
	id := node.Status.NodeInfo.MachineID
	return id != "" && id != fakeMachineID
}

// isOwn is IsFake, and also holds for the Node that was registered with a UID if someone has wiped the marks off it.
func isOwn(object *corev1.Node, registered types.UID) bool {
	return IsFake(object) || registered != "" && object.UID == registered && !HasRealKubelet(object)
}

func notFake(name string) error {
	return fmt.Errorf("the Node %s is not a fake one, and %w: choose another name", name, ErrRealNode)
}

// checkCluster refuses to serve where that would touch what belongs to a real node. It only reads.
func (k *Kubelet) checkCluster(ctx context.Context) error {
	existing, err := k.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list nodes: %w", err)
	}
	unregistered := maps.Clone(k.nodes)
	for _, object := range existing.Items {
		switch {
		case IsFake(&object):
			delete(unregistered, object.Name)
		case k.nodes[object.Name] != nil:
			return notFake(object.Name)
		case k.options.Alone:
			return notAlone(object.Name)
		}
	}
	if len(unregistered) == 0 {
		return nil
	}
	bound := metav1.ListOptions{FieldSelector: fields.OneTermNotEqualSelector("spec.nodeName", "").String()}
	pods, err := k.client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, bound)
	if err != nil {
		return fmt.Errorf("list pods: %w", err)
	}
	for _, p := range pods.Items {
		// Only a fake clientset keeps no versions, and tests fill that with pods beforehand.
		if unregistered[p.Spec.NodeName] != nil && p.ResourceVersion != "" {
			return fmt.Errorf("the pod %s is bound to %s, which may be a real node that is not registered at the moment, and %w: "+
				"choose another name, or create pods once the fake node is there", keyOf(&p), p.Spec.NodeName, ErrRealNode)
		}
	}
	return nil
}

func notAlone(name string) error {
	return fmt.Errorf("the cluster has the Node %s, so it is no bare API server, and %w", name, ErrRealNode)
}

// withdraw stops all work for good. Nothing more is written, not even that the nodes are down.
func (k *Kubelet) withdraw(cause error) {
	if k.err == nil {
		k.err = cause
		close(k.done)
	}
}

// Done is closed if the kubelet stops by itself, which it does when a real node takes the name of one of its own,
// or with [Options.Alone] when one joins.
func (k *Kubelet) Done() <-chan struct{} { return k.done }

// Err says why Done is closed, and is nil until then.
func (k *Kubelet) Err() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.err
}

// addressType keeps a fake node out of a real cluster's network, whose daemons add a route by way of each
// InternalIP. kindnetd panics when that fails.
func (k *Kubelet) addressType() corev1.NodeAddressType {
	if k.options.Untainted {
		return corev1.NodeInternalIP
	}
	return corev1.NodeExternalIP
}

// withFakeTaint adds or removes the taint, as the options ask.
func (k *Kubelet) withFakeTaint(taints []corev1.Taint) []corev1.Taint {
	isOurs := func(t corev1.Taint) bool { return t.Key == FakeNodeKey }
	switch {
	case k.options.Untainted:
		return slices.DeleteFunc(taints, isOurs)
	case slices.ContainsFunc(taints, isOurs):
		return taints
	}
	return append(taints, corev1.Taint{Key: FakeNodeKey, Value: "true", Effect: corev1.TaintEffectNoSchedule})
}
