package standin

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/quota"
)

// Quotas names the stand-in without which no ResourceQuota binds.
const Quotas = "resource-quota"

// recountPeriod is how long a wrong figure may stand, such as the charge for an object that was never stored.
const recountPeriod = 5 * time.Minute

// quotas keeps the status of ResourceQuotas. The API server adds what it admits, so this counts only when something is freed.
type quotas struct {
	*client
	due, later *queue
}

func newQuotas(c *client) observer {
	q := &quotas{client: c}
	q.due, q.later = c.queue(q.sync), c.queue(q.sync)
	q.later.monitor = true
	return q.observe
}

func (q *quotas) observe(c change) {
	if own, isQuota := c.object.(*corev1.ResourceQuota); isQuota && !c.gone {
		if old, _ := c.old.(*corev1.ResourceQuota); old == nil || !equality.Semantic.DeepEqual(own.Spec, old.Spec) ||
			!equality.Semantic.DeepEqual(own.Spec.Hard, own.Status.Hard) {
			q.due.now(keyOf(own))
		} else {
			q.later.at(keyOf(own), time.Now().Add(recountPeriod))
		}
		return
	}
	if c.GetNamespace() == "" {
		if c.gone || q.kindOfStored(c.object).Kind != "CustomResourceDefinition" {
			return
		}
		for _, in := range sorted[*corev1.Namespace](q.byName[scope{kind: schema.GroupKind{Kind: "Namespace"}}]) {
			q.recount(in.Name, q.due, time.Now())
		}
		return
	}
	if len(q.byName[scope{schema.GroupKind{Kind: "ResourceQuota"}, c.GetNamespace()}]) == 0 {
		return
	}
	if c.gone || c.old != nil && quota.Frees(c.object, c.old) {
		q.recount(c.GetNamespace(), q.due, time.Now())
	} else if c.GetDeletionTimestamp() != nil {
		q.recount(c.GetNamespace(), q.later, time.Now().Add(recountPeriod))
	}
}

func (q *quotas) recount(namespace string, in *queue, at time.Time) {
	for _, each := range list[*corev1.ResourceQuota](q.world, namespace) {
		in.at(keyOf(each), at)
	}
}

func (q *quotas) sync(ctx context.Context, k key) error {
	own := get[*corev1.ResourceQuota](q.world, k.Namespace, k.Name)
	if own == nil {
		return nil
	}
	// A pod that outstays its deletion stops counting, though nothing about it changes.
	if slices.ContainsFunc(list[*corev1.Pod](q.world, k.Namespace), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && quota.Running(pod)
	}) {
		q.later.at(k, time.Now().Add(recountPeriod))
	}
	var failure error
	status := quota.Count(own, func(resource schema.GroupResource) ([]object, bool) {
		kinds, err := q.plane.clients.Mapper.KindsFor(resource.WithVersion(""))
		if err != nil && !meta.IsNoMatchError(err) {
			failure = err
		}
		for _, kind := range kinds {
			if kind.Group == resource.Group { // To a mapper, no group means any.
				return sorted[object](q.byName[scope{kind.GroupKind(), k.Namespace}]), true
			}
		}
		return nil, false
	})
	if failure != nil || equality.Semantic.DeepEqual(status, own.Status) {
		return failure
	}
	own = own.DeepCopy()
	own.Status = status
	return q.keep(q.api().CoreV1().ResourceQuotas(k.Namespace).UpdateStatus(ctx, own, metav1.UpdateOptions{}))
}
