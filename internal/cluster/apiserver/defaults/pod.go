package defaults

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// pod adds the defaults that a pod has and a template doesn't.
func pod(p *corev1.Pod) {
	podSpec(&p.Spec)
	pointer(&p.Spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	for _, containers := range [][]corev1.Container{p.Spec.InitContainers, p.Spec.Containers} {
		for i := range containers {
			c := &containers[i]
			fillResources(&c.Resources.Requests, c.Resources.Limits)
			for j := range c.Ports {
				if p.Spec.HostNetwork {
					value(&c.Ports[j].HostPort, c.Ports[j].ContainerPort)
				}
			}
		}
	}
	podLevelResources(p)
	if grace := p.Spec.TerminationGracePeriodSeconds; *grace < 0 {
		*grace = 1
	}
	podAddresses(&p.Status)
}

// podAddresses keeps podIP and podIPs in step. Where they disagree, the older field wins.
func podAddresses(status *corev1.PodStatus) {
	switch {
	case status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP):
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	case len(status.PodIPs) > 0:
		value(&status.PodIP, status.PodIPs[0].IP)
	}
}

func podSpec(spec *corev1.PodSpec) {
	value(&spec.DNSPolicy, corev1.DNSClusterFirst)
	value(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	value(&spec.SchedulerName, corev1.DefaultSchedulerName)
	pointer(&spec.SecurityContext, corev1.PodSecurityContext{})
	pointer(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	value(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	if spec.DeprecatedServiceAccount != spec.ServiceAccountName {
		spec.DeprecatedServiceAccount = spec.ServiceAccountName
	}
	for i := range spec.InitContainers {
		container(&spec.InitContainers[i])
	}
	for i := range spec.Containers {
		container(&spec.Containers[i])
	}
	for i := range spec.EphemeralContainers {
		container((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	for i := range spec.Volumes {
		volume(&spec.Volumes[i].VolumeSource)
	}
}

func container(c *corev1.Container) {
	if c.ImagePullPolicy == "" {
		c.ImagePullPolicy = pullPolicy(c.Image)
	}
	value(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	value(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		value(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if env.ValueFrom != nil {
			fieldRef(env.ValueFrom.FieldRef)
		}
	}
	roundUp(c.Resources.Limits)
	roundUp(c.Resources.Requests)
	probe(c.LivenessProbe)
	probe(c.ReadinessProbe)
	probe(c.StartupProbe)
	if c.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil {
				httpGet(hook.HTTPGet)
			}
		}
	}
}

// pullPolicy is Always for a well-formed reference whose tag is, or defaults to, latest.
func pullPolicy(image string) corev1.PullPolicy {
	reference, _, pinned := strings.Cut(image, "@")
	slash := strings.LastIndexByte(reference, '/')
	name, tag, tagged := strings.Cut(reference[slash+1:], ":")
	malformed := name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" || strings.Contains(image, " ")
	if !malformed && (tag == "latest" || !tagged && !pinned) {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func probe(p *corev1.Probe) {
	if p == nil {
		return
	}
	value(&p.TimeoutSeconds, 1)
	value(&p.PeriodSeconds, 10)
	value(&p.SuccessThreshold, 1)
	value(&p.FailureThreshold, 3)
	httpGet(p.HTTPGet)
	if p.GRPC != nil {
		pointer(&p.GRPC.Service, "")
	}
}

func httpGet(action *corev1.HTTPGetAction) {
	if action != nil {
		value(&action.Path, "/")
		value(&action.Scheme, corev1.URISchemeHTTP)
	}
}

func fieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		value(&ref.APIVersion, "v1")
	}
}

func hostPath(source *corev1.HostPathVolumeSource) {
	if source != nil {
		pointer(&source.Type, corev1.HostPathUnset)
	}
}

func volume(v *corev1.VolumeSource) {
	hostPath(v.HostPath)
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.Secret != nil:
		pointer(&v.Secret.DefaultMode, corev1.SecretVolumeSourceDefaultMode)
	case v.ConfigMap != nil:
		pointer(&v.ConfigMap.DefaultMode, corev1.ConfigMapVolumeSourceDefaultMode)
	case v.DownwardAPI != nil:
		pointer(&v.DownwardAPI.DefaultMode, corev1.DownwardAPIVolumeSourceDefaultMode)
		downwardFiles(v.DownwardAPI.Items)
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		pointer(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	case v.Projected != nil:
		pointer(&v.Projected.DefaultMode, corev1.ProjectedVolumeSourceDefaultMode)
		for _, source := range v.Projected.Sources {
			if source.DownwardAPI != nil {
				downwardFiles(source.DownwardAPI.Items)
			}
			if source.ServiceAccountToken != nil {
				pointer(&source.ServiceAccountToken.ExpirationSeconds, 3600)
			}
		}
	}
}

func downwardFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		fieldRef(file.FieldRef)
	}
}

// roundUp drops precision beyond thousandths.
func roundUp(list corev1.ResourceList) {
	for name, quantity := range list {
		if exact := quantity.RoundUp(resource.Milli); !exact {
			list[name] = quantity
		}
	}
}

func fillResources(list *corev1.ResourceList, from corev1.ResourceList) {
	for name, quantity := range from {
		if _, set := (*list)[name]; set {
			continue
		}
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name] = quantity.DeepCopy()
	}
}
