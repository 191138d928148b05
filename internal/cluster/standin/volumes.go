package standin

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
	noProvisioner    = "kubernetes.io/no-provisioner"
	// defaultProvisioner serves claims that name no class, as a cluster's default class would.
	defaultProvisioner = "podsim.io/volumes"
)

// volumeBinder binds claims, provisions volumes for every storage class, and reclaims them.
type volumeBinder struct {
	*client
	claims, volumes *queue
	unbound         map[types.UID]object
}

func newVolumeBinder(c *client) observer {
	b := &volumeBinder{client: c, unbound: map[types.UID]object{}}
	b.claims, b.volumes = c.queue(b.syncClaim), c.queue(b.syncVolume)
	ephemeral := c.queue(b.createEphemeralClaims)
	return func(c change) {
		b.observe(c)
		if pod, ok := c.object.(*corev1.Pod); ok && c.old == nil && len(claimNames(pod)) > 0 {
			ephemeral.now(keyOf(pod))
		}
	}
}

func (b *volumeBinder) observe(c change) {
	switch now := c.object.(type) {
	case *corev1.PersistentVolumeClaim:
		b.claims.now(keyOf(now))
		b.unbound[now.UID] = now
		if c.gone || now.Status.Phase == corev1.ClaimBound {
			delete(b.unbound, now.UID)
		}
		if c.gone && now.Spec.VolumeName != "" {
			b.volumes.now(key{Name: now.Spec.VolumeName})
		}
	case *corev1.PersistentVolume:
		b.volumes.now(keyOf(now))
		if ref := now.Spec.ClaimRef; ref != nil {
			b.claims.now(key{Namespace: ref.Namespace, Name: ref.Name})
		} else {
			b.retryUnbound()
		}
	case *storagev1.StorageClass:
		b.retryUnbound()
	case *corev1.Pod:
		if c.gone || ended(now) {
			for _, name := range claimNames(now) {
				b.claims.now(key{Namespace: now.Namespace, Name: name})
			}
		}
	}
}

func (b *volumeBinder) retryUnbound() {
	for _, claim := range sorted[object](b.unbound) {
		b.claims.now(keyOf(claim))
	}
}

func (w *world) classOf(claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return get[*storagev1.StorageClass](w, "", volume.GetPersistentVolumeClaimClass(claim))
}

func (w *world) waitsForConsumer(claim *corev1.PersistentVolumeClaim) bool {
	class := w.classOf(claim)
	return class != nil && claim.Spec.VolumeName == "" &&
		ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// provisionerOf returns who would make a volume for the claim, if anyone.
func (w *world) provisionerOf(claim *corev1.PersistentVolumeClaim) string {
	if !volume.PersistentVolumeClaimHasClass(claim) {
		return defaultProvisioner
	}
	if class := w.classOf(claim); class != nil && class.Provisioner != noProvisioner {
		return class.Provisioner
	}
	return ""
}

// matchingVolume returns the smallest existing volume that suits the claim, on node if that is not nil.
func (w *world) matchingVolume(claim *corev1.PersistentVolumeClaim, node *corev1.Node) *corev1.PersistentVolume {
	var candidates []*corev1.PersistentVolume
	for _, o := range w.byName[scope{kind: kindOf(&corev1.PersistentVolume{}).GroupKind()}] {
		if v := o.(*corev1.PersistentVolume); (v.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(v, claim)) &&
			volume.CheckAccessModes(claim, v) {
			candidates = append(candidates, v)
		}
	}
	slices.SortFunc(candidates, byName)
	match, _ := volume.FindMatchingVolume(claim, candidates, node, nil, node == nil && w.waitsForConsumer(claim), true)
	return match // An invalid selector matches nothing.
}

func (b *volumeBinder) syncClaim(ctx context.Context, k key) error {
	claim := get[*corev1.PersistentVolumeClaim](b.world, k.Namespace, k.Name)
	switch {
	case claim == nil:
		return nil
	case claim.DeletionTimestamp != nil:
		if b.inUse(claim) {
			return nil
		}
		return b.removeFinalizer(ctx, claim, claimProtection)
	case claim.Spec.VolumeName != "":
		return b.bindNamedVolume(ctx, claim)
	}
	node := get[*corev1.Node](b.world, "", claim.Annotations[volume.AnnSelectedNode])
	switch match, class := b.matchingVolume(claim, node), volume.GetPersistentVolumeClaimClass(claim); {
	case match != nil:
		return b.bind(ctx, claim, match)
	case b.waitsForConsumer(claim) && node == nil:
		b.note(ctx, claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
	case b.provisionerOf(claim) != "":
		return b.provision(ctx, claim)
	case class == "":
		b.note(ctx, claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
	case b.classOf(claim) == nil:
		b.warn(ctx, claim, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", class)
	}
	return nil
}

func (b *volumeBinder) inUse(claim *corev1.PersistentVolumeClaim) bool {
	for _, o := range b.byName[scope{kindOf(&corev1.Pod{}).GroupKind(), claim.Namespace}] {
		if pod := o.(*corev1.Pod); pod.Spec.NodeName != "" && slices.Contains(claimNames(pod), claim.Name) {
			return true
		}
	}
	return false
}

func (b *volumeBinder) bindNamedVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	named := get[*corev1.PersistentVolume](b.world, "", claim.Spec.VolumeName)
	if named != nil && (named.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(named, claim)) {
		return b.bind(ctx, claim, named)
	}
	if claim.Status.Phase != corev1.ClaimBound {
		return nil
	}
	claim = claim.DeepCopy()
	claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost}
	return b.keep(b.api().CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{}))
}

func (b *volumeBinder) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	made := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name: "pvc-" + string(claim.UID), Annotations: map[string]string{volume.AnnDynamicallyProvisioned: b.provisionerOf(claim)},
		},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName:              volume.GetPersistentVolumeClaimClass(claim),
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{
				Driver: "volumes.podsim.io", VolumeHandle: string(claim.UID),
			}},
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
		},
	}
	if class := b.classOf(claim); class != nil && class.ReclaimPolicy != nil {
		made.Spec.PersistentVolumeReclaimPolicy = *class.ReclaimPolicy
	}
	if err := b.keep(b.api().CoreV1().PersistentVolumes().Create(ctx, made, metav1.CreateOptions{})); err != nil {
		return err
	}
	b.note(ctx, claim, "ProvisioningSucceeded", "Successfully provisioned volume %s", made.Name)
	return nil
}

// bind makes the next of the writes that tie a claim and a volume together. Each one brings the claim back here.
func (b *volumeBinder) bind(ctx context.Context, claim *corev1.PersistentVolumeClaim, v *corev1.PersistentVolume) error {
	volumes, claims := b.api().CoreV1().PersistentVolumes(), b.api().CoreV1().PersistentVolumeClaims(claim.Namespace)
	v, changed, err := volume.GetBindVolumeToClaim(v, claim)
	if err != nil {
		return err
	}
	if want := claim.Spec.Resources.Requests.Storage(); claim.Status.Phase == corev1.ClaimBound &&
		want.Cmp(*v.Spec.Capacity.Storage()) > 0 {
		v.Spec.Capacity[corev1.ResourceStorage], changed = *want, true
	}
	claim = claim.DeepCopy()
	switch {
	case changed:
		return b.keep(volumes.Update(ctx, v, metav1.UpdateOptions{}))
	case v.Status.Phase != corev1.VolumeBound:
		return b.setVolumePhase(ctx, v, corev1.VolumeBound)
	case !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
		if claim.Spec.VolumeName == "" {
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBoundByController, "yes")
		}
		claim.Spec.VolumeName = v.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
		return b.keep(claims.Update(ctx, claim, metav1.UpdateOptions{}))
	case claim.Status.Phase != corev1.ClaimBound || !equality.Semantic.DeepEqual(claim.Status.Capacity, v.Spec.Capacity):
		claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimBound, v.Spec.AccessModes, v.Spec.Capacity
		return b.keep(claims.UpdateStatus(ctx, claim, metav1.UpdateOptions{}))
	}
	return nil
}

func (b *volumeBinder) setVolumePhase(ctx context.Context, v *corev1.PersistentVolume, phase corev1.PersistentVolumePhase) error {
	if v.Status.Phase == phase {
		return nil
	}
	v = v.DeepCopy()
	v.Status.Phase = phase
	return b.keep(b.api().CoreV1().PersistentVolumes().UpdateStatus(ctx, v, metav1.UpdateOptions{}))
}

func (b *volumeBinder) syncVolume(ctx context.Context, k key) error {
	v := get[*corev1.PersistentVolume](b.world, "", k.Name)
	switch {
	case v == nil:
		return nil
	case v.DeletionTimestamp != nil && v.Status.Phase != corev1.VolumeBound:
		return b.removeFinalizer(ctx, v, volumeProtection)
	case v.Spec.ClaimRef == nil || v.Spec.ClaimRef.UID == "":
		return b.setVolumePhase(ctx, v, corev1.VolumeAvailable)
	case b.byUID[v.Spec.ClaimRef.UID].object != nil:
		return nil
	case v.Status.Phase != corev1.VolumeReleased:
		return b.setVolumePhase(ctx, v, corev1.VolumeReleased)
	case v.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && !b.terminating(v):
		return b.delete(ctx, v, metav1.DeleteOptions{})
	}
	return nil
}

// createEphemeralClaims gives a pod the claims that its generic ephemeral volumes describe.
func (b *volumeBinder) createEphemeralClaims(ctx context.Context, k key) error {
	pod := get[*corev1.Pod](b.world, k.Namespace, k.Name)
	if pod == nil || b.terminating(pod) {
		return nil
	}
	for _, v := range pod.Spec.Volumes {
		name := pod.Name + "-" + v.Name
		if v.Ephemeral == nil || v.Ephemeral.VolumeClaimTemplate == nil ||
			get[*corev1.PersistentVolumeClaim](b.world, pod.Namespace, name) != nil {
			continue
		}
		template := v.Ephemeral.VolumeClaimTemplate
		claim := &corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: template.Labels, Annotations: template.Annotations, OwnerReferences: controlledBy(pod),
		}}
		if err := b.keep(b.api().CoreV1().PersistentVolumeClaims(pod.Namespace).Create(ctx, claim, metav1.CreateOptions{})); err != nil {
			return err
		}
	}
	return nil
}
