package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

// evict deletes a pod if its disruption budget allows, and says so in the pod's conditions first.
func (s *Server) evict(r *request) (reply, error) {
	obj, err := r.decode(kinds.Eviction)
	if err != nil {
		return reply{}, err
	}
	if obj, err = s.admitCommand(r, obj); err != nil {
		return reply{}, err
	}
	options := cmp.Or(obj.(*policyv1.Eviction).DeleteOptions, &metav1.DeleteOptions{})
	r.dryRun = r.dryRun || len(options.DryRun) > 0
	old, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	uncounted, err := s.spendBudget(r, old.Object.(*corev1.Pod))
	if err != nil {
		return reply{}, err
	}
	// The write to the budget may have waited for a webhook.
	if old, err = s.find(r); err != nil {
		return reply{}, err
	}
	pod := *old.Object.(*corev1.Pod)
	if uncounted && options.Preconditions != nil {
		// A real server puts its own in its place, to be sure that the pod is still unready.
		options.Preconditions.ResourceVersion = nil
	}
	if err := r.checkPreconditions(&pod, options.Preconditions); err != nil {
		return reply{}, err
	}
	options.Preconditions = nil
	setPodCondition(&pod, corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting",
	})
	if !r.dryRun && !old.Same(&pod) {
		old = s.commit(r, &pod, old.Writes)
	}
	if err := invalidOptions("DeleteOptions", metavalidation.ValidateDeleteOptions(options)); err != nil {
		return reply{}, err
	}
	_, err = s.remove(r, old, options)
	return accepted(), err
}

// spendBudget takes the pod's disruption from its budget, or reports that the budget lets it go uncounted.
func (s *Server) spendBudget(r *request, pod *corev1.Pod) (uncounted bool, err error) {
	if podEnded(pod) || pod.Status.Phase == corev1.PodPending || pod.DeletionTimestamp != nil {
		return false, nil
	}
	budgets := s.store.Select(kinds.DisruptionBudget, pod.Namespace, func(v *store.Version) bool {
		selector, err := metav1.LabelSelectorAsSelector(v.Object.(*policyv1.PodDisruptionBudget).Spec.Selector)
		return err == nil && selector.Matches(labels.Set(pod.Labels))
	})
	if len(budgets) == 0 {
		return false, nil
	}
	if len(budgets) > 1 {
		return false, statusError(http.StatusInternalServerError, "",
			"This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.")
	}
	budget := kinds.Copy(budgets[0].Object.(*policyv1.PodDisruptionBudget))
	if isExempt(pod, budget) {
		return true, nil
	}
	if err := checkBudget(budget); err != nil {
		return false, err
	}
	noteDisruption(budget, pod.Name)
	if r.dryRun {
		return false, nil
	}
	own := r.about(kinds.DisruptionBudget, budget, "status")
	own.manager, own.caller.claimed, own.query, own.fieldValidation = "kube-apiserver", itself, nil, ""
	_, err = s.update(own, budgets[0], budget)
	return false, err
}

// isExempt reports whether the pod is unready, and its budget lets such pods go uncounted.
func isExempt(pod *corev1.Pod, budget *policyv1.PodDisruptionBudget) bool {
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	met := budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy
	return !ready && (met || ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow)
}

func checkBudget(budget *policyv1.PodDisruptionBudget) error {
	const retryUnprocessedAfter = 10
	switch status := budget.Status; {
	case status.ObservedGeneration < budget.Generation:
		return budgetViolation(retryUnprocessedAfter,
			fmt.Sprintf("The disruption budget %s is still being processed by the server.", budget.Name))
	case status.DisruptionsAllowed < 0:
		return apierrors.NewForbidden(policyv1.Resource("poddisruptionbudget"), budget.Name,
			errors.New("pdb disruptions allowed is negative"))
	case status.DisruptionsAllowed == 0:
		return budgetViolation(0, fmt.Sprintf("The disruption budget %s needs %d healthy pods and has %d currently",
			budget.Name, status.DesiredHealthy, status.CurrentHealthy))
	}
	return nil
}

func budgetViolation(retryAfter int, cause string) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retryAfter)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: cause}}
	return err
}

func noteDisruption(budget *policyv1.PodDisruptionBudget, pod string) {
	status := &budget.Status
	if status.DisruptionsAllowed--; status.DisruptionsAllowed == 0 {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason,
			ObservedGeneration: status.ObservedGeneration, LastTransitionTime: kinds.Now(),
		})
	}
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod] = kinds.Now()
}
