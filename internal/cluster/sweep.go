package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/feed"
)

const (
	sweeper    = "clean-up"
	sweepLimit = time.Minute
)

// sweep removes the chosen objects, and all that is in the chosen namespaces. The run is over, so nothing waits for
// a finalizer or a grace period. It goes on after an interrupt: a cluster that podsim was given outlives it.
func (l *live) sweep(ctx context.Context, chosen func(feed.Stored) bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sweepLimit)
	defer cancel()
	var trouble error
	for {
		if l.host != nil && l.host.Err() != nil {
			return nil // There is nothing left to clean.
		}
		if err := l.feed.AwaitWrites(ctx); err != nil {
			return fmt.Errorf("cleaning up: %w", errors.Join(err, trouble))
		}
		objects, changed := l.feed.Objects()
		batch := nextToRemove(objects, chosen)
		if len(batch) == 0 {
			return nil
		}
		trouble = fmt.Errorf("%s is still there", batch[0].Object)
		for _, o := range batch {
			if err := l.remove(ctx, o); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
				trouble = fmt.Errorf("removing %s: %w", o.Object, err)
			}
		}
		select {
		case <-changed:
			time.Sleep(20 * time.Millisecond) // Let the rest of the batch be reported.
		case <-time.After(time.Second):
		}
		if ctx.Err() != nil {
			return fmt.Errorf("cleaning up: %w", trouble)
		}
	}
}

// nextToRemove returns the first of these that there is any of: webhooks, which could refuse the rest; namespaces
// that still take new objects; other objects; and the emptied namespaces.
func nextToRemove(objects []feed.Stored, chosen func(feed.Stored) bool) []feed.Stored {
	var webhooks, open, content, emptied []feed.Stored
	doomed := map[string]bool{}
	for _, o := range objects {
		if _, ok := o.Value().(*corev1.Namespace); ok && chosen(o) {
			doomed[o.Meta().Name] = true
		}
	}
	for _, o := range objects {
		_, isNamespace := o.Value().(*corev1.Namespace)
		switch {
		case !chosen(o) && !doomed[o.Meta().Namespace]:
		case o.Resource.Group == admissionGroup:
			webhooks = append(webhooks, o)
		case !isNamespace:
			content = append(content, o)
		case o.Meta().DeletionTimestamp == nil:
			open = append(open, o)
		default:
			emptied = append(emptied, o)
		}
	}
	batches := [][]feed.Stored{webhooks, open, content, emptied}
	return batches[max(0, slices.IndexFunc(batches, func(b []feed.Stored) bool { return len(b) > 0 }))]
}

// remove takes an object one step towards its end.
func (l *live) remove(ctx context.Context, o feed.Stored) error {
	meta := o.Meta()
	resource := l.clients.dynamic(sweeper).Resource(o.Resource).Namespace(meta.Namespace)
	ns, isNamespace := o.Value().(*corev1.Namespace)
	switch {
	// A definition's finalizer is the API server's own, which removes the objects of that kind.
	case meta.DeletionTimestamp != nil && len(meta.Finalizers) > 0 && o.Resource != definitions:
		_, err := resource.Patch(ctx, meta.Name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
		return err
	case meta.DeletionTimestamp != nil && isNamespace && len(ns.Spec.Finalizers) > 0:
		ns = ns.DeepCopy()
		ns.Spec.Finalizers = nil
		_, err := l.clients.typed(sweeper).CoreV1().Namespaces().Finalize(ctx, ns, metav1.UpdateOptions{})
		return err
	default:
		return resource.Delete(ctx, meta.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(meta.UID)),
		})
	}
}
