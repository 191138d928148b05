package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// ServeOptions configure [Serve].
type ServeOptions struct {
	// Kubelet says which nodes there are and how pods behave. The default is one node, on which they all run well.
	Kubelet kubeletfake.Options
	// Without names stand-ins to leave out; see [ControlPlane].
	Without []string
}

// Serve gives a bare API server, such as an envtest suite's, what it lacks: nodes with the fake kubelet, and the
// stand-ins for the scheduler, the garbage collector and the other controllers. It returns once they are at work.
//
// They act on the whole cluster until ctx ends, which should be before the API server is stopped: that waits for
// watches to close. Use the kubelet to make things happen to pods and nodes.
//
// It refuses a cluster that has a real scheduler or a Node that is not fake. If a real kubelet joins later, all stop,
// and the kubelet's Err says so. The nodes are tainted only if the scheduler's stand-in is left out.
func Serve(ctx context.Context, config *rest.Config, o ServeOptions) (*kubeletfake.Kubelet, error) {
	for _, name := range o.Without {
		if !slices.Contains(ControlPlane(), name) {
			return nil, fmt.Errorf("there is no stand-in named %q; there are %s", name, strings.Join(ControlPlane(), ", "))
		}
	}
	l, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	kubelet, err := l.startServing(ctx, o)
	if err != nil {
		l.feed.Stop()
	}
	return kubelet, err
}

func (l *live) startServing(ctx context.Context, o ServeOptions) (*kubeletfake.Kubelet, error) {
	schedules := !slices.Contains(o.Without, "scheduler")
	err := l.checkObjects(func(object *trace.Object) error {
		if err := checkNoOtherNode(object, "the stand-ins"); err != nil || !schedules {
			return err
		}
		return checkNoScheduler(object)
	})
	if err != nil {
		return nil, err
	}
	mapper, err := l.newMapper()
	if err != nil {
		return nil, err
	}
	o.Kubelet.Untainted = o.Kubelet.Untainted || schedules
	o.Kubelet.Alone = true
	kubelet := kubeletfake.New(l.clients.typed(trace.ActorKubelet), o.Kubelet)
	if err := kubelet.Start(ctx); err != nil {
		return nil, err
	}
	go l.serve(ctx, standin.New(standin.Clients{Typed: l.clients.typed, Dynamic: l.clients.dynamic, Mapper: mapper}, o.Without), kubelet)
	return kubelet, nil
}

// serve steps the stand-ins until ctx ends or the kubelet withdraws.
func (l *live) serve(ctx context.Context, plane *standin.ControlPlane, kubelet *kubeletfake.Kubelet) {
	defer l.feed.Stop()
	news := make(chan struct{}, 1)
	l.feed.Subscribe(func(c trace.Change) {
		if c.Object != nil {
			// The kubelet's own watch may be behind, and no stand-in may act on a real node meanwhile.
			if node, ok := c.Object.Value().(*corev1.Node); ok && kubeletfake.HasRealKubelet(node) {
				kubelet.Observe(watch.Modified, node)
			}
			plane.Observe(c)
		}
		select {
		case news <- struct{}{}:
		default:
		}
	})
	for ctx.Err() == nil && kubelet.Err() == nil {
		var due <-chan time.Time
		if at, ok := plane.Due(); ok {
			due = time.After(time.Until(at))
		}
		select {
		case <-due:
			if err := plane.Step(ctx); worthLogging(err) {
				klog.FromContext(ctx).Error(err, "A podsim stand-in failed, and will try again")
			}
		case <-news:
		case <-kubelet.Done():
		case <-ctx.Done():
		}
	}
}
