package quota

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// inScope reports whether an object meets all of a quota's scopes.
func inScope(spec *corev1.ResourceQuotaSpec, obj metav1.Object) bool {
	terms := slices.Clone(ptr.Deref(spec.ScopeSelector, corev1.ScopeSelector{}).MatchExpressions)
	for _, scope := range spec.Scopes {
		terms = append(terms, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	return !slices.ContainsFunc(terms, func(term corev1.ScopedResourceSelectorRequirement) bool { return !meets(obj, term) })
}

func meets(obj metav1.Object, term corev1.ScopedResourceSelectorRequirement) bool {
	if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim && term.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass {
		classes := slices.DeleteFunc([]string{
			ptr.Deref(claim.Spec.VolumeAttributesClassName, ""), ptr.Deref(claim.Status.CurrentVolumeAttributesClassName, ""),
			ptr.Deref(claim.Status.ModifyVolumeStatus, corev1.ModifyVolumeStatus{}).TargetVolumeAttributesClassName,
		}, func(class string) bool { return class == "" })
		return len(classes) == 0 && selects(term, "") ||
			slices.ContainsFunc(classes, func(class string) bool { return selects(term, class) })
	}
	pod, isPod := obj.(*corev1.Pod)
	if !isPod {
		return false
	}
	switch term.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return hasDeadline(pod)
	case corev1.ResourceQuotaScopeNotTerminating:
		return !hasDeadline(pod)
	case corev1.ResourceQuotaScopeBestEffort:
		return pod.Status.QOSClass == corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeNotBestEffort:
		return pod.Status.QOSClass != corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopePriorityClass:
		return selects(term, pod.Spec.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return looksAtOtherNamespaces(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}))
	default:
		return false
	}
}

func hasDeadline(pod *corev1.Pod) bool { return pod.Spec.ActiveDeadlineSeconds != nil }

func selects(term corev1.ScopedResourceSelectorRequirement, class string) bool {
	switch term.Operator {
	case corev1.ScopeSelectorOpIn:
		return class != "" && slices.Contains(term.Values, class)
	case corev1.ScopeSelectorOpNotIn:
		return class == "" || !slices.Contains(term.Values, class)
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	default:
		return class != ""
	}
}

func looksAtOtherNamespaces(affinity corev1.Affinity) bool {
	near, far := ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}), ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, far.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range slices.Concat(near.PreferredDuringSchedulingIgnoredDuringExecution,
		far.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(t corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil })
}
