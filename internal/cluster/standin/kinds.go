package standin

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/sim/trace"
)

// The kinds of which a stand-in reads more than the metadata.
var (
	typedKinds = map[reflect.Type]schema.GroupVersionKind{}
	typedViews = map[schema.GroupVersionKind]func(*trace.Object) object{}
)

func init() {
	register[corev1.Pod](corev1.SchemeGroupVersion)
	register[corev1.Node](corev1.SchemeGroupVersion)
	register[corev1.Namespace](corev1.SchemeGroupVersion)
	register[corev1.ServiceAccount](corev1.SchemeGroupVersion)
	register[corev1.PersistentVolume](corev1.SchemeGroupVersion)
	register[corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion)
	register[corev1.ResourceQuota](corev1.SchemeGroupVersion)
	register[corev1.Service](corev1.SchemeGroupVersion)
	register[corev1.ConfigMap](corev1.SchemeGroupVersion)
	register[legacyEndpoints](corev1.SchemeGroupVersion)
	register[discoveryv1.EndpointSlice](discoveryv1.SchemeGroupVersion)
	register[resourcev1.ResourceClaim](resourcev1.SchemeGroupVersion)
	register[resourcev1.ResourceClaimTemplate](resourcev1.SchemeGroupVersion)
	register[resourcev1.ResourceSlice](resourcev1.SchemeGroupVersion)
	register[resourcev1.DeviceClass](resourcev1.SchemeGroupVersion)
	register[rbacv1.ClusterRole](rbacv1.SchemeGroupVersion)
	register[rbacv1.ClusterRoleBinding](rbacv1.SchemeGroupVersion)
	register[rbacv1.RoleBinding](rbacv1.SchemeGroupVersion)
	register[storagev1.StorageClass](storagev1.SchemeGroupVersion)
	register[storagev1.CSIDriver](storagev1.SchemeGroupVersion)
	register[storagev1.CSINode](storagev1.SchemeGroupVersion)
	register[storagev1.CSIStorageCapacity](storagev1.SchemeGroupVersion)
	register[coordinationv1.Lease](coordinationv1.SchemeGroupVersion)
	register[appsv1.Deployment](appsv1.SchemeGroupVersion)
	register[appsv1.ReplicaSet](appsv1.SchemeGroupVersion)
	register[appsv1.StatefulSet](appsv1.SchemeGroupVersion)
	register[appsv1.ControllerRevision](appsv1.SchemeGroupVersion)
	register[appsv1.DaemonSet](appsv1.SchemeGroupVersion)
	register[corev1.ReplicationController](corev1.SchemeGroupVersion)
	register[batchv1.CronJob](batchv1.SchemeGroupVersion)
	register[batchv1.Job](batchv1.SchemeGroupVersion)
	register[policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion)
}

func register[T any, P interface {
	*T
	runtime.Object
	object
}](version schema.GroupVersion) {
	kind := version.WithKind(reflect.TypeFor[T]().Name())
	typedKinds[reflect.TypeFor[P]()] = kind
	typedViews[kind] = func(o *trace.Object) object { return trace.As[T, P](o) }
}

// kindOf returns the kind of a registered type, of which o may be a nil pointer.
func kindOf(o object) schema.GroupVersionKind { return typedKinds[reflect.TypeOf(o)] }
