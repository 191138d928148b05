package standin

import (
	"context"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/apps/poddisruptionbudget"
	"k8s.io/utils/ptr"
)

// evictionTimeout is how long a pod whose eviction was granted counts as gone, though it has not been deleted.
const evictionTimeout = 2 * time.Minute

// budgets keeps the status of PodDisruptionBudgets, without which the API server refuses every eviction.
type budgets struct {
	*client
	all *queue
}

func newBudgets(c *client) observer {
	b := &budgets{client: c}
	b.all = c.queue(b.sync)
	return func(c change) {
		switch c.object.(type) {
		case *policyv1.PodDisruptionBudget:
			b.all.now(keyOf(c))
		case *corev1.Pod:
			for _, budget := range list[*policyv1.PodDisruptionBudget](b.world, c.GetNamespace()) {
				if covers := selectedBy[object](budget.Spec.Selector); covers(c.object) || c.old != nil && covers(c.old) {
					b.all.now(keyOf(budget))
				}
			}
		}
	}
}

func (b *budgets) sync(ctx context.Context, k key) error {
	old := get[*policyv1.PodDisruptionBudget](b.world, k.Namespace, k.Name)
	if old == nil {
		return nil
	}
	budget := old.DeepCopy()
	spec, status := &budget.Spec, &budget.Status
	pods := filter(list[*corev1.Pod](b.world, k.Namespace), selectedBy[*corev1.Pod](spec.Selector))
	maps.DeleteFunc(status.DisruptedPods, func(name string, at metav1.Time) bool {
		pod := get[*corev1.Pod](b.world, k.Namespace, name)
		return pod == nil || pod.DeletionTimestamp != nil || !b.all.notBefore(k, at.Add(evictionTimeout))
	})
	status.CurrentHealthy = count(pods, func(pod *corev1.Pod) bool {
		_, granted := status.DisruptedPods[pod.Name]
		return ready(pod) && pod.DeletionTimestamp == nil && !granted
	})
	switch {
	case spec.MaxUnavailable != nil:
		status.ExpectedPods = b.scaleBehind(pods)
		status.DesiredHealthy = max(status.ExpectedPods-share(spec.MaxUnavailable, status.ExpectedPods, true), 0)
	case spec.MinAvailable != nil && spec.MinAvailable.Type == intstr.Int:
		status.ExpectedPods, status.DesiredHealthy = int32(len(pods)), spec.MinAvailable.IntVal
	case spec.MinAvailable != nil:
		status.ExpectedPods = b.scaleBehind(pods)
		status.DesiredHealthy = share(spec.MinAvailable, status.ExpectedPods, true)
	}
	status.ObservedGeneration, status.DisruptionsAllowed = budget.Generation, 0
	if status.ExpectedPods > 0 {
		status.DisruptionsAllowed = max(status.CurrentHealthy-status.DesiredHealthy, 0)
	}
	poddisruptionbudget.UpdateDisruptionAllowedCondition(budget)
	if equality.Semantic.DeepEqual(*status, old.Status) {
		return nil
	}
	return b.keep(b.api().PolicyV1().PodDisruptionBudgets(k.Namespace).UpdateStatus(ctx, budget, metav1.UpdateOptions{}))
}

// scaleBehind adds up the replicas that the pods' controllers want. One of another kind is taken to want the pods it has.
func (b *budgets) scaleBehind(pods []*corev1.Pod) int32 {
	scales := map[types.UID]*int32{}
	for _, pod := range pods {
		owner := b.controllerOf(pod)
		if deployment, ok := b.controllerOf(owner).(*appsv1.Deployment); ok {
			owner = deployment
		}
		switch owner := owner.(type) {
		case nil:
		case *appsv1.Deployment:
			scales[owner.UID] = owner.Spec.Replicas
		case *appsv1.ReplicaSet:
			scales[owner.UID] = owner.Spec.Replicas
		case *appsv1.StatefulSet:
			scales[owner.UID] = owner.Spec.Replicas
		default:
			scales[owner.GetUID()] = new(ptr.Deref(scales[owner.GetUID()], 0) + 1)
		}
	}
	var sum int32
	for _, replicas := range scales {
		sum += ptr.Deref(replicas, 1)
	}
	return sum
}
