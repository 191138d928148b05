package main

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
	return *status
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
