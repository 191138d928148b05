package kubeletfake

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// workers is how many API calls Start has under way at once.
const workers = 8

// Start registers the nodes, and returns once it is watching their pods. It then serves them in the
// background until ctx ends. It logs API errors to the context's logger, and tries again. See
// [Kubelet.Register] and [Kubelet.Done] for what it refuses.
func (k *Kubelet) Start(ctx context.Context) error {
	// An informer would retry a refusal for ever.
	if _, err := k.client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return fmt.Errorf("list pods: %w", err)
	}
	if err := k.Register(ctx); err != nil {
		return err
	}
	for _, informer := range []cache.SharedInformer{
		coreinformers.NewNodeInformer(k.client, 0, nil),
		coreinformers.NewPodInformer(k.client, metav1.NamespaceAll, 0, nil),
	} {
		if err := k.follow(ctx, informer); err != nil {
			return err
		}
	}
	for range workers {
		go k.serveUntilDone(ctx)
	}
	go func() {
		select {
		case <-k.done:
			klog.FromContext(ctx).Error(k.Err(), "The fake kubelet has stopped")
		case <-ctx.Done():
		}
	}()
	return nil
}

func (k *Kubelet) follow(ctx context.Context, informer cache.SharedInformer) error {
	observe := func(t watch.EventType, item any) {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		if object, ok := item.(runtime.Object); ok {
			k.Observe(t, object)
		}
	}
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(item any) { observe(watch.Added, item) },
		UpdateFunc: func(_, item any) { observe(watch.Modified, item) },
		DeleteFunc: func(item any) { observe(watch.Deleted, item) },
	})
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitFor(ctx, "", handler.HasSyncedChecker()) {
		return fmt.Errorf("watch pods and nodes: %w", context.Cause(ctx))
	}
	return nil
}

func (k *Kubelet) serveUntilDone(ctx context.Context) {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for ctx.Err() == nil {
		at, ok := k.Due()
		if ok && !at.After(time.Now()) {
			if err := k.Step(ctx); err != nil && ctx.Err() == nil && k.Err() == nil {
				next := "The fake kubelet will try again"
				if errors.Is(err, ErrNotModelled) {
					next = "The fake kubelet serves the pod all the same"
				}
				klog.FromContext(ctx).Error(err, next)
			}
			continue
		}
		if alarm.Stop(); ok {
			alarm.Reset(time.Until(at))
		}
		select {
		case <-ctx.Done():
		case <-k.wake:
		case <-alarm.C:
		}
	}
}
