package validate

import (
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	eventsv1 "k8s.io/api/events/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/release"
)

var (
	metadataPath = field.NewPath("metadata")
	specPath     = field.NewPath("spec")
	statusPath   = field.NewPath("status")
)

// Builtin judges a defaulted object about to be stored through a subresource. On creation, old is nil.
func Builtin(obj, old metav1.Object, namespaced bool, subresource string, on release.Release) field.ErrorList {
	if crd, ok := obj.(*apiextensionsv1.CustomResourceDefinition); ok {
		return definition(crd, old, subresource)
	}
	r := &report{release: on}
	if subresource == "status" {
		r.status(obj, old)
	} else {
		r.desired(obj, old, subresource)
	}
	if old != nil || len(r.errs) == 0 || !checksMetadataLast(obj) {
		r.metadata(obj, old, namespaced)
	}
	return r.errs
}

// Equal reports whether two API values mean the same.
func Equal[T any](a, b T) bool { return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b) }

// as is nil for a nil old.
func as[T metav1.Object](_ T, old metav1.Object) T {
	before, _ := old.(T)
	return before
}

func (r *report) desired(obj, old metav1.Object, subresource string) { //nolint:cyclop,gocyclo,funlen // One case a kind.
	switch o := obj.(type) {
	case *corev1.Pod:
		r.pod(o, as(o, old), subresource)
	case *corev1.PodTemplate:
		r.template(&o.Template, field.NewPath("template"))
	case *corev1.ReplicationController:
		r.replicationController(&o.Spec)
	case *corev1.ConfigMap:
		r.configMap(o, as(o, old))
	case *corev1.Secret:
		r.secret(o, as(o, old))
	case *corev1.Service:
		r.service(o, as(o, old))
	case *corev1.Node:
		r.node(o, as(o, old))
	case *corev1.PersistentVolumeClaim:
		r.claim(o, as(o, old))
	case *corev1.ResourceQuota:
		r.quota(o, as(o, old))
	case *corev1.LimitRange:
		r.limitRange(o.Spec.Limits)
	case *corev1.Event:
		r.event(o)
	case *eventsv1.Event:
		r.newEvent(o, as(o, old))
	case *appsv1.Deployment:
		r.deployment(o, as(o, old))
	case *appsv1.ReplicaSet:
		r.replicaSet(o, as(o, old))
	case *appsv1.StatefulSet:
		r.statefulSet(o, as(o, old))
	case *appsv1.DaemonSet:
		r.daemonSet(o, as(o, old))
	case *appsv1.ControllerRevision:
		r.controllerRevision(o, as(o, old))
	case *batchv1.Job:
		r.job(o, as(o, old))
	case *batchv1.CronJob:
		r.cronJob(o)
	case *autoscalingv1.Scale:
		r.nonNegative(specPath.Child("replicas"), &o.Spec.Replicas)
	case *autoscalingv2.HorizontalPodAutoscaler:
		r.autoscaler(&o.Spec)
	case *policyv1.PodDisruptionBudget:
		r.disruptionBudget(&o.Spec)
	case *coordinationv1.Lease:
		r.lease(&o.Spec)
	case *corev1.PersistentVolume:
		r.volume(&o.Spec)
	case *discoveryv1.EndpointSlice:
		r.require(field.NewPath("addressType"), o.AddressType != "")
		if before := as(o, old); before != nil {
			r.immutable(field.NewPath("addressType"), o.AddressType, before.AddressType)
		}
	case *nodev1.RuntimeClass:
		r.invalid(field.NewPath("handler"), o.Handler, apivalidation.NameIsDNSLabel(o.Handler, false)...)
	case *networkingv1.IngressClass:
		r.require(specPath.Child("controller"), o.Spec.Controller != "")
	case *networkingv1.Ingress:
		r.ingress(&o.Spec)
	case *rbacv1.Role:
		r.policyRules(o.Rules)
	case *rbacv1.ClusterRole:
		r.policyRules(o.Rules)
	case *rbacv1.RoleBinding:
		r.roleBinding(o, as(o, old))
	case *rbacv1.ClusterRoleBinding:
		r.roleBinding((*rbacv1.RoleBinding)(o), (*rbacv1.RoleBinding)(as(o, old)))
	case *schedulingv1.PriorityClass:
		r.priorityClass(o, as(o, old))
	case *storagev1.StorageClass:
		r.storageClass(o, as(o, old))
	case *admissionv1.MutatingWebhookConfiguration:
		r.mutatingWebhooks(o.Webhooks)
	case *admissionv1.ValidatingWebhookConfiguration:
		r.validatingWebhooks(o.Webhooks)
	case *admissionv1.ValidatingAdmissionPolicy:
		r.policy(&o.Spec)
	case *admissionv1.ValidatingAdmissionPolicyBinding:
		r.policyBinding(&o.Spec)
	}
}

func (r *report) status(obj, old metav1.Object) {
	switch o := obj.(type) {
	case *corev1.Pod:
		r.podStatus(o, as(o, old))
	case *corev1.Namespace:
		want := corev1.NamespaceActive
		if o.DeletionTimestamp != nil {
			want = corev1.NamespaceTerminating
		}
		if o.Status.Phase != want {
			r.invalid(statusPath.Child("Phase"), o.Status.Phase,
				"may only be 'Terminating' if `deletionTimestamp` is not empty, and otherwise 'Active'")
		}
	case *appsv1.Deployment:
		r.replicaCounts(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas,
			count{"updatedReplicas", o.Status.UpdatedReplicas})
	case *appsv1.ReplicaSet:
		r.replicaCounts(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas,
			count{"fullyLabeledReplicas", o.Status.FullyLabeledReplicas})
	case *corev1.ReplicationController:
		r.replicaCounts(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas,
			count{"fullyLabeledReplicas", o.Status.FullyLabeledReplicas})
	case *appsv1.StatefulSet:
		r.replicaCounts(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas,
			count{"currentReplicas", o.Status.CurrentReplicas}, count{"updatedReplicas", o.Status.UpdatedReplicas})
	case *batchv1.Job:
		r.jobStatus(o, as(o, old))
	case *policyv1.PodDisruptionBudget:
		r.nonNegative(statusPath.Child("disruptionsAllowed"), &o.Status.DisruptionsAllowed)
		r.conditions(o.Status.Conditions)
	case *corev1.Service:
		if o.Spec.Type != corev1.ServiceTypeLoadBalancer && len(o.Status.LoadBalancer.Ingress) > 0 {
			r.forbidden(statusPath.Child("loadBalancer", "ingress"), "may only be used when `spec.type` is 'LoadBalancer'")
			break
		}
		for i, ingress := range o.Status.LoadBalancer.Ingress {
			r.require(statusPath.Child("loadBalancer", "ingress").Index(i).Child("ipMode"), ingress.IP == "" || ingress.IPMode != nil)
		}
	}
}

func (r *report) metadata(obj, old metav1.Object, namespaced bool) {
	if old != nil {
		if reflect.DeepEqual(objectMeta(obj), objectMeta(old)) {
			return
		}
		r.add(apivalidation.ValidateObjectMetaAccessorUpdate(obj, old, metadataPath)...)
	}
	r.add(apivalidation.ValidateObjectMetaAccessor(obj, namespaced, r.nameRule(obj), metadataPath)...)
	if takesAnyFinalizer(obj) {
		return
	}
	standard := []string{string(corev1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	for i, finalizer := range obj.GetFinalizers() {
		if !strings.Contains(finalizer, "/") && !slices.Contains(standard, finalizer) {
			r.invalid(metadataPath.Child("finalizers").Index(i), finalizer,
				"name is neither a standard finalizer name nor is it fully qualified")
		}
	}
}

// takesAnyFinalizer reports whether the kind's finalizers need no domain.
func takesAnyFinalizer(obj metav1.Object) bool {
	switch obj.(type) {
	case *corev1.Event, *policyv1.PodDisruptionBudget, *coordinationv1.Lease, *nodev1.RuntimeClass,
		*admissionv1.MutatingWebhookConfiguration, *admissionv1.ValidatingWebhookConfiguration,
		*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding:
		return true
	}
	return false
}

// checksMetadataLast reports whether a new object's bad metadata is reported only if all else is valid.
func checksMetadataLast(obj metav1.Object) bool {
	switch obj.(type) {
	case *corev1.Event, *policyv1.PodDisruptionBudget:
		return true
	}
	return false
}

func objectMeta(obj metav1.Object) metav1.Object {
	return obj.(metav1.ObjectMetaAccessor).GetObjectMeta()
}

func (r *report) nameRule(obj metav1.Object) apivalidation.ValidateNameFunc {
	switch obj.(type) {
	case *corev1.Event, *rbacv1.Role, *rbacv1.RoleBinding, *rbacv1.ClusterRole, *rbacv1.ClusterRoleBinding,
		*policyv1.PodDisruptionBudget, *certificatesv1.CertificateSigningRequest, *networkingv1.IPAddress:
		return func(name string, prefix bool) []string {
			if prefix {
				return content.IsPathSegmentPrefix(name)
			}
			return content.IsPathSegmentName(name)
		}
	case *corev1.Namespace, *appsv1.StatefulSet:
		return apivalidation.NameIsDNSLabel
	case *corev1.Service:
		if r.release.Has(release.ServiceNamesWithDigits) {
			return apivalidation.NameIsDNSLabel
		}
		return apivalidation.NameIsDNS1035Label
	}
	return apivalidation.NameIsDNSSubdomain
}
