package validate

import (
	"cmp"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var involvedPath = field.NewPath("involvedObject", "namespace")

func (r *report) node(node, old *corev1.Node) {
	var taints seen[corev1.Taint]
	for i, taint := range node.Spec.Taints {
		// A real server reports taints under metadata too.
		at := metadataPath.Child("taints").Index(i)
		r.invalid(at.Child("key"), taint.Key, validation.IsQualifiedName(taint.Key)...)
		if r.require(at.Child("effect"), taint.Effect != "") {
			r.taintEffect(at, taint.Effect)
		}
		if taints.again(corev1.Taint{Key: taint.Key, Effect: taint.Effect}) {
			r.add(field.Duplicate(at, taint))
		}
	}
	if old != nil && old.Spec.ProviderID != "" && node.Spec.ProviderID != old.Spec.ProviderID {
		r.forbidden(specPath.Child("providerID"), `node updates may not change providerID except from "" to valid`)
	}
	if old != nil && len(old.Spec.PodCIDRs) > 0 && !Equal(node.Spec.PodCIDRs, old.Spec.PodCIDRs) {
		r.forbidden(specPath.Child("podCIDRs"), `node updates may not change podCIDR except from "" to valid`)
	}
}

func (r *report) event(e *corev1.Event) {
	if !e.EventTime.IsZero() {
		r.regarding(e.InvolvedObject.Namespace, e.Namespace)
		r.reporting(e.ReportingController, e.ReportingInstance, e.Action, e.Reason, e.Message)
	} else if cmp.Or(e.InvolvedObject.Namespace, metav1.NamespaceDefault) != e.Namespace {
		r.invalid(involvedPath, e.InvolvedObject.Namespace, "does not match event.namespace")
	}
}

// regarding keeps the Events about cluster-scoped objects in two namespaces.
func (r *report) regarding(objectNamespace, eventNamespace string) {
	if objectNamespace == "" && eventNamespace != metav1.NamespaceDefault && eventNamespace != metav1.NamespaceSystem {
		r.invalid(involvedPath, objectNamespace, "does not match event.namespace")
	}
}

func (r *report) newEvent(e, old *eventsv1.Event) {
	r.event(&corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, EventTime: e.EventTime, Action: e.Action, Reason: e.Reason, Message: e.Note,
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
	})
	if old != nil {
		r.immutable(field.NewPath("involvedObject"), e.Regarding, old.Regarding)
		r.immutable(field.NewPath("reason"), e.Reason, old.Reason)
		r.immutable(field.NewPath("message"), e.Note, old.Note)
		r.immutable(field.NewPath("type"), e.Type, old.Type)
		r.immutable(field.NewPath("action"), e.Action, old.Action)
		r.immutable(field.NewPath("eventTime"), e.EventTime, old.EventTime)
		r.immutable(field.NewPath("reportingController"), e.ReportingController, old.ReportingController)
		r.immutable(field.NewPath("reportingInstance"), e.ReportingInstance, old.ReportingInstance)
		return
	}
	r.require(field.NewPath("eventTime"), !e.EventTime.IsZero())
	if e.Type != corev1.EventTypeNormal && e.Type != corev1.EventTypeWarning {
		r.invalid(field.NewPath("type"), "", "has invalid value: "+e.Type)
	}
}

func (r *report) reporting(controller, instance, action, reason, message string) {
	const maxWord, maxMessage = 128, 1024
	r.name(field.NewPath("reportingComponent"), controller, validation.IsQualifiedName)
	for name, value := range map[string]string{"reportingInstance": instance, "action": action, "reason": reason} {
		if r.require(field.NewPath(name), value != "") && len(value) > maxWord {
			r.invalid(field.NewPath(name), "", "can have at most 128 characters")
		}
	}
	if len(message) > maxMessage {
		r.invalid(field.NewPath("message"), "", "can have at most 1024 characters")
	}
}

func (r *report) lease(spec *coordinationv1.LeaseSpec) {
	if seconds := ptr.Deref(spec.LeaseDurationSeconds, 1); seconds <= 0 {
		r.invalid(specPath.Child("leaseDurationSeconds"), seconds, "must be greater than 0")
	}
	r.nonNegative(specPath.Child("leaseTransitions"), spec.LeaseTransitions)
}

func (r *report) policyRules(rules []rbacv1.PolicyRule) {
	for i, rule := range rules {
		at := field.NewPath("rules").Index(i)
		r.require(at.Child("verbs"), len(rule.Verbs) > 0)
		if len(rule.NonResourceURLs) == 0 {
			r.require(at.Child("apiGroups"), len(rule.APIGroups) > 0)
			r.require(at.Child("resources"), len(rule.Resources) > 0)
		}
	}
}

// roleBinding takes a ClusterRoleBinding too, which is one without a namespace.
func (r *report) roleBinding(binding, old *rbacv1.RoleBinding) {
	path, clusterWide := field.NewPath("roleRef"), binding.Namespace == ""
	r.require(path.Child("name"), binding.RoleRef.Name != "")
	oneOf(r, path.Child("apiGroup"), binding.RoleRef.APIGroup, rbacv1.GroupName)
	if clusterWide {
		oneOf(r, path.Child("kind"), binding.RoleRef.Kind, "ClusterRole")
	} else {
		oneOf(r, path.Child("kind"), binding.RoleRef.Kind, "Role", "ClusterRole")
	}
	for i, subject := range binding.Subjects {
		at := field.NewPath("subjects").Index(i)
		r.require(at.Child("name"), subject.Name != "")
		oneOf(r, at.Child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		if clusterWide && subject.Kind == rbacv1.ServiceAccountKind {
			r.require(at.Child("namespace"), subject.Namespace != "")
		}
	}
	if old != nil && binding.RoleRef != old.RoleRef {
		r.invalid(path, binding.RoleRef, "cannot change roleRef")
	}
}

func (r *report) priorityClass(class, old *schedulingv1.PriorityClass) {
	const highest = 1_000_000_000
	switch {
	case old == nil && strings.HasPrefix(class.Name, "system-"):
		r.forbidden(metadataPath.Child("name"), "priority class names with 'system-' prefix are reserved for system use only")
	case old == nil && class.Value > highest:
		r.forbidden(field.NewPath("value"), "maximum allowed value of a user defined priority is 1000000000")
	case old != nil && class.Value != old.Value:
		r.forbidden(field.NewPath("value"), "may not be changed in an update.")
	}
}
