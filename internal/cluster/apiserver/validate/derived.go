package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// QOSClass derives a pod's class from its CPU and memory.
func QOSClass(spec *corev1.PodSpec) corev1.PodQOSClass {
	var all []corev1.ResourceRequirements
	if spec.Resources != nil {
		all = append(all, *spec.Resources)
	} else {
		for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
			all = append(all, c.Resources)
		}
	}
	asks, guaranteed := false, true
	for _, resources := range all {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := resources.Requests[name], resources.Limits[name]
			asks = asks || request.Sign() > 0 || limit.Sign() > 0
			guaranteed = guaranteed && limit.Sign() > 0 && request.Cmp(limit) == 0
		}
	}
	switch {
	case !asks:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}

// AffinityTerm is a term of a pod's affinity to other pods, and where it stands.
type AffinityTerm struct {
	corev1.PodAffinityTerm
	path *field.Path
}

// PodAffinityTerms lists the terms of both affinity and anti-affinity, required and preferred.
func PodAffinityTerms(affinity *corev1.Affinity, path *field.Path) (terms []AffinityTerm) {
	if affinity == nil {
		return nil
	}
	add := func(name string, a *corev1.PodAffinity) {
		if a == nil {
			return
		}
		for i, term := range a.RequiredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, AffinityTerm{term, path.Child(name, "requiredDuringSchedulingIgnoredDuringExecution").Index(i)})
		}
		for i, weighted := range a.PreferredDuringSchedulingIgnoredDuringExecution {
			at := path.Child(name, "preferredDuringSchedulingIgnoredDuringExecution").Index(i).Child("podAffinityTerm")
			terms = append(terms, AffinityTerm{weighted.PodAffinityTerm, at})
		}
	}
	add("podAffinity", affinity.PodAffinity)
	add("podAntiAffinity", (*corev1.PodAffinity)(affinity.PodAntiAffinity))
	return terms
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func isContainerResource(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage ||
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) || strings.Contains(string(name), "/")
}
