package taskruntest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/controller/taskrun"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// The rules restate the controller's promises in their own terms. They call none of its logic, or a
// mistake in it would excuse itself.
func rules() properties.Rules {
	return properties.Rules{
		Phase: phase,
		Transitions: map[string][]string{
			"Pending": {"Running", "Succeeded", "Failed"},
			"Running": {"Succeeded", "Failed"},
		},
		Terminal: []string{"Succeeded", "Failed"},
		Settled:  []string{"Succeeded", "Failed"},
		Sticky:   []properties.Sticky{{Name: "completion-time-stays", Field: "status.completionTime"}},
		Invariants: append([]properties.Invariant{
			{Name: "verdict-stays", Guarantee: "The verdict never changes, nor does its reason or message.", Always: verdictStays},
			{Name: "one-pod", Guarantee: "No two pods of a run exist at once.", Always: onePod},
			{
				Name:      "steps-start-once",
				Guarantee: "At most one pod ever gets the annotation, after its UID is recorded and its sidecars are ready or have ended.",
				Always:    stepsStartOnce,
			},
			{
				Name:       "steps-start",
				Guarantee:  "The steps start within a minute of every sidecar being ready or having ended.",
				Eventually: stepsStart,
				Within:     targetkit.ResponseTime,
			},
			{
				Name:       "success-is-reported",
				Guarantee:  "A run has its verdict within a minute of its last step's end.",
				Eventually: successIsReported,
				Within:     targetkit.ResponseTime,
			},
			{
				Name:       "finished-run-is-stopped",
				Guarantee:  "No container of a finished run is left running.",
				Eventually: finishedRunIsStopped,
			},
		}, causes()...),
	}
}

func phase(o *trace.Object) string {
	switch v := trace.As[taskrun.TaskRun](o).Verdict(); {
	case v.Status == "":
		return ""
	case v.Status == metav1.ConditionTrue:
		return "Succeeded"
	case v.Status == metav1.ConditionFalse:
		return "Failed"
	case v.Reason == taskrun.ReasonRunning:
		return "Running"
	default:
		return "Pending"
	}
}

func subject(s *properties.State) *taskrun.TaskRun { return trace.As[taskrun.TaskRun](s.Object) }

// owedAVerdict reports whether the controller should still be working on the run.
func owedAVerdict(run *taskrun.TaskRun) bool { return !run.Done() && run.DeletionTimestamp == nil }

func isStep(c corev1.Container) bool { return strings.HasPrefix(c.Name, taskrun.StepPrefix) }

func endOf(pod *corev1.Pod, container string) *corev1.ContainerStateTerminated {
	return podstatus.Termination(podstatus.Container(pod, container))
}

func annotated(pod *corev1.Pod) bool {
	return pod != nil && pod.Annotations[taskrun.ReadyAnnotation] != ""
}

func awaitsASidecar(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return !isStep(c) && !podstatus.Container(pod, c.Name).Ready && endOf(pod, c.Name) == nil
	})
}

func verdictStays(s *properties.State) error {
	previous := trace.As[taskrun.TaskRun](s.Previous())
	if previous == nil || !previous.Done() {
		return nil
	}
	was, is := previous.Verdict(), subject(s).Verdict()
	if was.Status != is.Status || was.Reason != is.Reason || was.Message != is.Message {
		return fmt.Errorf("it was %s (%s: %q), and became %s (%s: %q)",
			was.Status, was.Reason, was.Message, is.Status, is.Reason, is.Message)
	}
	return nil
}

func onePod(s *properties.State) error {
	if pods := s.Pods(); len(pods) > 1 {
		return fmt.Errorf("it has the pods %s and %s", pods[0].Name, pods[1].Name)
	}
	return nil
}

func stepsStartOnce(s *properties.State) error {
	before, after := s.PodChange()
	switch {
	case annotated(before) || !annotated(after) || s.Entry.Actor != trace.ActorController:
		return nil
	case subject(s).Status.PodUID != after.UID:
		return fmt.Errorf("pod %s got the annotation before its UID was recorded", after.Name)
	case after.Status.Phase != corev1.PodRunning || awaitsASidecar(after):
		return fmt.Errorf("pod %s got the annotation before its sidecars were ready", after.Name)
	case slices.ContainsFunc(s.AllPods(), func(pod *corev1.Pod) bool { return pod.UID != after.UID && annotated(pod) }):
		return fmt.Errorf("pod %s is the second to get the annotation", after.Name)
	default:
		return nil
	}
}

func stepsStart(s *properties.State) error {
	for _, pod := range s.Pods() {
		if owedAVerdict(subject(s)) && pod.Status.Phase == corev1.PodRunning && !annotated(pod) && !awaitsASidecar(pod) {
			return fmt.Errorf("the steps of pod %s still wait for the annotation", pod.Name)
		}
	}
	return nil
}

func successIsReported(s *properties.State) error {
	for _, pod := range s.Pods() {
		unfinished := func(c corev1.Container) bool { return isStep(c) && endOf(pod, c.Name) == nil }
		if owedAVerdict(subject(s)) && !slices.ContainsFunc(pod.Spec.Containers, unfinished) {
			return errors.New("every step has ended, and there is no verdict")
		}
	}
	return nil
}

func finishedRunIsStopped(s *properties.State) error {
	for _, pod := range s.Pods() {
		if !subject(s).Done() || podstatus.Ended(pod) || s.NodeDown(pod.Spec.NodeName) {
			continue
		}
		for _, c := range podstatus.Containers(pod) {
			if c.State.Running != nil {
				return fmt.Errorf("the run has %s, and container %s of pod %s still runs", s.Phase, c.Name, pod.Name)
			}
		}
	}
	return nil
}
