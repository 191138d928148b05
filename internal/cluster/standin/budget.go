package standin

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/apps/poddisruptionbudget"
)

// evictionTimeout is how long a pod whose eviction was granted counts as gone, though it has not been deleted.
const evictionTimeout = 2 * time.Minute

// budgets keeps the status of PodDisruptionBudgets, without which the API server refuses every eviction.
type budgets struct {
	*client
	all, marked *queue
}

func newBudgets(c *client) observer {
	b := &budgets{client: c}
	b.all, b.marked = c.queue(b.sync), c.queue(b.withdrawMark)
	return func(c change) {
		switch now := c.object.(type) {
		case *policyv1.PodDisruptionBudget:
			b.all.now(keyOf(c))
		case *corev1.Pod:
			if mark := markedForNothing(now); mark != nil && !c.gone {
				b.marked.at(keyOf(now), mark.LastTransitionTime.Add(evictionTimeout))
			}
			// Like the real controller, this misses a pod whose new labels take it out of a budget.
			for _, budget := range list[*policyv1.PodDisruptionBudget](b.world, c.GetNamespace()) {
				if selectedBy[object](budget.Spec.Selector)(now) {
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
	pods := filter(list[*corev1.Pod](b.world, k.Namespace), selectedBy[*corev1.Pod](budget.Spec.Selector))
	if len(pods) == 0 {
		b.note(ctx, budget, "NoPods", "No matching pods found")
	}
	if all, healthy, err := b.expect(ctx, budget, pods); err != nil {
		b.warn(ctx, budget, "CalculateExpectedPodCountFailed", "Failed to calculate the number of expected pods: %v", err)
		budget.Status.DisruptionsAllowed = 0
		meta.SetStatusCondition(&budget.Status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.SyncFailedReason,
			Message: err.Error(), ObservedGeneration: budget.Status.ObservedGeneration,
		})
	} else {
		budget.Status.ExpectedPods, budget.Status.DesiredHealthy = all, healthy
		b.countHealthy(budget, pods)
	}
	if equality.Semantic.DeepEqual(budget.Status, old.Status) {
		return nil
	}
	return b.keep(b.api().PolicyV1().PodDisruptionBudgets(k.Namespace).UpdateStatus(ctx, budget, metav1.UpdateOptions{}))
}

func (b *budgets) countHealthy(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) {
	k, status := keyOf(budget), &budget.Status
	maps.DeleteFunc(status.DisruptedPods, func(name string, at metav1.Time) bool {
		pod := get[*corev1.Pod](b.world, k.Namespace, name)
		return pod == nil || pod.DeletionTimestamp != nil || !b.all.notBefore(k, at.Add(evictionTimeout))
	})
	status.CurrentHealthy = count(pods, func(pod *corev1.Pod) bool {
		_, granted := status.DisruptedPods[pod.Name]
		return ready(pod) && pod.DeletionTimestamp == nil && !granted
	})
	status.ObservedGeneration, status.DisruptionsAllowed = budget.Generation, 0
	if status.ExpectedPods > 0 {
		status.DisruptionsAllowed = max(status.CurrentHealthy-status.DesiredHealthy, 0)
	}
	poddisruptionbudget.UpdateDisruptionAllowedCondition(budget)
}

// expect returns how many pods there should be, and how many of them must be healthy.
func (b *budgets) expect(ctx context.Context, budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) (all, healthy int32, err error) {
	switch spec := &budget.Spec; {
	case spec.MaxUnavailable != nil:
		all, err = b.scaleBehind(ctx, pods)
		healthy = max(all-share(spec.MaxUnavailable, all, true), 0)
	case spec.MinAvailable == nil:
		return 0, 0, nil
	case spec.MinAvailable.Type == intstr.Int:
		return int32(len(pods)), spec.MinAvailable.IntVal, nil
	default:
		all, err = b.scaleBehind(ctx, pods)
		healthy = share(spec.MinAvailable, all, true)
	}
	if err == nil && slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return metav1.GetControllerOfNoCopy(pod) == nil }) {
		b.warn(ctx, budget, "UnmanagedPods", "Pods selected by this PodDisruptionBudget (selector: %v) were found to be unmanaged. "+
			"As a result, the status of the PDB cannot be calculated correctly, which may result in undefined behavior. "+
			`To account for these pods please set ".spec.minAvailable" field of the PDB to an integer value.`, budget.Spec.Selector)
	}
	return all, healthy, err
}

// markedForNothing returns the DisruptionTarget condition of a pod that nobody has gone on to delete.
func markedForNothing(pod *corev1.Pod) *corev1.PodCondition {
	c := podCondition(pod, corev1.DisruptionTarget)
	if c == nil || c.Status != corev1.ConditionTrue || c.Reason == corev1.PodReasonTerminationByKubelet || ended(pod) ||
		pod.DeletionTimestamp != nil {
		return nil
	}
	return c
}

func (b *budgets) withdrawMark(ctx context.Context, k key) error {
	pod := get[*corev1.Pod](b.world, k.Namespace, k.Name)
	if pod == nil {
		return nil
	}
	if c := markedForNothing(pod); c == nil || b.marked.notBefore(k, c.LastTransitionTime.Add(evictionTimeout)) {
		return nil
	}
	pod = pod.DeepCopy()
	setPodCondition(pod, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionFalse})
	return b.writePodStatus(ctx, pod)
}
