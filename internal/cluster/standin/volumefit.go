package standin

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

// podVolumes is what a pod's claims ask of a node.
type podVolumes struct {
	bound []*persistentVolume
	// awaiting are the claims that wait for their first consumer, the smallest first.
	awaiting []awaitingClaim
	// holders are the pods that use one of its ReadWriteOncePod claims.
	holders []*scheduledPod
}

type awaitingClaim struct {
	*volumeClaim
	candidates []*persistentVolume
}

// A volumeChoice gives a claim a volume that exists, or else has one made.
type volumeChoice struct {
	claim  *volumeClaim
	volume *persistentVolume
}

// volumesOf also says why no node can take the pod, if its claims are the reason.
func (s *scheduler) volumesOf(pod *corev1.Pod) (v podVolumes, problem string) {
	claims, problem := s.usableClaims(pod)
	if problem != "" {
		return v, problem
	}
	for _, claim := range claims {
		switch bound := get[*persistentVolume](s.world, "", claim.Spec.VolumeName); {
		case isBound(claim) && bound == nil:
			problem = fmt.Sprintf("persistentvolume %q not found", claim.Spec.VolumeName)
		case isBound(claim):
			v.bound = append(v.bound, bound)
		case s.waitsForConsumer(claim):
			v.awaiting = append(v.awaiting, awaitingClaim{claim, s.volumesFor(claim)})
		default:
			return v, "pod has unbound immediate PersistentVolumeClaims"
		}
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			for _, user := range s.usersOf(claim) {
				if holder := s.placed[user.UID]; holder != nil {
					v.holders = append(v.holders, holder)
				}
			}
		}
	}
	slices.SortStableFunc(v.awaiting, func(a, b awaitingClaim) int {
		return a.Spec.Resources.Requests.Storage().Cmp(*b.Spec.Resources.Requests.Storage())
	})
	return v, problem
}

func (w *world) usableClaims(pod *corev1.Pod) (claims []*volumeClaim, problem string) {
	for _, v := range pod.Spec.Volumes { // This is reported before all else.
		if source := v.PersistentVolumeClaim; source != nil && get[*volumeClaim](w, pod.Namespace, source.ClaimName) == nil {
			return nil, fmt.Sprintf("persistentvolumeclaim %q not found", source.ClaimName)
		}
	}
	for i := range pod.Spec.Volumes {
		v := &pod.Spec.Volumes[i]
		name := claimName(pod, v)
		switch claim := get[*volumeClaim](w, pod.Namespace, name); {
		case name == "" || slices.Contains(claims, claim):
		case claim == nil:
			return nil, fmt.Sprintf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", name)
		case claim.Status.Phase == corev1.ClaimLost:
			return nil, fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", name, claim.Spec.VolumeName)
		case claim.DeletionTimestamp != nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case v.Ephemeral != nil && ephemeral.VolumeIsForPod(pod, claim) != nil:
			return nil, ephemeral.VolumeIsForPod(pod, claim).Error()
		default:
			claims = append(claims, claim)
		}
	}
	return claims, ""
}

func (f *search) checkVolumes(h *host) misfit {
	if len(f.disks) > 0 && h.diskTaken(f.disks) {
		return curable("node(s) had no available disk")
	}
	if anyPresent(f.volumes.holders) {
		return curable("node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod")
	}
	var m misfit
	if slices.ContainsFunc(f.volumes.bound, func(v *persistentVolume) bool { return volume.CheckNodeAffinity(v, h.node.Labels) != nil }) {
		m.reasons = append(m.reasons, "node(s) didn't match PersistentVolume's node affinity")
	}
	if _, problem := f.chooseVolumes(h.node); problem != "" {
		m.reasons = append(m.reasons, problem)
	}
	if m.fits() && slices.ContainsFunc(f.volumes.bound, func(v *persistentVolume) bool { return !inZoneOf(v, h.node) }) {
		return incurable("node(s) had no available volume zone")
	}
	return m
}

// chooseVolumes finds each waiting claim a volume that the node can reach, or says why it cannot.
func (f *search) chooseVolumes(node *corev1.Node) (choices []volumeChoice, problem string) {
	const noVolume = "node(s) didn't find available persistent volumes to bind"
	if len(f.volumes.awaiting) == 0 {
		return nil, ""
	}
	taken := map[string]*persistentVolume{}
	for _, claim := range f.volumes.awaiting {
		selected, isSelected := claim.Annotations[volume.AnnSelectedNode]
		var match *persistentVolume
		if !isSelected { // An invalid selector matches nothing.
			match, _ = volume.FindMatchingVolume(claim.volumeClaim, claim.candidates, node, taken, true, true)
		}
		switch class := f.classOf(claim.volumeClaim); {
		case match != nil:
			taken[match.Name] = match
		case isSelected && selected != node.Name, !provisionsOn(class, node):
			return nil, noVolume
		case !f.hasRoom(class, claim.volumeClaim, node):
			return nil, "node(s) did not have enough free storage"
		}
		choices = append(choices, volumeChoice{claim.volumeClaim, match})
	}
	return choices, ""
}

func provisionsOn(class *storagev1.StorageClass, node *corev1.Node) bool {
	return class.Provisioner != volume.NotSupportedProvisioner && (len(class.AllowedTopologies) == 0 ||
		slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool { return inTopology(node, term) }))
}

// hasRoom asks the CSIStorageCapacities, if the class's driver says that it publishes them.
func (w *world) hasRoom(class *storagev1.StorageClass, claim *volumeClaim, node *corev1.Node) bool {
	if driver := get[*storagev1.CSIDriver](w, "", class.Provisioner); driver == nil || !ptr.Deref(driver.Spec.StorageCapacity, false) {
		return true
	}
	for _, e := range w.byUID {
		if room, ok := e.object.(*storagev1.CSIStorageCapacity); ok && room.StorageClassName == class.Name {
			largest := room.Capacity
			if room.MaximumVolumeSize != nil {
				largest = room.MaximumVolumeSize
			}
			if largest != nil && largest.Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
				selectorOf(room.NodeTopology).Matches(labels.Set(node.Labels)) {
				return true
			}
		}
	}
	return false
}

// zoneLabels are those by which a volume may name its zones, each with its present-day spelling.
var zoneLabels = map[string]string{
	corev1.LabelTopologyZone: corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion: corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

// inZoneOf is true of every node that names no zone or region.
func inZoneOf(v *persistentVolume, node *corev1.Node) bool {
	zoned, agrees := false, true
	for label, modern := range zoneLabels {
		own, has := node.Labels[label]
		if zoned = zoned || has; !has {
			own = node.Labels[modern]
		}
		if zones, ok := v.Labels[label]; ok && !slices.Contains(strings.Split(zones, "__"), own) {
			agrees = false
		}
	}
	return agrees || !zoned
}

// A disk is named in a pod's own spec. Two pods on a node may have the same only if both can share it.
type disk struct {
	id     string
	shared bool
}

func disksOf(pod *corev1.Pod) []disk {
	var disks []disk
	for i := range pod.Spec.Volumes {
		switch v := &pod.Spec.Volumes[i]; {
		case v.GCEPersistentDisk != nil:
			disks = append(disks, disk{"gce " + v.GCEPersistentDisk.PDName, v.GCEPersistentDisk.ReadOnly})
		case v.AWSElasticBlockStore != nil:
			disks = append(disks, disk{id: "ebs " + v.AWSElasticBlockStore.VolumeID})
		case v.ISCSI != nil:
			disks = append(disks, disk{"iscsi " + v.ISCSI.IQN, v.ISCSI.ReadOnly})
		case v.RBD != nil:
			for _, monitor := range v.RBD.CephMonitors {
				disks = append(disks, disk{strings.Join([]string{"rbd", monitor, v.RBD.RBDPool, v.RBD.RBDImage}, " "), v.RBD.ReadOnly})
			}
		}
	}
	return disks
}

func (h *host) diskTaken(wanted []disk) bool {
	for _, t := range h.scheduled {
		for _, have := range t.disks {
			if slices.ContainsFunc(wanted, func(want disk) bool { return want.id == have.id && (!want.shared || !have.shared) }) {
				return true
			}
		}
	}
	return false
}

// attachedElsewhere returns a claim whose CSI volume could not be attached to h, since a pod that is there to stay has it on
// another node, or "".
func (s *scheduler) attachedElsewhere(f *search, h *host) string {
	for _, v := range f.volumes.bound {
		if v.Spec.CSI == nil || v.Spec.ClaimRef == nil ||
			slices.Contains(v.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(v.Spec.AccessModes, corev1.ReadOnlyMany) {
			continue
		}
		driver := get[*storagev1.CSIDriver](s.world, "", v.Spec.CSI.Driver)
		claim := get[*volumeClaim](s.world, f.pod.Namespace, v.Spec.ClaimRef.Name)
		if claim != nil && (driver == nil || ptr.Deref(driver.Spec.AttachRequired, true)) &&
			slices.ContainsFunc(s.usersOf(claim), func(user *corev1.Pod) bool {
				return s.placed[user.UID] != nil && s.placed[user.UID].host != h && s.active(user)
			}) {
			return claim.Name
		}
	}
	return ""
}

// limitedNode returns a node whose CSINode limits how many volumes it takes, or "".
func (w *world) limitedNode() string {
	for _, node := range list[*storagev1.CSINode](w, "") {
		if slices.ContainsFunc(node.Spec.Drivers, func(d storagev1.CSINodeDriver) bool {
			return d.Allocatable != nil && d.Allocatable.Count != nil
		}) {
			return node.Name
		}
	}
	return ""
}
