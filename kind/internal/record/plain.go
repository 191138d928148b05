package main

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// Every recording on file has this registry and this node.
const (
	casesRegistry = "127.0.0.1:5000"
	casesHostIP   = "10.99.0.1"
)

var (
	offerPrefix  = regexp.MustCompile(`pull-\d+(-root)?/`)
	registryHost = regexp.MustCompile(`(\d+\.\d+\.\d+\.\d+:\d+)/(v2/)?pull-\d+`)
)

// plainStatus takes out of a status what the kind backend has added to the pod.
func plainStatus(of *corev1.Pod) corev1.PodStatus {
	status := of.Status.DeepCopy()
	for _, list := range [][]corev1.ContainerStatus{
		status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses,
	} {
		for i := range list {
			c := &list[i]
			if c.Resources == nil || c.Resources.Limits.StorageEphemeral().Value() == protocol.DiskLimit {
				delete(c.AllocatedResources, corev1.ResourceEphemeralStorage)
			}
			if c.Resources != nil && c.Resources.Limits.StorageEphemeral().Value() == protocol.DiskLimit {
				delete(c.Resources.Limits, corev1.ResourceEphemeralStorage)
				delete(c.Resources.Requests, corev1.ResourceEphemeralStorage)
			}
			c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMountStatus) bool {
				return strings.HasPrefix(m.Name, protocol.VolumePrefix)
			})
			// An image that was loaded, not pulled, has no repository in its ID.
			if tag := strings.LastIndex(c.Image, ":"); tag > 0 && strings.HasPrefix(c.ImageID, "sha256:") {
				c.ImageID = c.Image[:tag] + "@" + c.ImageID
			}
		}
	}
	plainPodResources(status, of)
	return *status
}

// plainPodResources mends the pod's own resources, which kubelets report from 1.36 on.
func plainPodResources(status *corev1.PodStatus, of *corev1.Pod) {
	if status.Resources == nil {
		return
	}
	if of.Spec.Containers[0].Resources.Limits.StorageEphemeral().Value() == protocol.DiskLimit {
		for _, list := range []corev1.ResourceList{status.AllocatedResources, status.Resources.Requests, status.Resources.Limits} {
			delete(list, corev1.ResourceEphemeralStorage)
		}
	}
	// This is how cgroup v1, which those kubelets refuse by default, says that there is no limit.
	const unlimited = 1 << 62
	if status.Resources.Limits.Memory().Value() > unlimited {
		delete(status.Resources.Limits, corev1.ResourceMemory)
	}
}

// withoutRepeats drops the writes that changed only what plainPodResources has taken out.
func withoutRepeats(writes []write) []write {
	return slices.CompactFunc(writes, func(a, b write) bool {
		a.T = b.T
		return a.Status.Resources != nil && equality.Semantic.DeepEqual(a, b)
	})
}

// plainNames gives the run's namespace, node, registry and volumes the names that the case has for them.
func plainNames(text string, of *corev1.Pod) string {
	pairs := []string{of.Namespace, corev1.NamespaceDefault, `\"` + protocol.VolumePrefix, `\"`}
	if of.Status.HostIP != "" {
		pairs = append(pairs, `"`+of.Status.HostIP+`"`, `"`+casesHostIP+`"`)
	}
	for _, found := range registryHost.FindAllStringSubmatch(text, -1) {
		pairs = append(pairs, found[1], casesRegistry)
	}
	return offerPrefix.ReplaceAllString(strings.NewReplacer(pairs...).Replace(text), "")
}
