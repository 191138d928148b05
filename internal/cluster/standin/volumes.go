package standin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

const volumeProtection = "kubernetes.io/pv-protection"

func (c *client) writeVolume(ctx context.Context, v *persistentVolume) error {
	return c.keep(c.api().CoreV1().PersistentVolumes().Update(ctx, v, metav1.UpdateOptions{}))
}

func (b *volumeBinder) setVolumePhase(ctx context.Context, v *persistentVolume, phase corev1.PersistentVolumePhase, message string) error {
	if v.Status.Phase == phase {
		return nil
	}
	v = v.DeepCopy()
	v.Status.Phase, v.Status.Message = phase, message
	return b.keep(b.api().CoreV1().PersistentVolumes().UpdateStatus(ctx, v, metav1.UpdateOptions{}))
}

// syncVolume makes one write at most. Each brings the volume back here.
func (b *volumeBinder) syncVolume(ctx context.Context, k key) error {
	v := get[*persistentVolume](b.world, "", k.Name)
	if v == nil {
		return nil
	}
	switch protected := slices.Contains(v.Finalizers, volumeProtection); {
	case v.DeletionTimestamp != nil && protected && v.Status.Phase != corev1.VolumeBound:
		return b.removeFinalizer(ctx, v, volumeProtection)
	case v.DeletionTimestamp == nil && !protected:
		return b.patchMetadata(ctx, v, metadataPatch{Finalizers: new(append(slices.Clone(v.Finalizers), volumeProtection))})
	case v.Spec.ClaimRef == nil || v.Spec.ClaimRef.UID == "":
		return b.setVolumePhase(ctx, v, corev1.VolumeAvailable, "")
	}
	claim, _ := b.byUID[v.Spec.ClaimRef.UID].object.(*volumeClaim)
	switch {
	case claim != nil && (claim.Spec.VolumeName == "" || claim.Spec.VolumeName == v.Name):
		return nil
	case claim != nil && (!provisioned(v) || v.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete):
		return b.unbind(ctx, v)
	case v.Status.Phase == corev1.VolumeFailed:
		return nil
	case v.Status.Phase != corev1.VolumeReleased:
		return b.setVolumePhase(ctx, v, corev1.VolumeReleased, "")
	}
	return b.reclaim(ctx, v)
}

func provisioned(v *persistentVolume) bool {
	return v.Annotations[volume.AnnDynamicallyProvisioned] != ""
}

// unbind frees a volume whose claim has got another.
func (b *volumeBinder) unbind(ctx context.Context, v *persistentVolume) error {
	v = v.DeepCopy()
	v.Spec.ClaimRef.UID = ""
	if metav1.HasAnnotation(v.ObjectMeta, volume.AnnBoundByController) {
		v.Spec.ClaimRef = nil
		delete(v.Annotations, volume.AnnBoundByController)
	}
	return b.writeVolume(ctx, v)
}

// reclaim deals with a released volume. What a provisioner or a CSI driver has made is left to those.
func (b *volumeBinder) reclaim(ctx context.Context, v *persistentVolume) error {
	var failure string
	switch policy, path := v.Spec.PersistentVolumeReclaimPolicy, v.Spec.HostPath; {
	case policy == corev1.PersistentVolumeReclaimRecycle:
		b.unmodelled("the recycling of PersistentVolume/%s", v.Name)
		return nil
	case policy != corev1.PersistentVolumeReclaimDelete || provisioned(v) || v.Spec.CSI != nil || b.terminating(v):
		return nil
	case path == nil:
		failure = fmt.Sprintf("error getting deleter volume plugin for volume %q: no deletable volume plugin matched", v.Name)
	case !strings.Contains(path.Path, "/tmp/"):
		failure = "host_path deleter only supports /tmp/.+ but received provided " + path.Path
	default:
		return b.delete(ctx, v, metav1.DeleteOptions{})
	}
	if err := b.setVolumePhase(ctx, v, corev1.VolumeFailed, failure); err != nil {
		return err
	}
	b.warn(ctx, v, "VolumeFailedDelete", "%s", failure)
	return nil
}
