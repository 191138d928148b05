package kubeletfake

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// What [Kubelet.Inspect] tells.
type (
	// PodState is a pod as it really is, whatever its status says: NodeDown, RuntimeDown, IP and Containers.
	PodState = machine.State
	// ContainerState is one of its containers: Name, Answers and Starts, the latest first.
	ContainerState = machine.ContainerState
	// ContainerStart is one start of a container: ID, StartedAt, FinishedAt and Logs.
	ContainerStart = machine.Start
)

// Inspect tells what really runs of a pod, which is told by its UID. Of a pod that is gone, or that the kubelet has
// not seen, it tells only the state of the node. It never waits for an API call.
func (k *Kubelet) Inspect(api *corev1.Pod) PodState {
	k.mu.Lock()
	defer k.mu.Unlock()
	var state PodState
	if p := k.pods[keyOf(api)]; p != nil && p.api.UID == api.UID && p.machine != nil {
		state = p.machine.Inspect()
	}
	if n := k.nodes[api.Spec.NodeName]; n != nil {
		state.NodeDown, state.RuntimeDown = n.down, n.runtimeDown
	}
	return state
}
