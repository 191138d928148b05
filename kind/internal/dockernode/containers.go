package dockernode

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/kubeletfake"
)

// Sandbox stands for a pod's sandbox where a container's name is asked for.
const Sandbox = ""

// runcRoot makes runc see the pods' containers. runc works even while containerd is stopped.
const runcRoot = "--root=" + upstream.RuncRoot

// smallMemoryLimit leaves room for the stub, and is quick for its child to run into.
const smallMemoryLimit = "32M"

// Kill sends SIGKILL to a running container.
func (n *Node) Kill(ctx context.Context, pod *corev1.Pod, container string) error {
	return n.onRunning(ctx, pod, container, func(id string) error {
		_, err := n.Run(ctx, "runc", runcRoot, "kill", id, "KILL")
		return err
	})
}

// LimitMemory gives a running container a small memory limit, without a change to the pod's spec.
func (n *Node) LimitMemory(ctx context.Context, pod *corev1.Pod, container string) error {
	return n.onRunning(ctx, pod, container, func(id string) error {
		_, err := n.Run(ctx, "runc", runcRoot, "update", "--memory="+smallMemoryLimit, "--memory-swap="+smallMemoryLimit, id)
		return err
	})
}

// AwaitOOM waits until containerd has noted an OOM kill in a running container, which no API shows
// before the container ends.
func (n *Node) AwaitOOM(ctx context.Context, pod *corev1.Pod, container string) error {
	return n.onRunning(ctx, pod, container, func(id string) error {
		return n.shell(ctx, nil, upstream.AwaitOOMScript, upstream.ContainerStatusFile(id))
	})
}

// Remove makes the runtime remove a running container. It takes the stub program to do it.
func (n *Node) Remove(ctx context.Context, pod *corev1.Pod, container string, stub []byte) error {
	return n.onRunning(ctx, pod, container, func(id string) error {
		return n.shell(ctx, stub, `stub=$(mktemp -p /var/tmp); trap 'rm "$stub"' EXIT; cat >"$stub"; chmod +x "$stub"
"$stub" remove /run/containerd/containerd.sock "$1"`, id)
	})
}

// onRunning tells a container that ended in the meantime from a failure to act on it.
func (n *Node) onRunning(ctx context.Context, pod *corev1.Pod, container string, act func(id string) error) error {
	id, err := n.running(ctx, pod, container)
	if err != nil {
		return err
	}
	if err := act(id); err != nil {
		if now, _ := n.running(ctx, pod, container); now != id {
			return kubeletfake.ErrNotRunning
		}
		return err
	}
	return nil
}

// running asks runc rather than the pod's status, which lags.
func (n *Node) running(ctx context.Context, pod *corev1.Pod, container string) (id string, err error) {
	// Listing fails when any container on the node is removed in the middle of it.
	var listing string
	err = retry.OnError(retry.DefaultRetry, func(error) bool { return ctx.Err() == nil }, func() (err error) {
		listing, err = n.Run(ctx, "runc", runcRoot, "list", "--format=json")
		return err
	})
	if err != nil {
		return "", err
	}
	if id, err = upstream.RunningContainer(listing, pod.Namespace, pod.Name, container); id == "" && err == nil {
		return "", kubeletfake.ErrNotRunning
	}
	return id, err
}
