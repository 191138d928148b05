package standin

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
)

// createEphemeralClaims gives a pod the claims that its generic ephemeral volumes describe.
func (b *volumeBinder) createEphemeralClaims(ctx context.Context, k key) error {
	pod := get[*corev1.Pod](b.world, k.Namespace, k.Name)
	if pod == nil || b.terminating(pod) {
		return nil
	}
	for _, v := range pod.Spec.Volumes {
		if v.Ephemeral == nil || v.Ephemeral.VolumeClaimTemplate == nil {
			continue
		}
		name, template := ephemeral.VolumeClaimName(pod, &v), v.Ephemeral.VolumeClaimTemplate
		if claim := get[*volumeClaim](b.world, pod.Namespace, name); claim != nil {
			if taken := ephemeral.VolumeIsForPod(pod, claim); taken != nil { // Its deletion brings the pod back here.
				b.warn(ctx, pod, "FailedBinding", "ephemeral volume %s: %v", v.Name, taken)
				return nil
			}
			continue
		}
		claim := &volumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: template.Labels, Annotations: template.Annotations, OwnerReferences: controlledBy(pod),
		}}
		if err := b.keep(b.api().CoreV1().PersistentVolumeClaims(pod.Namespace).Create(ctx, claim, metav1.CreateOptions{})); err != nil {
			b.warn(ctx, pod, "FailedBinding", "ephemeral volume %s: create PVC %s: %v", v.Name, name, err)
			return err
		}
	}
	return nil
}
