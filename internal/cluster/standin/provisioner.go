package standin

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/upkeep"
)

// provisioner stands in for the driver of every StorageClass: it makes, grows and deletes volumes.
type provisioner struct {
	*client
	claims, released *queue
}

func newProvisioner(c *client) observer {
	p := &provisioner{client: c}
	p.claims, p.released = c.queue(p.syncClaim), c.queue(p.deleteReleased)
	return func(c change) {
		switch now := c.object.(type) {
		case *volumeClaim:
			if !c.gone && (p.wantsVolume(now) || wantsMore(now)) {
				p.claims.now(keyOf(now))
			}
		case *persistentVolume:
			if !c.gone && now.Status.Phase == corev1.VolumeReleased {
				p.released.now(keyOf(now))
			}
		}
	}
}

func volumeNameFor(claim *volumeClaim) string { return "pvc-" + string(claim.UID) }

func (p *provisioner) wantsVolume(claim *volumeClaim) bool {
	return claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && claim.Annotations[volume.AnnStorageProvisioner] != "" &&
		get[*persistentVolume](p.world, "", volumeNameFor(claim)) == nil
}

func wantsMore(claim *volumeClaim) bool {
	return claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0
}

func (p *provisioner) syncClaim(ctx context.Context, k key) error {
	claim := get[*volumeClaim](p.world, k.Namespace, k.Name)
	if claim == nil {
		return nil
	}
	switch class := p.classOf(claim); {
	case class == nil || class.Provisioner == volume.NotSupportedProvisioner:
	case wantsMore(claim):
		return p.expand(ctx, claim)
	case !p.wantsVolume(claim) || p.waitsForConsumer(claim) && !volume.IsDelayBindingProvisioning(claim):
	case claim.Spec.Selector != nil:
		p.warn(ctx, claim, "ProvisioningFailed", "failed to provision volume with StorageClass %q: claim.Spec.Selector is not supported",
			class.Name)
	default:
		return p.provision(ctx, claim, class)
	}
	return nil
}

func (p *provisioner) provision(ctx context.Context, claim *volumeClaim, class *storagev1.StorageClass) error {
	p.note(ctx, claim, "Provisioning", "External provisioner is provisioning volume for claim %q", keyOf(claim).String())
	made := &persistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name: volumeNameFor(claim), Annotations: map[string]string{volume.AnnDynamicallyProvisioned: class.Provisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
		},
	}
	node := get[*corev1.Node](p.world, "", claim.Annotations[volume.AnnSelectedNode])
	if class.Provisioner == upkeep.DefaultProvisioner && node != nil && fitsLocalPath(claim) {
		made.Spec.HostPath = &corev1.HostPathVolumeSource{
			Path: "/var/local-path-provisioner/" + made.Name + "_" + claim.Namespace + "_" + claim.Name,
			Type: new(corev1.HostPathDirectoryOrCreate),
		}
		made.Spec.NodeAffinity = affinityTo(node, []string{corev1.LabelHostname})
	} else {
		made.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: "volumes.podsim.io", VolumeHandle: string(claim.UID)}
		made.Spec.MountOptions, made.Spec.VolumeAttributesClassName = class.MountOptions, claim.Spec.VolumeAttributesClassName
		made.Spec.NodeAffinity = topologyOf(class, node)
	}
	if err := p.keep(p.api().CoreV1().PersistentVolumes().Create(ctx, made, metav1.CreateOptions{})); err != nil {
		return err
	}
	p.note(ctx, claim, "ProvisioningSucceeded", "Successfully provisioned volume %s", made.Name)
	return nil
}

// fitsLocalPath reports whether a folder on one node can serve a claim. Any other gets a volume that all nodes reach.
func fitsLocalPath(claim *volumeClaim) bool {
	return ptr.Deref(claim.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock && claim.Spec.VolumeAttributesClassName == nil &&
		!slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) && !slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
}

// topologyOf keeps a volume to one place among those that its class allows: the node's, or else the first.
func topologyOf(class *storagev1.StorageClass, node *corev1.Node) *corev1.VolumeNodeAffinity {
	for _, term := range class.AllowedTopologies {
		place := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}}}
		var keys []string
		for _, wanted := range term.MatchLabelExpressions {
			if len(wanted.Values) > 0 {
				keys, place.Labels[wanted.Key] = append(keys, wanted.Key), wanted.Values[0]
			}
		}
		if node != nil {
			place = node
		}
		if len(keys) > 0 && inTopology(place, term) {
			return affinityTo(place, keys)
		}
	}
	return nil
}

func inTopology(node *corev1.Node, term corev1.TopologySelectorTerm) bool {
	return !slices.ContainsFunc(term.MatchLabelExpressions, func(wanted corev1.TopologySelectorLabelRequirement) bool {
		value, ok := node.Labels[wanted.Key]
		return !ok || !slices.Contains(wanted.Values, value)
	})
}

// affinityTo selects the nodes that agree with one in some labels.
func affinityTo(node *corev1.Node, keys []string) *corev1.VolumeNodeAffinity {
	var term corev1.NodeSelectorTerm
	for _, label := range keys {
		term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{
			Key: label, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Labels[label]},
		})
	}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}}
}

// expand marks the claim, grows the volume and reports the new size, as a driver does that needs no help from the node.
func (p *provisioner) expand(ctx context.Context, claim *volumeClaim) error {
	v := get[*persistentVolume](p.world, "", claim.Spec.VolumeName)
	if v == nil {
		return nil
	}
	resizing := func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimResizing
	}
	wanted := *claim.Spec.Resources.Requests.Storage()
	claim = claim.DeepCopy()
	if !slices.ContainsFunc(claim.Status.Conditions, resizing) {
		p.note(ctx, claim, "Resizing", "External resizer is resizing volume %s", v.Name)
		claim.Status.Conditions = append(claim.Status.Conditions, corev1.PersistentVolumeClaimCondition{
			Type: corev1.PersistentVolumeClaimResizing, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now(),
		})
		return p.writeClaimStatus(ctx, claim)
	}
	if v = v.DeepCopy(); wanted.Cmp(*v.Spec.Capacity.Storage()) > 0 {
		v.Spec.Capacity[corev1.ResourceStorage] = wanted
		if err := p.writeVolume(ctx, v); err != nil {
			return err
		}
	}
	claim.Status.Capacity, claim.Status.Conditions = v.Spec.Capacity, slices.DeleteFunc(claim.Status.Conditions, resizing)
	if err := p.writeClaimStatus(ctx, claim); err != nil {
		return err
	}
	p.note(ctx, claim, "VolumeResizeSuccessful", "Resize volume succeeded")
	return nil
}

func (p *provisioner) deleteReleased(ctx context.Context, k key) error {
	v := get[*persistentVolume](p.world, "", k.Name)
	if v == nil || v.Status.Phase != corev1.VolumeReleased || !provisioned(v) || p.terminating(v) ||
		v.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
		return nil
	}
	return p.delete(ctx, v, metav1.DeleteOptions{})
}
