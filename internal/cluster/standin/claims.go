package standin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

// VolumeBinder names the stand-in without which no claim is bound.
const VolumeBinder = "volume-binder"

const claimProtection = "kubernetes.io/pvc-protection"

type (
	volumeClaim      = corev1.PersistentVolumeClaim
	persistentVolume = corev1.PersistentVolume
)

// volumeBinder does what kube-controller-manager does for claims and volumes. Making a volume is a provisioner's work.
type volumeBinder struct {
	*client
	claims, volumes, ephemeral *queue
	unbound                    map[types.UID]object
}

func newVolumeBinder(c *client) observer {
	b := &volumeBinder{client: c, unbound: map[types.UID]object{}}
	b.claims, b.volumes, b.ephemeral = c.queue(b.syncClaim), c.queue(b.syncVolume), c.queue(b.createEphemeralClaims)
	return b.observe
}

func (b *volumeBinder) observe(c change) {
	switch now := c.object.(type) {
	case *volumeClaim:
		b.claims.now(keyOf(now))
		b.unbound[now.UID] = now
		if c.gone || now.Status.Phase == corev1.ClaimBound {
			delete(b.unbound, now.UID)
		}
		if c.gone {
			b.observeClaimGone(now)
		}
	case *persistentVolume:
		b.volumes.now(keyOf(now))
		for _, version := range []object{c.old, now} {
			if v, ok := version.(*persistentVolume); ok && v.Spec.ClaimRef != nil {
				b.claims.now(claimKey(v))
			}
		}
		if ref := now.Spec.ClaimRef; ref == nil || ref.UID == "" {
			b.retryUnbound()
		}
	case *storagev1.StorageClass:
		b.retryUnbound()
	case *corev1.Pod:
		old, _ := c.old.(*corev1.Pod)
		if old == nil && slices.ContainsFunc(now.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
			b.ephemeral.now(keyOf(now))
		}
		useChanges := b.plane.clients.Release.Has(release.UnusedClaims) && (old == nil || ended(now) != ended(old))
		if c.gone || shutDown(now) || useChanges || old != nil && unschedulable(now) && !unschedulable(old) {
			for _, name := range claimNames(now) {
				b.claims.now(key{Namespace: now.Namespace, Name: name})
			}
		}
	}
}

func (b *volumeBinder) observeClaimGone(claim *volumeClaim) {
	for _, v := range sortedWhere(b.allVolumes(), func(v *persistentVolume) bool {
		return v.Spec.ClaimRef != nil && v.Spec.ClaimRef.UID == claim.UID
	}) {
		b.volumes.now(keyOf(v))
	}
	for _, pod := range b.usersOf(claim) {
		b.ephemeral.now(keyOf(pod))
	}
}

func (b *volumeBinder) retryUnbound() {
	for _, claim := range sorted[object](b.unbound) {
		b.claims.now(keyOf(claim))
	}
}

func claimKey(v *persistentVolume) key {
	return key{Namespace: v.Spec.ClaimRef.Namespace, Name: v.Spec.ClaimRef.Name}
}

func unschedulable(pod *corev1.Pod) bool {
	c := podCondition(pod, corev1.PodScheduled)
	return c != nil && c.Status == corev1.ConditionFalse
}

// shutDown reports whether only finalizers keep a deleted pod.
func shutDown(pod *corev1.Pod) bool { return ptr.Deref(pod.DeletionGracePeriodSeconds, 1) == 0 }

func (w *world) allVolumes() map[string]object {
	return w.byName[scope{kind: kindOf((*persistentVolume)(nil)).GroupKind()}]
}

func (w *world) usersOf(claim *volumeClaim) []*corev1.Pod {
	return sortedWhere(w.byName[scope{kindOf((*corev1.Pod)(nil)).GroupKind(), claim.Namespace}], func(pod *corev1.Pod) bool {
		return slices.Contains(claimNames(pod), claim.Name)
	})
}

func (w *world) classOf(claim *volumeClaim) *storagev1.StorageClass {
	return get[*storagev1.StorageClass](w, "", volume.GetPersistentVolumeClaimClass(claim))
}

func (w *world) waitsForConsumer(claim *volumeClaim) bool {
	class := w.classOf(claim)
	return class != nil && claim.Spec.VolumeName == "" &&
		ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

func isBound(claim *volumeClaim) bool {
	return claim.Spec.VolumeName != "" && metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted)
}

// volumesFor returns those that are free or kept for the claim, and that have its access modes.
func (w *world) volumesFor(claim *volumeClaim) []*persistentVolume {
	return sortedWhere(w.allVolumes(), func(v *persistentVolume) bool {
		return (v.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(v, claim)) && volume.CheckAccessModes(claim, v)
	})
}

func (c *client) writeClaim(ctx context.Context, claim *volumeClaim) error {
	return c.keep(c.api().CoreV1().PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{}))
}

func (c *client) writeClaimStatus(ctx context.Context, claim *volumeClaim) error {
	return c.keep(c.api().CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{}))
}

// syncClaim makes one write at most. Each brings the claim back here.
func (b *volumeBinder) syncClaim(ctx context.Context, k key) error {
	claim := get[*volumeClaim](b.world, k.Namespace, k.Name)
	if claim == nil {
		return nil
	}
	switch protected := slices.Contains(claim.Finalizers, claimProtection); {
	case claim.DeletionTimestamp != nil && protected && !b.inUse(claim):
		return b.removeFinalizer(ctx, claim, claimProtection)
	case claim.DeletionTimestamp == nil && !protected:
		return b.patchMetadata(ctx, claim, metadataPatch{Finalizers: new(append(slices.Clone(claim.Finalizers), claimProtection))})
	case metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
		return b.keepBound(ctx, claim)
	case claim.Spec.VolumeName != "":
		return b.bindNamedVolume(ctx, claim)
	}
	return b.findVolume(ctx, claim)
}

// inUse counts pods that have ended too. Only its ephemeral claims may go before a pod does.
func (b *volumeBinder) inUse(claim *volumeClaim) bool {
	return slices.ContainsFunc(b.usersOf(claim), func(pod *corev1.Pod) bool {
		byName := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
		})
		return pod.Spec.NodeName != "" && (byName || !shutDown(pod) && metav1.IsControlledBy(claim, pod))
	})
}

func (b *volumeBinder) findVolume(ctx context.Context, claim *volumeClaim) error {
	waits, class, className := b.waitsForConsumer(claim), b.classOf(claim), volume.GetPersistentVolumeClaimClass(claim)
	// Of the volumes that suit, those with the fewest access modes come first. An invalid selector matches nothing.
	candidates := b.volumesFor(claim)
	for modes := 1; len(candidates) > 0; modes++ {
		hasThatMany := func(v *persistentVolume) bool { return len(v.Spec.AccessModes) <= modes }
		if match, _ := volume.FindMatchingVolume(claim, filter(candidates, hasThatMany), nil, nil, waits, true); match != nil {
			return b.bind(ctx, claim, match)
		}
		candidates = slices.DeleteFunc(candidates, hasThatMany)
	}
	switch {
	case !volume.PersistentVolumeClaimHasClass(claim) && b.defaultClass() != nil:
		claim = claim.DeepCopy()
		claim.Spec.StorageClassName = new(b.defaultClass().Name)
		return b.writeClaim(ctx, claim)
	case waits && !volume.IsDelayBindingProvisioning(claim):
		b.noteWaiting(ctx, claim)
	case className == "":
		b.note(ctx, claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
	case class == nil:
		b.warn(ctx, claim, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", className)
	case class.Provisioner == volume.NotSupportedProvisioner:
		b.warn(ctx, claim, "ProvisioningFailed", "no volume plugin matched name: %s", class.Provisioner)
	case claim.Annotations[volume.AnnStorageProvisioner] != class.Provisioner:
		return b.askProvisioner(ctx, claim, class.Provisioner)
	}
	return nil
}

func (b *volumeBinder) noteWaiting(ctx context.Context, claim *volumeClaim) {
	var waiting []string
	for _, pod := range b.usersOf(claim) {
		if pod.Spec.NodeName == "" && !ended(pod) {
			waiting = append(waiting, pod.Name)
		}
	}
	switch len(waiting) {
	case 0:
		b.note(ctx, claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
	case 1:
		b.note(ctx, claim, "WaitForPodScheduled", "waiting for pod %s to be scheduled", waiting[0])
	default:
		b.note(ctx, claim, "WaitForPodScheduled", "waiting for pods %s to be scheduled", strings.Join(waiting, ","))
	}
}

func (b *volumeBinder) askProvisioner(ctx context.Context, claim *volumeClaim, provisioner string) error {
	claim = claim.DeepCopy()
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnStorageProvisioner, provisioner)
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBetaStorageProvisioner, provisioner)
	if err := b.writeClaim(ctx, claim); err != nil {
		return err
	}
	b.note(ctx, claim, "ExternalProvisioning", "Waiting for a volume to be created either by the external provisioner '%s' or manually by "+
		"the system administrator. If volume creation is delayed, please verify that the provisioner is running and correctly registered.",
		provisioner)
	return nil
}

func (b *volumeBinder) bindNamedVolume(ctx context.Context, claim *volumeClaim) error {
	switch named := get[*persistentVolume](b.world, "", claim.Spec.VolumeName); {
	case named == nil:
	case named.Spec.ClaimRef == nil && mismatch(claim, named) != "":
		b.warn(ctx, claim, "VolumeMismatch", "Cannot bind to requested volume %q: %s", named.Name, mismatch(claim, named))
	case named.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(named, claim):
		return b.bind(ctx, claim, named)
	default:
		b.warn(ctx, claim, "FailedBinding", "volume %q already bound to a different claim.", named.Name)
	}
	return nil
}

// mismatch says why a claim cannot have the volume that it names, if it cannot.
func mismatch(claim *volumeClaim, v *persistentVolume) string {
	switch {
	case v.DeletionTimestamp != nil:
		return fmt.Sprintf("the volume is marked for deletion %q", v.Name)
	case v.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
		return "requested PV is too small"
	case volume.GetPersistentVolumeClass(v) != volume.GetPersistentVolumeClaimClass(claim):
		return "storageClassName does not match"
	case ptr.Deref(v.Spec.VolumeAttributesClassName, "") != ptr.Deref(claim.Spec.VolumeAttributesClassName, ""):
		return "volumeAttributesClassName does not match"
	case volume.CheckVolumeModeMismatches(&claim.Spec, &v.Spec):
		return "incompatible volumeMode"
	case !volume.CheckAccessModes(claim, v):
		return "incompatible accessMode"
	}
	return ""
}

func (b *volumeBinder) keepBound(ctx context.Context, claim *volumeClaim) error {
	var reason, message string
	switch v := get[*persistentVolume](b.world, "", claim.Spec.VolumeName); {
	case claim.Spec.VolumeName == "":
		reason, message = "ClaimLost", "Bound claim has lost reference to PersistentVolume. Data on the volume is lost!"
	case v == nil:
		reason, message = "ClaimLost", "Bound claim has lost its PersistentVolume. Data on the volume is lost!"
	case v.Spec.ClaimRef != nil && v.Spec.ClaimRef.UID != claim.UID:
		reason, message = "ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly"
	default:
		return b.bind(ctx, claim, v)
	}
	if claim.Status.Phase == corev1.ClaimLost {
		return nil
	}
	claim = claim.DeepCopy()
	claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimLost, nil, nil
	if err := b.writeClaimStatus(ctx, claim); err != nil {
		return err
	}
	b.warn(ctx, claim, reason, "%s", message)
	return nil
}

// bind makes the next of the writes that tie a claim and a volume together.
func (b *volumeBinder) bind(ctx context.Context, claim *volumeClaim, v *persistentVolume) error {
	v, changed, err := volume.GetBindVolumeToClaim(v, claim)
	if err != nil {
		return err
	}
	claim = claim.DeepCopy()
	switch {
	case changed:
		return b.writeVolume(ctx, v)
	case v.Status.Phase != corev1.VolumeBound:
		return b.setVolumePhase(ctx, v, corev1.VolumeBound, "")
	case !isBound(claim):
		if claim.Spec.VolumeName == "" {
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBoundByController, "yes")
		}
		claim.Spec.VolumeName = v.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
		return b.writeClaim(ctx, claim)
	case claim.Status.Phase != corev1.ClaimBound: // From here on, its capacity is for whoever resizes it to say.
		claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimBound, v.Spec.AccessModes, v.Spec.Capacity
		claim.Status.CurrentVolumeAttributesClassName = v.Spec.VolumeAttributesClassName
		return b.writeClaimStatus(ctx, claim)
	case claim.DeletionTimestamp == nil && b.plane.clients.Release.Has(release.UnusedClaims):
		return b.reportUse(ctx, claim)
	}
	return nil
}
