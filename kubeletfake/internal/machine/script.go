package machine

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/script"
)

// Script says how a pod's containers behave. kubeletfake.PodScript is one.
type Script interface {
	// For returns a container's script, given the image that it has now.
	For(pod *corev1.Pod, container string) script.ContainerScript
	// NextRun says how a start goes. Both counts leave this start out: starts is of all earlier
	// ones, startsOfImage of those with the present image.
	NextRun(pod *corev1.Pod, container string, starts, startsOfImage int) script.Run
	// ForVolume says how the mounting of a volume goes, if that is scripted.
	ForVolume(name string) (script.Setup, bool)
}

func (p *Pod) nextProcess(pod *corev1.Pod, container string, starts, startsOfImage int) script.Process {
	return script.Process{Container: p.Script.For(pod, container), Run: p.Script.NextRun(pod, container, starts, startsOfImage)}
}
