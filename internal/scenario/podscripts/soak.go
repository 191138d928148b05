package podscripts

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// A SoakForm is a script for the pods of any object whose name ends in its suffix. A soak's scripts are fixed when it
// begins, so it picks one by naming an object. That relies on controllers naming pods after their owners.
type SoakForm struct {
	// Name is what a soak's weights and report call it.
	Name, Suffix string

	script kubeletfake.ContainerScript
	// shows reports whether the script has had its effect on a pod.
	shows func(*corev1.Pod) bool
}

// slowness is long enough to overlap other faults.
const slowness = 5 * time.Second

var (
	failedPull = SoakForm{
		Name: "pull/error", Suffix: "-nopull", shows: failsToPull,
		script: kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound, Times: 1}},
	}
	slowPull = SoakForm{
		Name: "pull/slow", Suffix: "-slowpull", shows: hasStarted,
		script: kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Takes: slowness}},
	}
	slowStop = SoakForm{
		Name: "onTerm/slow", Suffix: "-slowstop", shows: isStopping,
		script: kubeletfake.ContainerScript{OnTerm: &kubeletfake.OnTerm{After: slowness, Exit: verbs.TerminatedCode}},
	}
)

// SoakForms returns those of every kind.
func SoakForms() (all []SoakForm) {
	for _, kind := range Kinds {
		all = append(all, kind.SoakForms...)
	}
	return all
}

func failsToPull(pod *corev1.Pod) bool {
	return slices.ContainsFunc(podfacts.Containers(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && (c.State.Waiting.Reason == "ErrImagePull" || c.State.Waiting.Reason == "ImagePullBackOff")
	})
}

func hasStarted(pod *corev1.Pod) bool {
	return slices.ContainsFunc(podfacts.Containers(pod), func(c corev1.ContainerStatus) bool { return c.ContainerID != "" })
}

func isStopping(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && slices.ContainsFunc(podfacts.Containers(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Running != nil
	})
}

// Fired reports whether a change is the first to show the script's effect.
func (f SoakForm) Fired(c trace.Change) bool {
	pod := c.Object.Pod()
	return pod != nil && strings.Contains(pod.Name, f.Suffix) && f.shows(pod) && (c.Previous == nil || !f.shows(c.Previous.Pod()))
}

// Script returns the form as an entry of "pods".
func (f SoakForm) Script() kubeletfake.PodScript {
	return kubeletfake.PodScript{
		Match:      kubeletfake.Match{Name: "*" + f.Suffix + "*"},
		Containers: map[string]kubeletfake.ContainerScript{"*": f.script},
	}
}
