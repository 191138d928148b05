package machine

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// leastMemory is about what runc needs to start a container.
const leastMemory = 4 << 20

// notModelled keeps the first reason to think that a real kubelet would treat the pod otherwise.
func (p *Pod) notModelled(why string) { p.unmodelled = cmp.Or(p.unmodelled, why) }

// TakeUnmodelled returns such a reason, if one has come up since the last call.
func (p *Pod) TakeUnmodelled() (why string) {
	why, p.unmodelled = p.unmodelled, ""
	return why
}

// unmodelledField names a field that decides whether the pod runs, in a way that no rule here follows.
func unmodelledField(pod *corev1.Pod) string {
	shared := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	why := localProfile("its spec", shared.SeccompProfile, shared.AppArmorProfile)
	if _, mirrors := pod.Annotations[corev1.MirrorPodAnnotationKey]; mirrors {
		why = "the annotation " + corev1.MirrorPodAnnotationKey + " makes it the mirror of a static pod"
	}
	if len(pod.Spec.ResourceClaims) > 0 {
		why = "spec.resourceClaims needs a driver to prepare devices"
	}
	for spec := range containersOf(pod) {
		why = cmp.Or(why, unmodelledInContainer(pod, spec))
	}
	for _, v := range pod.Spec.Volumes {
		if isMounted(pod, v.Name) {
			why = cmp.Or(why, unmodelledInVolume(v))
		}
	}
	return why
}

func localProfile(of string, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) string {
	switch {
	case seccomp != nil && seccomp.Type == corev1.SeccompProfileTypeLocalhost:
		return "the seccompProfile of " + of + " is a file that the node may lack"
	case appArmor != nil && appArmor.Type == corev1.AppArmorProfileTypeLocalhost:
		return "the appArmorProfile of " + of + " is one that the node may lack"
	default:
		return ""
	}
}

func unmodelledInContainer(pod *corev1.Pod, spec *corev1.Container) string {
	of := "its container " + spec.Name
	if limit := spec.Resources.Limits.Memory(); !limit.IsZero() && limit.Value() < leastMemory {
		return fmt.Sprintf("the memory limit of %s is %s, with which a runtime may fail to start it", of, limit)
	}
	for _, env := range spec.Env {
		if ref := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{}).FileKeyRef; ref != nil && !ptr.Deref(ref.Optional, false) {
			return fmt.Sprintf("the fileKeyRef of %s in %s needs a file, and no process runs to write one", env.Name, of)
		}
	}
	own := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	annotation := pod.Annotations[corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+spec.Name]
	if strings.HasPrefix(annotation, corev1.DeprecatedAppArmorBetaProfileNamePrefix) {
		own.AppArmorProfile = &corev1.AppArmorProfile{Type: corev1.AppArmorProfileTypeLocalhost}
	}
	return localProfile(of, own.SeccompProfile, own.AppArmorProfile)
}

func unmodelledInVolume(v corev1.Volume) string {
	if v.GitRepo != nil {
		return "the gitRepo of its volume " + v.Name + " needs a plugin that kubelets have turned off"
	}
	for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if source.PodCertificate != nil {
			return "the podCertificate of its volume " + v.Name + " needs a signer"
		}
		if bundle := source.ClusterTrustBundle; bundle != nil && !ptr.Deref(bundle.Optional, false) {
			return "the clusterTrustBundle of its volume " + v.Name + " must exist for it to mount"
		}
	}
	return ""
}
