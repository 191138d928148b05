package dockernode

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/podsim/podsim/kubeletfake"
)

// Sandbox stands for a pod's sandbox where a container's name is asked for.
const Sandbox = ""

// runcRoot is where containerd has runc keep its state. runc works even while containerd is stopped.
const runcRoot = "--root=/run/containerd/runc/k8s.io"

// criContainers is where containerd keeps what it will tell the kubelet of each container.
const criContainers = "/var/lib/containerd/io.containerd.grpc.v1.cri/containers/"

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
		_, err := n.Run(ctx, "runc", runcRoot, "update", "--memory=32M", "--memory-swap=32M", id)
		return err
	})
}

// AwaitOOM waits until containerd has noted an OOM kill in a running container, which no API shows
// before the container ends. A runtime that is stopped never does, so it gives up after 20 seconds.
func (n *Node) AwaitOOM(ctx context.Context, pod *corev1.Pod, container string) error {
	return n.onRunning(ctx, pod, container, func(id string) error {
		return n.shell(ctx, nil, `for _ in $(seq 100); do grep -qs OOMKilled "$1" && break; sleep 0.2; done`, criContainers+id+"/status")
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
	var all []struct {
		ID, Status  string
		Created     time.Time
		Annotations map[string]string
	}
	if err := json.Unmarshal([]byte(listing), &all); err != nil {
		return "", fmt.Errorf("reading runc's list of containers: %w", err)
	}
	// A pod that was deleted by force may still run beside a new one of the same name.
	var newest time.Time
	for _, c := range all {
		is := func(key, value string) bool { return c.Annotations["io.kubernetes.cri."+key] == value }
		if c.Status == "running" && c.Created.After(newest) &&
			is("sandbox-namespace", pod.Namespace) && is("sandbox-name", pod.Name) && is("container-name", container) {
			id, newest = c.ID, c.Created
		}
	}
	if id == "" {
		return "", kubeletfake.ErrNotRunning
	}
	return id, nil
}
