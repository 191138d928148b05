package standin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

func (r *statefulSetSync) mountClaims(pod *corev1.Pod) {
	for _, template := range slices.Backward(r.set.Spec.VolumeClaimTemplates) {
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: template.Name + "-" + pod.Name}
		pod.Spec.Volumes = slices.Insert(filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != template.Name }), 0,
			corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
	}
}

func (r *statefulSetSync) mountsClaims(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(r.set.Spec.VolumeClaimTemplates, func(template corev1.PersistentVolumeClaim) bool {
		return !slices.Contains(claimNames(pod), template.Name+"-"+pod.Name)
	})
}

// claimsOf returns those of a pod's claims that exist.
func (r *statefulSetSync) claimsOf(pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim) {
	for _, template := range r.set.Spec.VolumeClaimTemplates {
		if held := get[*corev1.PersistentVolumeClaim](r.world, pod.Namespace, template.Name+"-"+pod.Name); held != nil {
			claims = append(claims, held)
		}
	}
	return claims
}

// createClaims creates those of a pod's claims that do not exist.
func (r *statefulSetSync) createClaims(ctx context.Context, pod *corev1.Pod) (failures error) {
	for _, template := range r.set.Spec.VolumeClaimTemplates {
		name := template.Name + "-" + pod.Name
		if existing := get[*corev1.PersistentVolumeClaim](r.world, pod.Namespace, name); existing != nil {
			if r.terminating(existing) {
				failures = errors.Join(failures, fmt.Errorf("pvc %s is being deleted", name))
			}
			continue
		}
		made := &corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: labels.Merge(template.Labels, r.set.Spec.Selector.MatchLabels), Annotations: template.Annotations,
			Finalizers: template.Finalizers, OwnerReferences: template.OwnerReferences,
		}}
		if err := r.keep(r.api().CoreV1().PersistentVolumeClaims(pod.Namespace).Create(ctx, made, metav1.CreateOptions{})); err != nil {
			r.warn(ctx, r.set, "FailedCreate", "create Claim %s for Pod %s in StatefulSet %s failed error: %v", name, pod.Name,
				r.set.Name, err)
			failures = errors.Join(failures, fmt.Errorf("failed to create PVC %s: %w", name, err))
			continue
		}
		r.note(ctx, r.set, "SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", name, pod.Name, r.set.Name)
	}
	return failures
}

// retention says whether claims go with a pod that is scaled away, and with the set.
func (r *statefulSetSync) retention() (withPod, withSet bool) {
	const deleted = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	policy := ptr.Deref(r.set.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	return policy.WhenScaled == deleted, policy.WhenDeleted == deleted
}

// ownedByNamesake reports whether a claim belongs to an earlier object with the name of o.
func ownedByNamesake(held *corev1.PersistentVolumeClaim, o object) bool {
	return slices.ContainsFunc(held.OwnerReferences, func(ref metav1.OwnerReference) bool {
		return ref.Kind == kindOf(o).Kind && ref.Name == o.GetName() && ref.UID != o.GetUID()
	})
}

// claimsAreLeaving reports whether a pod that is yet to be made would get a claim that is going with its predecessor.
func (r *statefulSetSync) claimsAreLeaving(pod *corev1.Pod) bool {
	withPod, _ := r.retention()
	return withPod && slices.ContainsFunc(r.claimsOf(pod), func(held *corev1.PersistentVolumeClaim) bool {
		return ownedByNamesake(held, pod)
	})
}

// syncClaimOwners leaves the retention policy to the garbage collector: a claim is owned by what it should go with.
func (r *statefulSetSync) syncClaimOwners(ctx context.Context, pod *corev1.Pod) error {
	var owners []metav1.OwnerReference
	if withPod, withSet := r.retention(); withPod && !r.inRange(r.ordinalOf(pod)) {
		owners = controlledBy(pod)
	} else if withSet {
		owners = controlledBy(r.set)
	}
	for _, held := range r.claimsOf(pod) {
		if ownedByNamesake(held, pod) || ownedByNamesake(held, r.set) {
			continue
		}
		want := filter(held.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID != pod.UID && ref.UID != r.set.UID })
		if !slices.ContainsFunc(want, func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) }) {
			want = append(want, owners...)
		}
		if !equality.Semantic.DeepEqual(want, held.OwnerReferences) {
			if err := r.setOwners(ctx, held, want); err != nil {
				return err
			}
		}
	}
	return nil
}
