package live

import (
	"context"
	"errors"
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
	// Without names stand-ins to leave out, such as "scheduler" or "garbage-collector".
	Without []string
}

// Serve adds the fake kubelet and the stand-ins to a bare API server. sim.Serve documents it.
func Serve(ctx context.Context, config *rest.Config, o ServeOptions) (*kubeletfake.Kubelet, error) {
	for _, name := range o.Without {
		if !slices.Contains(standin.Names(), name) {
			return nil, fmt.Errorf("there is no stand-in named %q; there are %s", name, strings.Join(standin.Names(), ", "))
		}
	}
	c, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	kubelet, err := c.startServing(ctx, o)
	if err != nil {
		c.watcher.Stop()
	}
	return kubelet, err
}

func (c *connection) startServing(ctx context.Context, o ServeOptions) (*kubeletfake.Kubelet, error) {
	schedules := !slices.Contains(o.Without, "scheduler")
	err := c.checkObjects(func(object *trace.Object) error {
		if err := checkNoOtherNode(object, "the stand-ins"); err != nil || !schedules {
			return err
		}
		return checkNoScheduler(object)
	})
	if err != nil {
		return nil, err
	}
	mapper, err := c.newMapper()
	if err != nil {
		return nil, err
	}
	o.Kubelet.Untainted = o.Kubelet.Untainted || schedules
	o.Kubelet.Alone = true
	kubelet := kubeletfake.New(c.clients.Typed(trace.ActorKubelet), o.Kubelet)
	plane := standin.New(standin.Clients{
		Typed: c.clients.Typed, Dynamic: c.clients.Dynamic, Mapper: mapper, Release: o.Kubelet.Kubernetes, RootCA: c.rootCA,
		Unmodelled: func(reason string) {
			klog.FromContext(ctx).Error(errors.New(reason), "A podsim stand-in has left an object as it is")
		},
	}, o.Without)
	objects, _ := c.watcher.Objects()
	for _, stored := range objects { // The server may have a default class already.
		if stored.GroupKind().Kind == "StorageClass" {
			plane.Observe(trace.Change{Type: trace.Added, Object: stored.Object})
		}
	}
	if err := kubelet.Start(ctx); err != nil {
		return nil, err
	}
	if err := plane.Furnish(ctx, corev1.NamespaceDefault); err != nil {
		return nil, err
	}
	go c.serve(ctx, plane, kubelet)
	return kubelet, nil
}

// serve steps the stand-ins until ctx ends or the kubelet stops.
func (c *connection) serve(ctx context.Context, plane *standin.ControlPlane, kubelet *kubeletfake.Kubelet) {
	defer c.watcher.Stop()
	changed := make(chan struct{}, 1)
	c.watcher.Subscribe(func(change trace.Change) {
		if change.Object != nil {
			// The kubelet's own watch may be behind, and no stand-in may act on a real node meanwhile.
			if node, ok := change.Object.Value().(*corev1.Node); ok && kubeletfake.HasRealKubelet(node) {
				kubelet.Observe(watch.Modified, node)
			}
			plane.Observe(change)
		}
		select {
		case changed <- struct{}{}:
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
			if err := plane.Step(ctx); standin.WorthLogging(err) {
				klog.FromContext(ctx).Error(err, "A podsim stand-in failed, and will try again")
			}
		case <-changed:
		case <-kubelet.Done():
		case <-ctx.Done():
		}
	}
}
