package validate

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/release"
)

var (
	selectorPath = specPath.Child("selector")
	templatePath = specPath.Child("template")
)

// selectsTemplate requires a selector that picks the template's pods, and not every pod.
func (r *report) selectsTemplate(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector != nil {
		r.selector(selectorPath, selector)
		if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
			r.invalid(selectorPath, selector, "empty selector is invalid")
		}
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		r.invalid(templatePath.Child("metadata", "labels"), template.Labels, "`selector` does not match template `labels`")
	}
}

// longRunning checks what all the workloads that keep pods running have in common.
func (r *report) longRunning(replicas *int32, minReadySeconds int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	r.counts(replicas, minReadySeconds)
	r.selectsTemplate(selector, template)
	r.template(template, templatePath)
	oneOf(r, templatePath.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	if template.Spec.ActiveDeadlineSeconds != nil {
		r.forbidden(templatePath.Child("spec", "activeDeadlineSeconds"), "activeDeadlineSeconds is not supported in this workload")
	}
}

func (r *report) replicationController(spec *corev1.ReplicationControllerSpec) {
	if r.require(templatePath, spec.Template != nil) {
		r.longRunning(spec.Replicas, spec.MinReadySeconds, &metav1.LabelSelector{MatchLabels: spec.Selector}, spec.Template)
		return
	}
	r.require(selectorPath, len(spec.Selector) > 0)
	r.counts(spec.Replicas, spec.MinReadySeconds)
}

func (r *report) counts(replicas *int32, minReadySeconds int32) {
	r.nonNegative(specPath.Child("replicas"), replicas)
	r.nonNegative(specPath.Child("minReadySeconds"), &minReadySeconds)
}

func (r *report) replicaSet(set, old *appsv1.ReplicaSet) {
	r.require(selectorPath, set.Spec.Selector != nil)
	r.longRunning(set.Spec.Replicas, set.Spec.MinReadySeconds, set.Spec.Selector, &set.Spec.Template)
	if old != nil {
		r.immutable(selectorPath, set.Spec.Selector, old.Spec.Selector)
	}
}

func (r *report) daemonSet(set, old *appsv1.DaemonSet) {
	r.longRunning(nil, set.Spec.MinReadySeconds, set.Spec.Selector, &set.Spec.Template)
	if old != nil {
		r.immutable(selectorPath, set.Spec.Selector, old.Spec.Selector)
	}
}

func (r *report) deployment(d, old *appsv1.Deployment) {
	spec := &d.Spec
	r.require(selectorPath, spec.Selector != nil)
	r.longRunning(spec.Replicas, spec.MinReadySeconds, spec.Selector, &spec.Template)
	r.nonNegative(specPath.Child("revisionHistoryLimit"), spec.RevisionHistoryLimit)
	if *spec.ProgressDeadlineSeconds <= spec.MinReadySeconds {
		r.invalid(specPath.Child("progressDeadlineSeconds"), *spec.ProgressDeadlineSeconds, "must be greater than minReadySeconds")
	}
	if old != nil {
		r.immutable(selectorPath, spec.Selector, old.Spec.Selector)
	}
	path, rolling := specPath.Child("strategy", "rollingUpdate"), spec.Strategy.RollingUpdate
	oneOf(r, specPath.Child("strategy"), spec.Strategy.Type, appsv1.RecreateDeploymentStrategyType,
		appsv1.RollingUpdateDeploymentStrategyType)
	switch {
	case rolling == nil:
	case spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		r.forbidden(path, "may not be specified when strategy `type` is 'Recreate'")
	case r.amount(path.Child("maxUnavailable"), rolling.MaxUnavailable)+r.amount(path.Child("maxSurge"), rolling.MaxSurge) == 0:
		r.invalid(path.Child("maxUnavailable"), rolling.MaxUnavailable, "may not be 0 when `maxSurge` is 0")
	}
}

// amount checks a number or a percentage of pods, and returns how many of a hundred it is.
func (r *report) amount(path *field.Path, amount *intstr.IntOrString) int {
	switch {
	case amount == nil:
	case amount.Type == intstr.String:
		r.invalid(path, amount, validation.IsValidPercent(amount.StrVal)...)
	default:
		r.nonNegative(path, &amount.IntVal)
	}
	ofHundred, _ := intstr.GetScaledValueFromIntOrPercent(amount, 100, true)
	return ofHundred
}

func (r *report) statefulSet(set, old *appsv1.StatefulSet) {
	spec := &set.Spec
	r.require(selectorPath, spec.Selector != nil)
	// A claim template is a volume of the pods too.
	template := spec.Template.DeepCopy()
	for _, claim := range spec.VolumeClaimTemplates {
		r.claimSpec(&claim.Spec, specPath.Child("volumeClaimTemplates"))
		if !hasVolume(&template.Spec, claim.Name) {
			template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{Name: claim.Name})
		}
	}
	r.longRunning(spec.Replicas, spec.MinReadySeconds, spec.Selector, template)
	r.optionalName(specPath, "serviceName", spec.ServiceName, validation.IsDNS1123Label)
	if policy := spec.PodManagementPolicy; policy != appsv1.OrderedReadyPodManagement && policy != appsv1.ParallelPodManagement {
		r.invalid(specPath.Child("podManagementPolicy"), policy, "must be 'OrderedReady' or 'Parallel'")
	}
	if strategy := spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType && strategy.RollingUpdate != nil {
		r.invalid(specPath.Child("updateStrategy", "rollingUpdate"), strategy.RollingUpdate,
			"only allowed for updateStrategy 'RollingUpdate'")
	}
	if old != nil && (!Equal(spec.Selector, old.Spec.Selector) || !Equal(spec.VolumeClaimTemplates, old.Spec.VolumeClaimTemplates) ||
		spec.ServiceName != old.Spec.ServiceName || spec.PodManagementPolicy != old.Spec.PodManagementPolicy) {
		r.forbidden(specPath, "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', "+
			"'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
	}
}

func hasVolume(spec *corev1.PodSpec, name string) bool {
	for i := range spec.Volumes {
		if spec.Volumes[i].Name == name {
			return true
		}
	}
	return false
}

func (r *report) controllerRevision(revision, old *appsv1.ControllerRevision) {
	r.require(field.NewPath("data"), len(revision.Data.Raw) > 0)
	if old != nil {
		r.immutable(field.NewPath("data"), revision.Data, old.Data)
	}
}

type count struct {
	name  string
	value int32
}

// replicaCounts holds each count between zero and the total.
func (r *report) replicaCounts(total, ready, available int32, others ...count) {
	r.nonNegative(statusPath.Child("replicas"), &total)
	for _, c := range append(others, count{"readyReplicas", ready}, count{"availableReplicas", available}) {
		r.nonNegative(statusPath.Child(c.name), &c.value)
		if c.value > total {
			r.invalid(statusPath.Child(c.name), c.value, "cannot be greater than status.replicas")
		}
	}
	if available > ready {
		r.invalid(statusPath.Child("availableReplicas"), available, "cannot be greater than readyReplicas")
	}
}

func (r *report) autoscaler(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	r.require(specPath.Child("scaleTargetRef", "kind"), spec.ScaleTargetRef.Kind != "")
	r.require(specPath.Child("scaleTargetRef", "name"), spec.ScaleTargetRef.Name != "")
	if target := spec.ScaleTargetRef; target.Kind != "ReplicationController" && !strings.Contains(target.APIVersion, "/") {
		r.invalid(specPath.Child("scaleTargetRef", "apiVersion"), target.APIVersion, "apiVersion must specify API group")
	}
	if least := *spec.MinReplicas; least < 0 || least == 0 && !r.release.Has(release.AutoscalerToZero) {
		r.invalid(specPath.Child("minReplicas"), least, "must be greater than or equal to 1")
	}
	outlivesPods := func(m autoscalingv2.MetricSpec) bool { return m.Object != nil || m.External != nil }
	if *spec.MinReplicas == 0 && !slices.ContainsFunc(spec.Metrics, outlivesPods) {
		r.forbidden(specPath.Child("metrics"), "must specify at least one Object or External metric to support scaling to zero replicas")
	}
	if spec.MaxReplicas < max(1, *spec.MinReplicas) {
		r.invalid(specPath.Child("maxReplicas"), spec.MaxReplicas, "must be greater than 0, and greater than or equal to `minReplicas`")
	}
}

func (r *report) disruptionBudget(spec *policyv1.PodDisruptionBudgetSpec) {
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		r.invalid(specPath, spec, "minAvailable and maxUnavailable cannot be both set")
	}
	r.amount(specPath.Child("minAvailable"), spec.MinAvailable)
	r.amount(specPath.Child("maxUnavailable"), spec.MaxUnavailable)
	r.selector(selectorPath, spec.Selector)
}
