package podstreams

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/runspec"
)

// RealNodes have kubelets that serve these requests themselves. A backend says so by having its cluster.Nodes implement it.
type RealNodes interface {
	// AnswerWith gives the nodes what their scripted containers answer by.
	AnswerWith(*Answerer)
	// IsFake reports whether a node is one of the fake kubelet's all the same.
	IsFake(node string) bool
}

func (t *Transport) toRealNode(req *http.Request, key types.NamespacedName, subresource string) (*http.Response, error) {
	t.network.CatchUp(req.Context())
	if pod := t.network.Pod(key); pod != nil && t.real.IsFake(pod.Spec.NodeName) {
		return nil, t.skip(fmt.Sprintf("the controller asked for pods/%s on the fake node %s, which has no kubelet to call",
			subresource, pod.Spec.NodeName))
	}
	if subresource == "exec" {
		t.callers.add(req.Context(), key, req.URL.Query()["command"])
	}
	return t.API.RoundTrip(req)
}

// An Answerer is the network as scripted containers on real nodes have it.
type Answerer struct {
	*podnet.Network
	callers *callers
}

// Exec also ends when the controller gives the command up, of which a real runtime tells its process nothing.
func (a *Answerer) Exec(ctx context.Context, pod *corev1.Pod, container string, command runspec.Command) (int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if caller := a.callers.take(types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}, command.Args); caller != nil {
		defer context.AfterFunc(caller.waiting, cancel)()
	}
	return a.Network.Exec(ctx, pod, container, command)
}

// callers are the controller's requests for commands that have yet to start.
type callers struct {
	mu  sync.Mutex
	all []*caller
}

type caller struct {
	waiting context.Context
	command string
}

func describe(pod types.NamespacedName, args []string) string { return fmt.Sprintf("%s %q", pod, args) }

func (c *callers) add(waiting context.Context, pod types.NamespacedName, args []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all = slices.DeleteFunc(c.all, func(old *caller) bool { return old.waiting.Err() != nil })
	c.all = append(c.all, &caller{waiting, describe(pod, args)})
}

// take returns nil for a command that another than the controller has asked for.
func (c *callers) take(pod types.NamespacedName, args []string) *caller {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, found := range c.all {
		if found.command == describe(pod, args) && found.waiting.Err() == nil {
			c.all = slices.Delete(c.all, i, i+1)
			return found
		}
	}
	return nil
}
