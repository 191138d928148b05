package standin

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// scaleBehind adds up the replicas that the pods' controllers want. A pod with no controller adds nothing.
func (b *budgets) scaleBehind(ctx context.Context, pods []*corev1.Pod) (sum int32, _ error) {
	counted := map[types.UID]bool{}
	for _, pod := range pods {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil {
			continue
		}
		uid := ref.UID
		if rs, ok := b.byUID[uid].object.(*appsv1.ReplicaSet); ok {
			if deployment, ok := b.controllerOf(rs).(*appsv1.Deployment); ok {
				uid = deployment.UID
			}
		}
		if counted[uid] {
			continue
		}
		counted[uid] = true
		var replicas *int32
		switch owner := b.byUID[uid].object.(type) {
		case *appsv1.Deployment:
			replicas = owner.Spec.Replicas
		case *appsv1.ReplicaSet:
			replicas = owner.Spec.Replicas
		case *appsv1.StatefulSet:
			replicas = owner.Spec.Replicas
		case *corev1.ReplicationController:
			replicas = owner.Spec.Replicas
		default:
			var err error
			if replicas, err = b.askScale(ctx, pod, ref); err != nil {
				return 0, err
			}
		}
		sum += ptr.Deref(replicas, 1)
	}
	return sum, nil
}

// askScale reads the scale subresource of a pod's controller.
func (b *budgets) askScale(ctx context.Context, pod *corev1.Pod, ref *metav1.OwnerReference) (*int32, error) {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	mapping, err := b.plane.clients.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	resource, err := b.resource(kind, pod.Namespace)
	if err != nil {
		return nil, err
	}
	scale, err := resource.Get(ctx, ref.Name, metav1.GetOptions{}, "scale")
	switch {
	case err == nil && scale.GetUID() == ref.UID:
		replicas, _, err := unstructured.NestedInt64(scale.Object, "spec", "replicas")
		return new(int32(replicas)), err
	case apierrors.IsNotFound(err):
		served, err := b.api().Discovery().ServerResourcesForGroupVersion(ref.APIVersion)
		if err != nil {
			return nil, err
		}
		isScale := func(r metav1.APIResource) bool { return r.Name == mapping.Resource.Resource+"/scale" }
		if !slices.ContainsFunc(served.APIResources, isScale) {
			return nil, fmt.Errorf("%s does not implement the scale subresource", mapping.Resource.GroupResource())
		}
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("found no controllers for pod %q", pod.Name)
}
