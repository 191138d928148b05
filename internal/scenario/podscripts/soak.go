package podscripts

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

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

	script kubeletfake.PodScript
	// shows reports whether the script has had its effect on a pod. Where no status tells, event is the reason of the Event that does.
	shows func(*corev1.Pod) bool
	event string
}

// slowness is long enough to overlap other faults.
const slowness = 5 * time.Second

var (
	failedPull = SoakForm{
		Name: "pull/error", Suffix: "-nopull", shows: failsToPull,
		script: ofAll(kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound, Times: 1}}),
	}
	slowPull = SoakForm{
		Name: "pull/slow", Suffix: "-slowpull", shows: hasStarted,
		script: ofAll(kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Takes: slowness}}),
	}
	slowStop = SoakForm{
		Name: "onTerm/slow", Suffix: "-slowstop", shows: isStopping,
		script: ofAll(kubeletfake.ContainerScript{OnTerm: &kubeletfake.OnTerm{After: slowness, Exit: verbs.TerminatedCode}}),
	}
	limitedPull = SoakForm{
		Name: "pull/rateLimited", Suffix: "-limited", shows: failsToPull,
		script: ofAll(kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Error: kubeletfake.PullRateLimited, Times: 1}}),
	}
	failedSandbox = SoakForm{
		Name: "sandbox/error", Suffix: "-nonet", event: "FailedCreatePodSandBox",
		script: kubeletfake.PodScript{Sandbox: &kubeletfake.Setup{Error: noAddresses, Times: 1}},
	}
	failedMount = SoakForm{
		Name: "volumes/error", Suffix: "-nomount", event: "FailedMount",
		script: kubeletfake.PodScript{Volumes: map[string]kubeletfake.Setup{"*": {Error: mountTimesOut, Times: 3}}},
	}
)

func ofAll(script kubeletfake.ContainerScript) kubeletfake.PodScript {
	return kubeletfake.PodScript{Containers: map[string]kubeletfake.ContainerScript{"*": script}}
}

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
	if f.event != "" {
		if c.Type != trace.Added || c.Object.GroupKind() != (schema.GroupKind{Kind: "Event"}) {
			return false
		}
		event := trace.As[corev1.Event](c.Object)
		return event.Reason == f.event && strings.Contains(event.InvolvedObject.Name, f.Suffix)
	}
	pod := c.Object.Pod()
	return pod != nil && strings.Contains(pod.Name, f.Suffix) && f.shows(pod) && (c.Previous == nil || !f.shows(c.Previous.Pod()))
}

// Script returns the form as an entry of "pods".
func (f SoakForm) Script() kubeletfake.PodScript {
	f.script.Match.Name = "*" + f.Suffix + "*"
	return f.script
}
