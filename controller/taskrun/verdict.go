package taskrun

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// podVerdict returns the run's final verdict, if the pod gives one.
func (d *derivation) podVerdict() (v verdict, ended bool) {
	steps := stepNames(d.pod)
	if !slices.ContainsFunc(steps, func(step string) bool { return !d.ranClean(step) }) {
		return verdict{metav1.ConditionTrue, Succeeded, "all steps have finished"}, true
	}
	if podstatus.Ended(d.pod) || d.pod.DeletionTimestamp != nil || slices.ContainsFunc(steps, d.died) {
		return failure(ReasonFailed, "%s", d.cause()), true
	}
	return d.startVerdict()
}

func (d *derivation) end(container string) *corev1.ContainerStateTerminated {
	return firstEnd(podstatus.Container(d.pod, container))
}

// lostCode is the exit code that a kubelet gives a container that it cannot find.
const lostCode = 137

// firstEnd returns how a container's one permitted run ended. The kubelet starts a container that
// the runtime has lost again, even under Never, and then only the restart count tells.
func firstEnd(c corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if c.RestartCount == 0 {
		return podstatus.Termination(c)
	}
	lost := &corev1.ContainerStateTerminated{
		Reason: podstatus.ContainerStatusUnknown, ExitCode: lostCode, Message: "the container was lost, and started again",
	}
	return cmp.Or(c.LastTerminationState.Terminated, lost)
}

func (d *derivation) ranClean(step string) bool { return d.end(step) != nil && !d.died(step) }

// died reports whether the container has ended in any way but by finishing its work.
func (d *derivation) died(container string) bool {
	end := d.end(container)
	return end != nil && (exitedBadly(end) || d.cutShort(container, end))
}

func exitedBadly(end *corev1.ContainerStateTerminated) bool {
	return end.ExitCode != 0 || end.Reason == podstatus.OOMKilled
}

// cutShort reports whether the container was told to stop. One that then exits 0 looks finished, and
// can make even an evicted pod Succeeded, with only the kubelet's Events to tell.
func (d *derivation) cutShort(container string, end *corev1.ContainerStateTerminated) bool {
	if !podstatus.EndedBeforeDeletion(d.pod, end) || d.event("Killing", "spec.containers{"+container+"}") != nil {
		return true
	}
	if eviction := d.event(podstatus.Evicted, ""); eviction != nil {
		return !end.FinishedAt.Before(&eviction.FirstTimestamp)
	}
	// The kubelet ended the pod at a time unknown, so only what was seen earlier is sure.
	return d.pod.Status.Reason != "" && !slices.ContainsFunc(d.run.Status.Steps, func(s StepState) bool {
		return s.Container == container && s.Terminated != nil
	})
}

func (d *derivation) event(reason, fieldPath string) *corev1.Event {
	for i, e := range d.events {
		if e.Reason == reason && e.InvolvedObject.FieldPath == fieldPath {
			return &d.events[i]
		}
	}
	return nil
}

// cause says why a pod did not get through its steps.
func (d *derivation) cause() string {
	if why, evicted := d.eviction(); evicted {
		return "the pod was evicted: " + why
	}
	for _, c := range d.pod.Spec.InitContainers {
		if d.failedItself(c.Name) {
			return "init " + d.blame(c.Name)
		}
	}
	for _, step := range stepNames(d.pod) {
		if d.failedItself(step) {
			return d.blame(step)
		}
	}
	switch steps := stepNames(d.pod); {
	case d.pod.Status.Message != "":
		return fmt.Sprintf("the pod failed: %s: %s", cmp.Or(d.pod.Status.Reason, "Failed"), d.pod.Status.Message)
	case d.pod.DeletionTimestamp != nil:
		return fmt.Sprintf("pod %q was deleted before its steps finished", d.pod.Name)
	case slices.ContainsFunc(steps, d.died):
		return fmt.Sprintf("container %q was stopped before it finished", steps[slices.IndexFunc(steps, d.died)])
	default:
		return "the pod ended before its steps finished, and gives no reason"
	}
}

func (d *derivation) eviction() (why string, evicted bool) {
	if d.pod.Status.Reason == podstatus.Evicted {
		return podstatus.Evicted + ": " + d.pod.Status.Message, true
	}
	if e := d.event(podstatus.Evicted, ""); e != nil {
		return podstatus.Evicted + ": " + e.Message, true
	}
	c := podstatus.Condition(d.pod, corev1.DisruptionTarget)
	return c.Reason + ": " + c.Message, c.Status == corev1.ConditionTrue
}

// failedItself leaves out an exit that the pod's deletion brought about.
func (d *derivation) failedItself(container string) bool {
	end := d.end(container)
	return end != nil && exitedBadly(end) && (end.Reason == podstatus.OOMKilled || podstatus.EndedBeforeDeletion(d.pod, end))
}

func (d *derivation) blame(container string) string {
	end := d.end(container)
	return fmt.Sprintf("container %q exited with code %d (%s, image %q); for its logs run: kubectl logs -n %s %s -c %s",
		container, end.ExitCode, cmp.Or(end.Reason, "Error"), imageOf(d.pod, container), d.pod.Namespace, d.pod.Name, container)
}

// startVerdict fails a run with a container that cannot start. The kubelet would try for ever.
func (d *derivation) startVerdict() (v verdict, ended bool) {
	c, stuck := podstatus.WaitingFor(d.pod, podstatus.InvalidImageName, podstatus.ErrImageNeverPull, podstatus.CreateContainerConfigError)
	if !stuck {
		c, stuck = podstatus.WaitingFor(d.pod, podstatus.ImagePullBackOff)
		stuck = stuck && d.alarm.Due(pullsBegan(d.pod).Add(d.cfg.ImagePullGraceOf(d.run)), d.now)
	}
	if !stuck {
		return verdict{}, false
	}
	waiting, reason := c.State.Waiting, ReasonImagePullFailed
	if waiting.Reason == podstatus.CreateContainerConfigError {
		reason = ReasonConfigError
	}
	return failure(reason, "container %q (image %q) cannot start: %s: %s",
		c.Name, imageOf(d.pod, c.Name), waiting.Reason, waiting.Message), true
}

// pullsBegan is when the kubelet turned to the containers that it now works on.
func pullsBegan(pod *corev1.Pod) time.Time {
	return cmp.Or(podstatus.Condition(pod, corev1.PodInitialized).LastTransitionTime, pod.CreationTimestamp).Time
}
