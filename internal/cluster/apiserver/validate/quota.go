package validate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	podMeasures     = []string{"pods", "cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory"}
	claimMeasures   = []string{"persistentvolumeclaims", "requests.storage"}
	countedMeasures = []string{
		"pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "configmaps", "persistentvolumeclaims",
		"services.nodeports", "services.loadbalancers",
	}
	quotaMeasures = slices.Concat(podMeasures, claimMeasures, countedMeasures,
		[]string{"ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"})

	// scopeMeasures holds which of Kubernetes' own entries a quota with each scope may have.
	scopeMeasures = map[corev1.ResourceQuotaScope][]string{
		corev1.ResourceQuotaScopeBestEffort: {"pods"}, corev1.ResourceQuotaScopeNotBestEffort: podMeasures,
		corev1.ResourceQuotaScopeTerminating: podMeasures, corev1.ResourceQuotaScopeNotTerminating: podMeasures,
		corev1.ResourceQuotaScopePriorityClass: podMeasures, corev1.ResourceQuotaScopeCrossNamespacePodAffinity: podMeasures,
		corev1.ResourceQuotaScopeVolumeAttributesClass: claimMeasures,
	}
)

func isQuotaMeasure(name string) bool {
	return slices.Contains(quotaMeasures, name) || strings.HasPrefix(strings.TrimPrefix(name, "requests."), corev1.ResourceHugePagesPrefix)
}

func (r *report) quota(q, old *corev1.ResourceQuota) {
	for name, amount := range q.Spec.Hard {
		at, text := specPath.Child("hard").Key(string(name)), string(name)
		r.invalid(at, name, validation.IsQualifiedName(text)...)
		if !strings.Contains(text, "/") && !isQuotaMeasure(text) {
			r.invalid(at, name, "must be a standard resource for quota")
		}
		whole := slices.Contains(countedMeasures, text) ||
			strings.Contains(text, "/") && !strings.Contains(text, "kubernetes.io/") && !strings.HasPrefix(text, "requests.")
		if amount.Sign() < 0 || whole && amount.MilliValue()%1000 != 0 {
			r.invalid(at, amount.String(), "must be greater than or equal to 0, and an integer if it counts things")
		}
	}
	r.quotaScopes(specPath.Child("scopes"), q.Spec.Scopes, q.Spec.Hard)
	if q.Spec.ScopeSelector != nil {
		r.scopeSelector(q.Spec.ScopeSelector.MatchExpressions, q.Spec.Hard)
	}
	if old != nil && !slices.Equal(slices.Sorted(slices.Values(q.Spec.Scopes)), slices.Sorted(slices.Values(old.Spec.Scopes))) {
		r.immutable(specPath.Child("scopes"), q.Spec.Scopes, old.Spec.Scopes)
	}
}

func (r *report) quotaScopes(at *field.Path, scopes []corev1.ResourceQuotaScope, hard corev1.ResourceList) {
	for _, scope := range scopes {
		allowed, known := scopeMeasures[scope]
		if !known {
			r.invalid(at, scope, "unsupported scope")
			continue
		}
		for name := range hard {
			if isQuotaMeasure(string(name)) && !slices.Contains(allowed, string(name)) {
				r.invalid(at, scope, "unsupported scope applied to resource "+string(name))
			}
		}
		if slices.Contains(scopes, "Not"+scope) {
			r.invalid(at, scope, "conflicting scopes")
		}
	}
}

func (r *report) scopeSelector(terms []corev1.ScopedResourceSelectorRequirement, hard corev1.ResourceList) {
	at := specPath.Child("scopeSelector", "matchExpressions")
	var scopes []corev1.ResourceQuotaScope
	for _, term := range terms {
		_, known := scopeMeasures[term.ScopeName]
		if known {
			scopes = append(scopes, term.ScopeName)
		} else {
			r.invalid(at.Child("scopeName"), term.ScopeName, "unsupported scope")
		}
		if known && !strings.HasSuffix(string(term.ScopeName), "Class") && term.Operator != corev1.ScopeSelectorOpExists {
			r.invalid(at.Child("operator"), term.Operator, "must be 'Exists' for this scope")
		}
		switch term.Operator {
		case corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn:
			r.require(at.Child("values"), len(term.Values) > 0)
		case corev1.ScopeSelectorOpExists, corev1.ScopeSelectorOpDoesNotExist:
			if len(term.Values) > 0 {
				r.invalid(at.Child("values"), term.Values, "must be no value when `operator` is 'Exist' or 'DoesNotExist'")
			}
		default:
			r.invalid(at.Child("operator"), term.Operator, "not a valid selector operator")
		}
	}
	r.quotaScopes(at, scopes, hard)
}

func (r *report) limitRange(items []corev1.LimitRangeItem) {
	var types seen[corev1.LimitType]
	for i, item := range items {
		at := specPath.Child("limits").Index(i)
		if !strings.Contains(string(item.Type), "/") {
			oneOf(r, at.Child("type"), item.Type, corev1.LimitTypePod, corev1.LimitTypeContainer, corev1.LimitTypePersistentVolumeClaim)
		}
		if types.again(item.Type) {
			r.add(field.Duplicate(at.Child("type"), item.Type))
		}
		figures := map[string]corev1.ResourceList{
			"min": item.Min, "max": item.Max, "default": item.Default, "defaultRequest": item.DefaultRequest,
			"maxLimitRequestRatio": item.MaxLimitRequestRatio,
		}
		for _, name := range []string{"default", "defaultRequest"} {
			if item.Type == corev1.LimitTypePod && len(figures[name]) > 0 {
				r.forbidden(at.Child(name), "may not be specified when `type` is 'Pod'")
				delete(figures, name)
			}
		}
		if item.Type == corev1.LimitTypePersistentVolumeClaim {
			_, hasMin := item.Min[corev1.ResourceStorage]
			_, hasMax := item.Max[corev1.ResourceStorage]
			r.require(at.Child("limits"), hasMin || hasMax)
		}
		r.limitFigures(at, figures)
	}
}

// limitFigures checks that one item's figures, by their fields' names, agree.
func (r *report) limitFigures(at *field.Path, figures map[string]corev1.ResourceList) {
	for _, order := range []struct{ lower, higher, blamed string }{
		{"min", "max", "min"}, {"min", "defaultRequest", "defaultRequest"}, {"defaultRequest", "max", "defaultRequest"},
		{"defaultRequest", "default", "defaultRequest"}, {"min", "default", "default"}, {"default", "max", "default"},
	} {
		for name, lower := range figures[order.lower] {
			if higher, stated := figures[order.higher][name]; stated && lower.Cmp(higher) > 0 {
				r.invalid(at.Child(order.blamed).Key(string(name)), lower.String(), order.lower+" is greater than "+order.higher)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(figures["maxLimitRequestRatio"])) {
		ratio, least, most := figures["maxLimitRequestRatio"][name], figures["min"][name], figures["max"][name]
		bounded := !least.IsZero() && !most.IsZero()
		if ratio.Cmp(*resource.NewQuantity(1, resource.DecimalSI)) < 0 ||
			bounded && float64(ratio.MilliValue())/1000 > float64(most.MilliValue())/float64(least.MilliValue()) {
			r.invalid(at.Child("maxLimitRequestRatio").Key(string(name)), ratio.String(), "must lie between 1 and max/min")
		}
	}
	for name, limit := range figures["default"] {
		fixed := strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) || strings.Contains(string(name), "/")
		if request, stated := figures["defaultRequest"][name]; fixed && stated && request.Cmp(limit) != 0 {
			r.invalid(at.Child("defaultRequest").Key(string(name)), request.String(), "must equal the default limit")
		}
	}
}
