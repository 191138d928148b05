package incident

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// addEphemeral adds the pod's ephemeral containers as soon as it exists, since it may not last long.
func (p *planner) addEphemeral() {
	var added []scenarios.Fields
	for _, s := range p.incident.Status.EphemeralContainerStatuses {
		var script kubeletfake.ContainerScript
		switch waiting := s.State.Waiting; {
		case s.State.Terminated != nil:
			script.Runs = []kubeletfake.Run{runEnding(s.State.Terminated)}
		case waiting != nil && failsToPull(waiting):
			script.Pull = &kubeletfake.Pull{Error: cmp.Or(pullError(waiting.Message), kubeletfake.PullNotFound)}
		case s.State.Running != nil && p.ending != noEnding:
			script.OnTerm = &kubeletfake.OnTerm{Ignore: true}
		}
		p.setScript(s.Name, script)
		image, specs := s.Image, p.incident.Spec.EphemeralContainers
		if i := slices.IndexFunc(specs, func(c corev1.EphemeralContainer) bool { return c.Name == s.Name }); i >= 0 {
			image = specs[i].Image
		}
		added = append(added, scenarios.Fields{"name": s.Name, "image": cmp.Or(image, "busybox")})
		if s.State.Waiting == nil {
			awaited := corev1.ContainerStatus{Name: s.Name, State: s.State}
			p.settled.EphemeralContainerStatuses = append(p.settled.EphemeralContainerStatuses, awaited)
		}
	}
	if added != nil {
		step := patchSpec(scenarios.Fields{"ephemeralContainers": added})
		step.Patch.Subresource = "ephemeralcontainers"
		p.then(step)
	}
}
