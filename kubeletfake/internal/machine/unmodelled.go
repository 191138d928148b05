package machine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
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
func (p *Pod) unmodelledField() string {
	pod := p.api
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
		if _, scripted := p.Script.ForVolume(v.Name); scripted || !isMounted(pod, v.Name) {
			continue
		}
		if need := outsideNeed(v); need != "" {
			const format = "its volume %s needs %s. If it mounts, say so in a pods entry: volumes: {%[1]s: {}}"
			why = cmp.Or(why, fmt.Sprintf(format, v.Name, need))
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

// everyNodeHas are the folders in which what a pod looks for is taken to be there.
var everyNodeHas = []string{
	"/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr", "/var/lib/containerd", "/var/lib/kubelet", "/var/log", "/var/run",
}

// outsideNeed says what a volume needs that neither the API nor every node has.
func outsideNeed(v corev1.Volume) string {
	switch {
	case v.HostPath != nil:
		at := path.Clean(v.HostPath.Path)
		within := func(folder string) bool {
			return strings.HasPrefix(at+"/", folder+"/") || strings.HasPrefix(folder, at+"/")
		}
		switch ptr.Deref(v.HostPath.Type, "") {
		case corev1.HostPathUnset, corev1.HostPathDirectoryOrCreate, corev1.HostPathFileOrCreate:
		default:
			if at != "/" && at != "/tmp" && !slices.ContainsFunc(everyNodeHas, within) {
				return "the hostPath " + at + " to be on the node"
			}
		}
		return ""
	case v.Projected != nil:
		return projectedNeed(v.Projected.Sources)
	case v.CSI != nil:
		return "the CSI driver " + v.CSI.Driver
	case v.VolumeSource == corev1.VolumeSource{}, v.EmptyDir != nil, v.ConfigMap != nil, v.Secret != nil, v.DownwardAPI != nil,
		v.PersistentVolumeClaim != nil, v.Ephemeral != nil, v.Image != nil:
		return ""
	default:
		return "a driver or a server outside the cluster"
	}
}

func projectedNeed(sources []corev1.VolumeProjection) string {
	for _, source := range sources {
		if source.PodCertificate != nil {
			return "a signer for its podCertificate"
		}
		if bundle := source.ClusterTrustBundle; bundle != nil && !ptr.Deref(bundle.Optional, false) {
			return "a ClusterTrustBundle"
		}
	}
	return ""
}
