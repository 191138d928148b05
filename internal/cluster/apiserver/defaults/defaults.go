package defaults

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Apply defaults the object in place. Doing so again changes nothing.
func Apply(obj runtime.Object) { //nolint:cyclop,gocyclo,funlen // One case a kind.
	switch o := obj.(type) {
	case *corev1.Pod:
		pod(o)
	case *corev1.PodTemplate:
		podSpec(&o.Template.Spec)
	case *corev1.ReplicationController:
		replicationController(o)
	case *corev1.Service:
		service(o)
	case *corev1.Endpoints: //nolint:staticcheck // Still served.
		endpoints(o)
	case *corev1.Secret:
		secret(o)
	case *corev1.Namespace:
		value(&o.Status.Phase, corev1.NamespaceActive)
		if o.Name != "" && o.Labels[corev1.LabelMetadataName] != o.Name {
			metav1.SetMetaDataLabel(&o.ObjectMeta, corev1.LabelMetadataName, o.Name)
		}
	case *corev1.Node:
		node(o)
	case *corev1.PersistentVolume:
		value(&o.Status.Phase, corev1.VolumePending)
		value(&o.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
		pointer(&o.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
		hostPath(o.Spec.HostPath)
	case *corev1.PersistentVolumeClaim:
		claim(o)
	case *corev1.LimitRange:
		limitRange(o)
	case *appsv1.Deployment:
		deployment(&o.Spec)
	case *appsv1.ReplicaSet:
		pointer(&o.Spec.Replicas, 1)
		podSpec(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		statefulSet(&o.Spec)
	case *appsv1.DaemonSet:
		daemonSet(o)
	case *batchv1.Job:
		job(o)
	case *batchv1.CronJob:
		cronJob(&o.Spec)
	case *autoscalingv2.HorizontalPodAutoscaler:
		autoscaler(&o.Spec)
	case *discoveryv1.EndpointSlice:
		for i := range o.Ports {
			pointer(&o.Ports[i].Name, "")
			pointer(&o.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	case *networkingv1.NetworkPolicy:
		networkPolicy(&o.Spec)
	case *networkingv1.IngressClass:
		if o.Spec.Parameters != nil {
			pointer(&o.Spec.Parameters.Scope, networkingv1.IngressClassParametersReferenceScopeCluster)
		}
	case *rbacv1.RoleBinding:
		roleBinding(&o.RoleRef, o.Subjects)
	case *rbacv1.ClusterRoleBinding:
		roleBinding(&o.RoleRef, o.Subjects)
	case *schedulingv1.PriorityClass:
		pointer(&o.PreemptionPolicy, corev1.PreemptLowerPriority)
	case *storagev1.StorageClass:
		pointer(&o.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		pointer(&o.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	case *storagev1.CSIDriver:
		csiDriver(&o.Spec)
	case *admissionv1.MutatingWebhookConfiguration:
		mutatingWebhooks(o.Webhooks)
	case *admissionv1.ValidatingWebhookConfiguration:
		validatingWebhooks(o.Webhooks)
	case *admissionv1.ValidatingAdmissionPolicy:
		pointer(&o.Spec.FailurePolicy, admissionv1.Fail)
		matchResources(o.Spec.MatchConstraints)
	case *admissionv1.ValidatingAdmissionPolicyBinding:
		matchResources(o.Spec.MatchResources)
	case *apiextensionsv1.CustomResourceDefinition:
		apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(o)
	}
}

func value[T comparable](field *T, fallback T) {
	var zero T
	if *field == zero && fallback != zero {
		*field = fallback
	}
}

func pointer[T any](field **T, fallback T) {
	if *field == nil {
		*field = new(fallback)
	}
}
