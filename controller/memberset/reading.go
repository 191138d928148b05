package memberset

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// replacedRunPrefix, with a container's name, is a pod annotation that is written together with a new
// image. It holds the id of the run that the update ends.
const replacedRunPrefix = "replaced.podsim.test/"

// reading is a member's pod, with its containers sorted by what they mean to the member.
type reading struct {
	*corev1.Pod
	// A container that is being updated in place is neither core nor a sidecar meanwhile.
	core, sidecars, updating []corev1.ContainerStatus
}

func read(pod *corev1.Pod, group Group) reading {
	r := reading{Pod: pod}
	for _, spec := range pod.Spec.Containers {
		switch c := podstatus.Container(pod, spec.Name); {
		case r.wasReplaced(c.Name, c.ContainerID):
			r.updating = append(r.updating, c)
		case group.isCore(c.Name):
			r.core = append(r.core, c)
		default:
			r.sidecars = append(r.sidecars, c)
		}
	}
	return r
}

func (r reading) wasReplaced(container, run string) bool {
	return run != "" && r.Annotations[replacedRunPrefix+container] == run
}

// vital lists the containers whose failure is the member's.
func (r reading) vital() []corev1.ContainerStatus {
	return slices.Concat(r.Status.InitContainerStatuses, r.core)
}

func (r reading) isInit(container string) bool {
	return slices.ContainsFunc(r.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == container })
}

// isTermination is false for an init container that did its job, and for a run that an update ended.
func (r reading) isTermination(container string, end *corev1.ContainerStateTerminated) bool {
	return end != nil && !r.wasReplaced(container, end.ContainerID) && (end.ExitCode != 0 || !r.isInit(container))
}

// stoppedBy returns the end of a container that is not running. One that the runtime lost shows as waiting.
func stoppedBy(c corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if c.State.Running != nil {
		return nil
	}
	return podstatus.Termination(c)
}

func (r reading) willRestart(end *corev1.ContainerStateTerminated) bool {
	policy := r.Spec.RestartPolicy
	restarts := policy == corev1.RestartPolicyAlways || (policy == corev1.RestartPolicyOnFailure && end.ExitCode != 0)
	return restarts && r.DeletionTimestamp == nil
}

func (r reading) coreReady() bool {
	return len(r.core) > 0 && !slices.ContainsFunc(r.core, func(c corev1.ContainerStatus) bool { return !c.Ready })
}

func (r reading) server() corev1.ContainerStatus { return podstatus.Container(r.Pod, ServerContainer) }

// serverRuns does not believe a container that pod GC left looking alive.
func (r reading) serverRuns() bool { return r.server().State.Running != nil && !podstatus.Ended(r.Pod) }

// ending is why a member is Terminated.
type ending struct{ reason, message string }

// ending judges what the pod shows by itself. It is nil while the pod may yet serve.
func (r reading) ending() *ending {
	if podstatus.Ended(r.Pod) {
		return r.terminalEnding()
	}
	for _, c := range r.vital() {
		// A new sandbox makes an init container that did its job run again, and back off, through no fault of its own.
		if last := podstatus.Termination(c); r.isInit(c.Name) && last != nil && last.ExitCode == 0 {
			continue
		}
		if w := c.State.Waiting; w != nil && w.Reason == podstatus.CrashLoopBackOff {
			return &ending{ReasonFailed, fmt.Sprintf("Container %s is in %s", c.Name, w.Reason)}
		}
		if end := stoppedBy(c); r.isTermination(c.Name, end) && !r.willRestart(end) {
			return r.exitEnding()
		}
	}
	return nil
}

func (r reading) terminalEnding() *ending {
	switch {
	case r.Status.Phase == corev1.PodSucceeded:
		return &ending{ReasonSucceeded, "The pod succeeded"}
	case r.Status.Reason != "":
		return &ending{ReasonFailed, fmt.Sprintf("The pod failed: %s: %s", r.Status.Reason, r.Status.Message)}
	default:
		return &ending{ReasonFailed, cmp.Or(r.describeExit(), "The pod failed")}
	}
}

func (r reading) exitEnding() *ending {
	unfinished := func(c corev1.ContainerStatus) bool {
		return c.State.Terminated == nil || c.State.Terminated.ExitCode != 0
	}
	if slices.ContainsFunc(r.core, unfinished) {
		return &ending{ReasonFailed, r.describeExit()}
	}
	return &ending{ReasonSucceeded, "All core containers exited with code 0"}
}

// describeExit names the first vital container that failed, else the last that exited; it is empty if none has.
func (r reading) describeExit() string {
	var text string
	for _, c := range r.vital() {
		if end := stoppedBy(c); r.isTermination(c.Name, end) {
			text = fmt.Sprintf("Container %s exited with code %d (%s)", c.Name, end.ExitCode, end.Reason)
			if end.ExitCode != 0 {
				break
			}
		}
	}
	return text
}

// deadSidecar returns when a sidecar ended that the kubelet will not start again.
// A new image does not bring back one that had ended before the kubelet heard of it.
func (r reading) deadSidecar() (time.Time, bool) {
	for _, c := range slices.Concat(r.sidecars, r.updating) {
		if end := c.State.Terminated; end != nil && !r.willRestart(end) {
			return end.FinishedAt.Time, true
		}
	}
	return time.Time{}, false
}

// initFailure returns how the named init container failed, unless it has succeeded since or was only cut short.
func (r reading) initFailure(container string) *corev1.ContainerStateTerminated {
	end := podstatus.Termination(podstatus.Container(r.Pod, container))
	if end == nil || end.ExitCode == 0 || !podstatus.EndedBeforeDeletion(r.Pod, end) {
		return nil
	}
	return end
}

func (r reading) needsUpgrade() bool {
	end := r.initFailure(VersionCheckContainer)
	return end != nil && end.ExitCode == UpgradeRequiredCode
}
