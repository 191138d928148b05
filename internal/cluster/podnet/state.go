package podnet

import (
	"context"
	"errors"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
)

// Why a container cannot be reached through its kubelet.
var (
	ErrNodeLost    = errors.New("the pod's node is down")
	ErrRuntimeDown = errors.New("the container runtime is down")
	ErrNotRunning  = errors.New("the container is not running")
)

// RealPods is the way to pods that real kubelets run. A backend gives it by having its cluster.Nodes implement it.
//
// The network still resolves names, picks the pod behind a Service, and serves scripted answers and the target's handlers.
// For a connection to a real program it calls DialPod, and hands the bytes on as they are.
type RealPods interface {
	// Inspect adds what the backend knows of a pod to what its status says.
	Inspect(pod *corev1.Pod, fromStatus kubeletfake.PodState) kubeletfake.PodState
	// RunsOwnImage reports whether a container runs a real program.
	RunsOwnImage(pod *corev1.Pod, container string) bool
	// DialPod connects to a port of a pod. ctx bounds only that: the connection lasts until it is closed. The error
	// should wrap ECONNREFUSED if nothing listens, and [ErrNodeLost] if the node does not answer, for which the caller times out.
	DialPod(ctx context.Context, pod *corev1.Pod, port int32) (net.Conn, error)
}

// Inspect tells what really runs of a pod. On real nodes it knows no logs.
func (n *Network) Inspect(pod *corev1.Pod) kubeletfake.PodState {
	switch {
	case n.o.Kubelet != nil:
		return n.o.Kubelet.Inspect(pod)
	case n.o.Real != nil:
		return n.o.Real.Inspect(pod, n.fromStatus(pod))
	}
	return n.fromStatus(pod)
}

func (n *Network) fromStatus(pod *corev1.Pod) (state kubeletfake.PodState) {
	newest := n.Pod(keyOf(pod))
	if newest == nil || newest.UID != pod.UID || podfacts.Ended(newest) {
		return state
	}
	state.IP = newest.Status.PodIP
	for _, status := range slices.Concat(newest.Status.InitContainerStatuses, newest.Status.ContainerStatuses) {
		c := kubeletfake.ContainerState{Name: status.Name}
		if running := status.State.Running; running != nil {
			c.Starts = []kubeletfake.ContainerStart{{ID: status.ContainerID, StartedAt: running.StartedAt.Time}}
		}
		state.Containers = append(state.Containers, c)
	}
	return state
}

// Container returns a container as its kubelet would tell of it, with the logs of its present and previous starts.
// One that the runtime does not have has no Starts. The error is [ErrNodeLost] or [ErrRuntimeDown].
func (n *Network) Container(pod *corev1.Pod, name string) (kubeletfake.ContainerState, error) {
	switch state := n.Inspect(pod); {
	case state.NodeDown:
		return kubeletfake.ContainerState{}, ErrNodeLost
	case state.RuntimeDown:
		return kubeletfake.ContainerState{}, ErrRuntimeDown
	default:
		return containerIn(state, name), nil
	}
}

func containerIn(state kubeletfake.PodState, name string) kubeletfake.ContainerState {
	for _, c := range state.Containers {
		if c.Name == name {
			return c
		}
	}
	return kubeletfake.ContainerState{Name: name}
}
