package cluster

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kind/internal/director"
	"github.com/podsim/podsim/kind/internal/machine"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

// Nodes is the real nodes as one run has them. It is a [simcluster.Nodes].
type Nodes struct {
	*director.Stage
	cluster *Cluster
	fakes   *fakeNodes
}

// Stage has the pods of a namespace follow a spec's scripts. Nodes that the spec has beyond the
// cluster's workers are fake.
func (c *Cluster) Stage(ctx context.Context, namespace string, spec *sim.Spec) (*Nodes, error) {
	if reason := director.Unrealisable(spec.Scripts); reason != "" {
		return nil, runspec.Unsupported("%s", reason)
	}
	workers := min(max(spec.Nodes, 1), len(c.workers))
	stage, err := c.director.Open(ctx, director.Play{
		Namespace: namespace, Scripts: spec.Scripts, Nodes: c.Workers()[:workers], Confine: workers < len(c.workers),
		FakeNodes: spec.Nodes > workers,
	})
	if err != nil {
		return nil, err
	}
	n := &Nodes{Stage: stage, cluster: c}
	if spec.Nodes > workers {
		if n.fakes, err = c.addFakeNodes(ctx, spec); err != nil {
			stage.Close()
			return nil, err
		}
	}
	return n, nil
}

// Close ends the scripts and removes the fake nodes.
func (n *Nodes) Close() error {
	n.Stage.Close()
	if n.fakes == nil {
		return nil
	}
	return n.fakes.remove()
}

// Inject makes a cause happen to a container now.
func (n *Nodes) Inject(ctx context.Context, pod *corev1.Pod, container string, cause kubeletfake.Cause) error {
	if n.fakes.has(pod.Spec.NodeName) {
		return n.fakes.Inject(ctx, pod, container, cause)
	}
	m := n.cluster.workers[pod.Spec.NodeName]
	if m == nil {
		return kubeletfake.ErrNotRunning
	}
	switch cause := cause.(type) {
	case kubeletfake.Kill:
		if cause.Sandbox {
			container = machine.Sandbox
		}
		return m.Kill(ctx, pod, container)
	case kubeletfake.LoseContainer:
		return m.Forget(ctx, pod, container, n.cluster.actor)
	case kubeletfake.Evict:
		if cause.Outcome != "" && cause.Outcome != kubeletfake.EvictKilled {
			return runspec.Unsupported("the eviction outcome %q is a race inside a real kubelet, which nobody can decide", cause.Outcome)
		}
	}
	if !director.IsActor(pod, container) {
		return runspec.Unsupported("container %s runs its own image, which cannot be told what to do; give it a script", container)
	}
	return n.Tell(pod, container, cause)
}

// Node makes something happen to a node now.
func (n *Nodes) Node(ctx context.Context, name string, action kubeletfake.NodeAction) error {
	m := n.cluster.workers[name]
	switch {
	case n.fakes.has(name):
		return n.fakes.Node(ctx, name, action)
	case m == nil:
		return runspec.Unsupported("the kind cluster's workers are %s, not %s", strings.Join(n.cluster.Workers(), ", "), name)
	case strings.HasSuffix(name, "-control-plane"):
		return runspec.Unsupported("the kind cluster's only node is its control plane, which podsim leaves running")
	}
	return m.Do(ctx, action)
}

// Squeeze gives a running container a small memory limit.
func (c *Cluster) Squeeze(ctx context.Context, pod *corev1.Pod, container string) error {
	m := c.workers[pod.Spec.NodeName]
	if m == nil {
		return kubeletfake.ErrNotRunning
	}
	return m.Squeeze(ctx, pod, container)
}

// AwaitOOM waits until the runtime has learnt of an OOM kill in a running container.
func (c *Cluster) AwaitOOM(ctx context.Context, pod *corev1.Pod, container string) error {
	m := c.workers[pod.Spec.NodeName]
	if m == nil {
		return kubeletfake.ErrNotRunning
	}
	return m.AwaitOOM(ctx, pod, container)
}
