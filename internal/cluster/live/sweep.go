package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/changes"
)

const (
	sweepLimit = time.Minute
	// batchReportTime lets the rest of a batch be reported after its first change.
	batchReportTime = 20 * time.Millisecond
	// sweepRetry is the pause after a batch that has changed nothing.
	sweepRetry = time.Second
)

// sweep removes the chosen objects, and all that is in the chosen namespaces. The run is over, so nothing waits for
// a finalizer or a grace period. It goes on after an interrupt: a cluster that podsim was given outlives it.
func (c *connection) sweep(ctx context.Context, chosen func(changes.Stored) bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sweepLimit)
	defer cancel()
	var obstacle error
	for {
		if c.plane != nil && c.plane.Err() != nil {
			return nil // There is nothing left to clean.
		}
		if err := c.watcher.AwaitWrites(ctx); err != nil {
			return fmt.Errorf("cleaning up: %w", errors.Join(err, obstacle))
		}
		objects, changed := c.watcher.Objects()
		batch := nextToRemove(objects, chosen)
		if len(batch) == 0 {
			return nil
		}
		obstacle = fmt.Errorf("%s is still there", batch[0].Object)
		for _, o := range batch {
			if err := c.remove(ctx, o); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
				obstacle = fmt.Errorf("removing %s: %w", o.Object, err)
			}
		}
		// A policy that has gone is enforced for a moment longer, which would reach into the next run.
		if err := c.awaitAdmissionOf(ctx, batch); err != nil {
			obstacle = err
		}
		select {
		case <-changed:
			time.Sleep(batchReportTime)
		case <-time.After(sweepRetry):
		}
		if ctx.Err() != nil {
			return fmt.Errorf("cleaning up: %w", obstacle)
		}
	}
}

// nextToRemove returns the first of these that there is any of: webhooks, which could refuse the rest; namespaces
// that still take new objects; other objects; and the emptied namespaces.
func nextToRemove(objects []changes.Stored, chosen func(changes.Stored) bool) []changes.Stored {
	var webhooks, open, content, emptied []changes.Stored
	emptying := map[string]bool{}
	for _, o := range objects {
		if _, ok := o.Value().(*corev1.Namespace); ok && chosen(o) {
			emptying[o.Meta().Name] = true
		}
	}
	for _, o := range objects {
		_, isNamespace := o.Value().(*corev1.Namespace)
		switch {
		case !chosen(o) && !emptying[o.Meta().Namespace]:
		case o.Resource.Group == admissionv1.GroupName:
			webhooks = append(webhooks, o)
		case !isNamespace:
			content = append(content, o)
		case o.Meta().DeletionTimestamp == nil:
			open = append(open, o)
		default:
			emptied = append(emptied, o)
		}
	}
	batches := [][]changes.Stored{webhooks, open, content, emptied}
	return batches[max(0, slices.IndexFunc(batches, func(b []changes.Stored) bool { return len(b) > 0 }))]
}

// remove takes an object one step towards its end.
func (c *connection) remove(ctx context.Context, o changes.Stored) error {
	meta := o.Meta()
	resource := c.clients.Dynamic(cleanUpActor).Resource(o.Resource).Namespace(meta.Namespace)
	ns, isNamespace := o.Value().(*corev1.Namespace)
	switch {
	// A definition's finalizer is the API server's own, which removes the objects of that kind.
	case meta.DeletionTimestamp != nil && len(meta.Finalizers) > 0 && o.Resource != definitions:
		_, err := resource.Patch(ctx, meta.Name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
		return err
	case meta.DeletionTimestamp != nil && isNamespace && len(ns.Spec.Finalizers) > 0:
		ns = ns.DeepCopy()
		ns.Spec.Finalizers = nil
		_, err := c.clients.Typed(cleanUpActor).CoreV1().Namespaces().Finalize(ctx, ns, metav1.UpdateOptions{})
		return err
	default:
		return resource.Delete(ctx, meta.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground),
			Preconditions: metav1.NewUIDPreconditions(string(meta.UID)),
		})
	}
}
