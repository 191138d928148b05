package kindcluster

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kind/internal/dockernode"
	"github.com/podsim/podsim/kind/internal/scriptserver"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

// Nodes is the real nodes as one run has them. It implements Nodes of internal/cluster.
type Nodes struct {
	*scriptserver.Namespace
	cluster *Cluster
	fakes   *fakeNodes
	outages outages
}

// OpenNodes has the pods of a namespace follow a spec's scripts. Nodes that the spec has beyond the
// cluster's workers are fake.
func (c *Cluster) OpenNodes(ctx context.Context, namespace string, spec *sim.Spec) (*Nodes, error) {
	if reason := scriptserver.Unrealisable(spec.Scripts); reason != "" {
		return nil, runspec.Unsupported("%s", reason)
	}
	if err := c.checkScripts(spec.Scripts); err != nil {
		return nil, err
	}
	workers := min(max(spec.Nodes, 1), len(c.workers))
	scripted, err := c.server.Open(ctx, scriptserver.Options{
		Namespace: namespace, Scripts: spec.Scripts, Nodes: c.Workers()[:workers], Confine: workers < len(c.workers),
		FakeNodes: spec.Nodes > workers,
	})
	if err != nil {
		return nil, err
	}
	n := &Nodes{Namespace: scripted, cluster: c}
	if spec.Nodes > workers {
		if n.fakes, err = c.addFakeNodes(ctx, spec); err != nil {
			scripted.Close()
			return nil, err
		}
	}
	return n, nil
}

// Close ends the scripts and removes the fake nodes.
func (n *Nodes) Close() error {
	n.Namespace.Close()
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
	worker := n.cluster.workers[pod.Spec.NodeName]
	if worker == nil {
		return kubeletfake.ErrNotRunning
	}
	switch cause := cause.(type) {
	case kubeletfake.Kill:
		if cause.Sandbox {
			container = dockernode.Sandbox
		}
		return worker.Kill(ctx, pod, container)
	case kubeletfake.LoseContainer:
		return worker.Remove(ctx, pod, container, n.cluster.stub)
	case kubeletfake.Evict:
		if cause.Outcome != "" && cause.Outcome != kubeletfake.EvictKilled {
			return runspec.Unsupported("the eviction outcome %q is a race inside a real kubelet, which nobody can decide", cause.Outcome)
		}
	}
	if !scriptserver.RunsStub(pod, container) {
		return runspec.Unsupported("container %s runs its own image, which cannot be told what to do; give it a script", container)
	}
	return n.Tell(pod, container, cause)
}

// Node makes something happen to a node now.
func (n *Nodes) Node(ctx context.Context, name string, action kubeletfake.NodeAction) error {
	if n.fakes.has(name) {
		return n.fakes.Node(ctx, name, action)
	}
	worker, err := n.worker(name)
	if err != nil {
		return err
	}
	if action == kubeletfake.Shutdown && !n.cluster.hasAgents {
		return needsAgent("a graceful shutdown")
	}
	n.outages.note(name, action)
	return worker.Do(ctx, action)
}

// worker returns a real node that faults may strike.
func (n *Nodes) worker(name string) (*dockernode.Node, error) {
	worker := n.cluster.workers[name]
	switch {
	case worker == nil:
		return nil, runspec.Unsupported("the kind cluster's workers are %s, not %s", strings.Join(n.cluster.Workers(), ", "), name)
	case strings.HasSuffix(name, "-control-plane"):
		return nil, runspec.Unsupported("the kind cluster's only node is its control plane, which podsim leaves running")
	}
	return worker, nil
}

// LimitMemory gives a running container a small memory limit.
func (c *Cluster) LimitMemory(ctx context.Context, pod *corev1.Pod, container string) error {
	worker := c.workers[pod.Spec.NodeName]
	if worker == nil {
		return kubeletfake.ErrNotRunning
	}
	return worker.LimitMemory(ctx, pod, container)
}

// AwaitOOM waits until the runtime has learnt of an OOM kill in a running container.
func (c *Cluster) AwaitOOM(ctx context.Context, pod *corev1.Pod, container string) error {
	worker := c.workers[pod.Spec.NodeName]
	if worker == nil {
		return kubeletfake.ErrNotRunning
	}
	return worker.AwaitOOM(ctx, pod, container)
}
