package kindcluster

import (
	"context"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/cluster/podstreams"
	"github.com/podsim/podsim/kind/internal/scriptserver"
	"github.com/podsim/podsim/kubeletfake"
)

var (
	_ podnet.RealPods      = (*Nodes)(nil)
	_ podstreams.RealNodes = (*Nodes)(nil)
)

// AnswerWith gives the stubs what they answer by.
func (n *Nodes) AnswerWith(a *podstreams.Answerer) { n.SetAnswerer(a) }

// IsFake reports whether the fake kubelet serves a node.
func (n *Nodes) IsFake(node string) bool { return n.fakes.has(node) }

// RunsOwnImage reports whether a container runs a program of the user's.
func (n *Nodes) RunsOwnImage(pod *corev1.Pod, container string) bool {
	return !n.IsFake(pod.Spec.NodeName) && !scriptserver.RunsStub(pod, container)
}

// DialPod connects to a port of a pod over the cluster's own network.
func (n *Nodes) DialPod(ctx context.Context, pod *corev1.Pod, port int32) (net.Conn, error) {
	worker := n.cluster.workers[pod.Spec.NodeName]
	if worker == nil || pod.Status.PodIP == "" {
		return nil, syscall.ECONNREFUSED
	}
	return worker.Dial(ctx, pod.Status.PodIP, port)
}

// Inspect corrects what a pod's status says, which lags, by what the stubs say and by what the run has done to the node.
func (n *Nodes) Inspect(pod *corev1.Pod, state kubeletfake.PodState) kubeletfake.PodState {
	if n.IsFake(pod.Spec.NodeName) {
		return n.fakes.Inspect(pod)
	}
	state.Containers = slices.DeleteFunc(state.Containers, func(c kubeletfake.ContainerState) bool { return !n.RunsOwnImage(pod, c.Name) })
	state.Containers = append(state.Containers, n.Stubs(pod)...)
	outage := n.outages.of(pod.Spec.NodeName)
	state.NodeDown, state.RuntimeDown = outage.down, outage.runtimeDown
	if outage.shutDown { // Containers answer for as long as the shutdown lets them run.
		state.NodeDown = state.NodeDown || !slices.ContainsFunc(state.Containers, isRunning)
	}
	for i, c := range state.Containers {
		if start, runs := c.Running(); runs && start.StartedAt.Before(outage.rebooted) {
			state.Containers[i].Starts = nil
		}
	}
	return state
}

func isRunning(c kubeletfake.ContainerState) bool {
	_, runs := c.Running()
	return runs
}

// outages holds what a run has done to each node. The zero value is nothing.
type outages struct {
	mu     sync.Mutex
	byNode map[string]outage
}

type outage struct {
	down, runtimeDown, shutDown bool
	rebooted                    time.Time
}

func (o *outages) of(node string) outage {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byNode[node]
}

func (o *outages) note(node string, action kubeletfake.NodeAction) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := o.byNode[node]
	if action == kubeletfake.Up && now.shutDown {
		action = kubeletfake.Reboot
	}
	switch action {
	case kubeletfake.Shutdown:
		now.shutDown = true
	case kubeletfake.Down, kubeletfake.Up:
		now.down = action == kubeletfake.Down
	case kubeletfake.StopRuntime, kubeletfake.StartRuntime:
		now.runtimeDown = action == kubeletfake.StopRuntime
	case kubeletfake.Reboot:
		now = outage{rebooted: time.Now()}
	}
	if o.byNode == nil {
		o.byNode = map[string]outage{}
	}
	o.byNode[node] = now
}
