package kinds

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver/validate"
)

func prepareNewPod(pod *corev1.Pod) {
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: cmp.Or(pod.Status.QOSClass, validate.QOSClass(&pod.Spec))}
	if len(pod.Spec.SchedulingGates) > 0 {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: Now(),
			Reason: corev1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
	}
	expandLabelKeys(pod)
}

// expandLabelKeys turns matchLabelKeys and mismatchLabelKeys into selectors on the pod's own values.
func expandLabelKeys(pod *corev1.Pod) {
	expand := func(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, ok := pod.Labels[key]; ok && selector != nil {
				selector.MatchExpressions = append(selector.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		expand(constraint.LabelSelector, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn)
	}
	for _, term := range validate.PodAffinityTerms(pod.Spec.Affinity, nil) {
		expand(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		expand(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
}

// preparePodUpdate narrows a write to a subresource to the fields which that subresource is for.
func preparePodUpdate(pod, old *corev1.Pod, subresource string) {
	if subresource == "" {
		return
	}
	asked, uid, managed := pod.Spec, pod.UID, pod.ManagedFields
	pod.ObjectMeta, pod.Spec = old.ObjectMeta, old.Spec
	pod.UID, pod.ManagedFields = uid, managed
	if subresource == "ephemeralcontainers" {
		pod.Spec.EphemeralContainers = asked.EphemeralContainers
		return
	}
	pod.Spec.Containers = resized(old.Spec.Containers, asked.Containers)
	pod.Spec.InitContainers = resized(old.Spec.InitContainers, asked.InitContainers)
}

// resized takes only the resources from asked. If the containers are not the same ones, it returns
// them as they are, for validation to refuse.
func resized(old, asked []corev1.Container) []corev1.Container {
	if !slices.EqualFunc(old, asked, func(a, b corev1.Container) bool { return a.Name == b.Name }) {
		return asked
	}
	containers := slices.Clone(old)
	for i := range containers {
		containers[i].Resources, containers[i].ResizePolicy = asked[i].Resources, asked[i].ResizePolicy
	}
	return containers
}

// forgottenGenerations returns each observedGeneration that a pod's new status leaves out, with its old value.
func forgottenGenerations(status, before *corev1.PodStatus) map[*int64]int64 {
	forgotten := map[*int64]int64{}
	note := func(generation *int64, was int64) {
		if *generation == 0 && was != 0 {
			forgotten[generation] = was
		}
	}
	note(&status.ObservedGeneration, before.ObservedGeneration)
	for i, c := range status.Conditions {
		if at := slices.IndexFunc(before.Conditions, func(o corev1.PodCondition) bool { return o.Type == c.Type }); at >= 0 {
			note(&status.Conditions[i].ObservedGeneration, before.Conditions[at].ObservedGeneration)
		}
	}
	return forgotten
}

// ForgetsGeneration reports whether a pod's new status lacks an observedGeneration that the server will put back.
func ForgetsGeneration(pod, old Object) bool {
	return len(forgottenGenerations(&pod.(*corev1.Pod).Status, &old.(*corev1.Pod).Status)) > 0
}

func preparePodStatus(pod, old *corev1.Pod) {
	pod.DeletionTimestamp, pod.OwnerReferences = nil, old.OwnerReferences
	pod.Status.QOSClass = cmp.Or(pod.Status.QOSClass, old.Status.QOSClass)
	// A client that predates observedGeneration must not erase it.
	for generation, was := range forgottenGenerations(&pod.Status, &old.Status) {
		*generation = was
	}
}
