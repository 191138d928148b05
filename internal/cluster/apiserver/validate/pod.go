package validate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

func (r *report) pod(pod, old *corev1.Pod, subresource string) {
	if old != nil && subresource != "resize" && Equal(&pod.Spec, &old.Spec) {
		return
	}
	r.podSpec(&pod.Spec, specPath)
	for i, c := range pod.Spec.Containers {
		if c.Image != strings.TrimSpace(c.Image) {
			r.invalid(specPath.Child("containers").Index(i).Child("image"), c.Image, "must not have leading or trailing whitespace")
		}
	}
	switch {
	case old == nil:
		r.newPod(&pod.Spec)
	case subresource == "resize":
		r.resize(pod, old)
	case subresource == "ephemeralcontainers":
		r.ephemeralContainers(pod.Spec.EphemeralContainers, old.Spec.EphemeralContainers)
	default:
		r.podUpdate(&pod.Spec, &old.Spec)
	}
}

func (r *report) newPod(spec *corev1.PodSpec) {
	if len(spec.EphemeralContainers) > 0 {
		r.forbidden(specPath.Child("ephemeralContainers"), "cannot be set on create; use the ephemeralcontainers subresource instead")
	}
	if spec.NodeName != "" && len(spec.SchedulingGates) > 0 {
		r.forbidden(specPath.Child("nodeName"), "cannot be set until all schedulingGates have been cleared")
	}
}

// podUpdate allows the few changes that a pod's spec may undergo.
func (r *report) podUpdate(spec, old *corev1.PodSpec) {
	switch {
	case len(spec.Containers) != len(old.Containers):
		r.forbidden(specPath.Child("containers"), "pod updates may not add or remove containers")
		return
	case len(spec.InitContainers) != len(old.InitContainers):
		r.forbidden(specPath.Child("initContainers"), "pod updates may not add or remove containers")
		return
	}
	r.deadlineUpdate(spec.ActiveDeadlineSeconds, old.ActiveDeadlineSeconds)
	r.tolerationsUpdate(spec.Tolerations, old.Tolerations)
	for i, gate := range spec.SchedulingGates {
		if !slices.Contains(old.SchedulingGates, gate) {
			r.forbidden(specPath.Child("schedulingGates").Index(i).Child("name"),
				"only deletion is allowed, but found new scheduling gate '"+gate.Name+"'")
		}
	}

	rest := spec.DeepCopy()
	rest.ActiveDeadlineSeconds, rest.Tolerations, rest.SchedulingGates = old.ActiveDeadlineSeconds, old.Tolerations, old.SchedulingGates
	for i := range rest.Containers {
		rest.Containers[i].Image = old.Containers[i].Image
	}
	for i := range rest.InitContainers {
		rest.InitContainers[i].Image = old.InitContainers[i].Image
	}
	if len(old.SchedulingGates) > 0 {
		r.narrowPlacement(rest, old)
	}
	if !Equal(rest, old) {
		r.forbidden(specPath, "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"+
			"`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"+
			"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)")
	}
}

func (r *report) deadlineUpdate(deadline, old *int64) {
	path := specPath.Child("activeDeadlineSeconds")
	switch {
	case old == nil:
	case deadline == nil:
		r.invalid(path, deadline, "must not update from a positive integer to nil value")
	case *deadline > *old:
		r.invalid(path, *deadline, "must be less than or equal to previous value")
	}
}

func (r *report) tolerationsUpdate(tolerations, old []corev1.Toleration) {
	for _, before := range old {
		if !slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&before) }) {
			r.forbidden(specPath.Child("tolerations"), "existing toleration can not be modified except its tolerationSeconds")
			return
		}
	}
}

// narrowPlacement lets a gated pod narrow its choice of nodes, and puts the old choice back in spec.
func (r *report) narrowPlacement(spec, old *corev1.PodSpec) {
	for key, value := range old.NodeSelector {
		if now, kept := spec.NodeSelector[key]; !kept || now != value {
			r.invalid(specPath.Child("nodeSelector"), spec.NodeSelector,
				"only additions to spec.nodeSelector are allowed (no mutations or deletions)")
			break
		}
	}
	if before := requiredNodes(old.Affinity); before != nil {
		terms := ptr.Deref(requiredNodes(spec.Affinity), corev1.NodeSelector{}).NodeSelectorTerms
		if !slices.EqualFunc(terms, before.NodeSelectorTerms, func(term, was corev1.NodeSelectorTerm) bool {
			return extends(term.MatchExpressions, was.MatchExpressions) && extends(term.MatchFields, was.MatchFields)
		}) {
			r.invalid(specPath.Child("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"),
				terms, "only additions to the existing terms are allowed")
		}
	}
	spec.NodeSelector = old.NodeSelector
	affinity, before := ptr.Deref(spec.Affinity, corev1.Affinity{}), ptr.Deref(old.Affinity, corev1.Affinity{})
	if affinity.NodeAffinity = before.NodeAffinity; Equal(affinity, before) {
		spec.Affinity = old.Affinity
	}
}

func extends[T any](list, prefix []T) bool {
	return len(list) >= len(prefix) && Equal(list[:len(prefix)], prefix)
}

func (r *report) ephemeralContainers(containers, old []corev1.EphemeralContainer) {
	for _, before := range old {
		if !slices.ContainsFunc(containers, func(c corev1.EphemeralContainer) bool { return Equal(c, before) }) {
			r.forbidden(specPath.Child("ephemeralContainers"), "existing ephemeral container "+before.Name+" may not be removed or changed")
		}
	}
}

func (r *report) resize(pod, old *corev1.Pod) {
	if QOSClass(&pod.Spec) != old.Status.QOSClass {
		r.invalid(specPath, old.Status.QOSClass, "Pod QOS Class may not change as a result of resizing")
	}
	if !reportsResources(old) {
		r.forbidden(specPath, "Pod running on node without support for resize")
	}
	r.resizeContainers(pod.Spec.Containers, old.Spec.Containers, "containers")
	r.resizeContainers(pod.Spec.InitContainers, old.Spec.InitContainers, "initContainers")
}

// reportsResources reports whether the pod's kubelet can resize, judging by the first running container's status.
func reportsResources(pod *corev1.Pod) bool {
	for _, status := range pod.Status.ContainerStatuses {
		if status.State.Running != nil {
			return status.Resources != nil
		}
	}
	return true
}

func (r *report) resizeContainers(containers, old []corev1.Container, list string) {
	if len(containers) != len(old) {
		r.forbidden(specPath.Child(list), "containers may not be added or removed on resize")
		return
	}
	for i, c := range containers {
		if c.Name != old[i].Name {
			r.forbidden(specPath.Child(list).Index(i).Child("name"), "containers may not be renamed or reordered on resize")
			continue
		}
		path, before := specPath.Child(list).Index(i).Child("resources"), old[i].Resources
		if list == "initContainers" && !isSidecar(&c) && !r.release.Has(release.InitContainersResize) && !Equal(c.Resources, before) {
			r.forbidden(specPath, "resources for non-sidecar init containers are immutable")
			continue
		}
		r.resizeList(c.Resources.Requests, before.Requests, path, "requests")
		r.resizeList(c.Resources.Limits, before.Limits, path, "limits")
	}
}

func (r *report) resizeList(list, old corev1.ResourceList, resources *field.Path, name string) {
	for resource := range old {
		if _, kept := list[resource]; !kept {
			r.forbidden(resources.Child(name), "resource "+name+" cannot be removed")
			break
		}
	}
	fixed := func(list corev1.ResourceList) corev1.ResourceList {
		list = maps.Clone(list)
		delete(list, corev1.ResourceCPU)
		delete(list, corev1.ResourceMemory)
		return list
	}
	if !Equal(fixed(list), fixed(old)) {
		r.forbidden(specPath, "only cpu and memory resources are mutable")
	}
}

func (r *report) podStatus(pod, old *corev1.Pod) {
	status := &pod.Status
	r.immutable(statusPath.Child("qosClass"), status.QOSClass, old.Status.QOSClass)
	r.optionalName(statusPath, "nominatedNodeName", status.NominatedNodeName, validation.IsDNS1123Subdomain)
	if r.release.Has(release.NominationEndsWithBinding) && old.Spec.NodeName != "" &&
		status.NominatedNodeName != "" && status.NominatedNodeName != old.Status.NominatedNodeName {
		r.forbidden(statusPath.Child("nominatedNodeName"), "may not be set on pods that are already bound to a node")
	}
	strict := r.release.Has(release.StrictAddresses)
	for i, ip := range status.PodIPs {
		r.add(validation.IsValidIPForLegacyField(statusPath.Child("podIPs").Index(i), ip.IP, strict, nil)...)
	}
	if ips := status.PodIPs; len(ips) > 2 || len(ips) == 2 && strings.Contains(ips[0].IP, ":") == strings.Contains(ips[1].IP, ":") {
		r.invalid(statusPath.Child("podIPs"), ips, "may specify no more than one IP for each IP family")
	}
	if len(status.HostIPs) > 0 && status.HostIP != status.HostIPs[0].IP {
		r.invalid(statusPath.Child("hostIPs").Index(0).Child("ip"), status.HostIPs[0].IP, "must be equal to `hostIP`")
	}
	builtIn := []corev1.PodConditionType{
		corev1.PodScheduled, corev1.PodReady, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReadyToStartContainers,
	}
	for i, c := range status.Conditions {
		if !slices.Contains(builtIn, c.Type) {
			r.invalid(statusPath.Child("conditions").Index(i).Child("Type"), c.Type, validation.IsQualifiedName(string(c.Type))...)
		}
	}
	r.stayTerminated(status.ContainerStatuses, old.Status.ContainerStatuses, &old.Spec, old.Spec.Containers, "containerStatuses")
	r.stayTerminated(status.InitContainerStatuses, old.Status.InitContainerStatuses, &old.Spec, old.Spec.InitContainers,
		"initContainerStatuses")
}
