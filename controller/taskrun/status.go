package taskrun

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// observation is everything that one pass knows.
type observation struct {
	now time.Time
	run *TaskRun
	pod *corev1.Pod // nil if the run has none
	// events are the pod's. They are read only once a step or the pod has ended.
	events []corev1.Event
	// refusal is why the API server will not take the run's pod.
	refusal *verdict
}

// verdict is a value of the Succeeded condition.
type verdict struct {
	status          metav1.ConditionStatus
	reason, message string
}

func ongoing(reason, message string) verdict {
	return verdict{metav1.ConditionUnknown, reason, message}
}

func failure(reason, format string, args ...any) verdict {
	return verdict{metav1.ConditionFalse, reason, fmt.Sprintf(format, args...)}
}

// derivation works out a run's next status from an observation, and touches nothing else.
type derivation struct {
	observation
	cfg   Config
	next  *TaskRun // a copy of the run, which gets the new status
	alarm kube.Alarm
}

func derive(seen observation, cfg Config) *derivation {
	d := &derivation{observation: seen, cfg: cfg, next: seen.run.DeepCopy()}
	if seen.run.Done() {
		d.closeSteps()
		return d
	}
	if d.next.Status.StartTime == nil {
		d.next.Status.StartTime = new(metav1.NewTime(d.now).Rfc3339Copy())
	}
	d.recordPod()
	d.conclude(d.judge())
	return d
}

func (d *derivation) recordPod() {
	if d.pod == nil {
		return
	}
	status := &d.next.Status
	status.PodName, status.PodUID, status.Steps = d.pod.Name, d.pod.UID, nil
	for i, name := range stepNames(d.pod) {
		c := podstatus.Container(d.pod, name)
		if end := firstEnd(c); end != nil {
			c.State = corev1.ContainerState{Terminated: end}
		}
		// The cache may be behind what a live read showed earlier.
		if was := d.run.Status.Steps; i < len(was) && stateOrder(was[i].ContainerState) > stateOrder(c.State) {
			c.State = was[i].ContainerState
		}
		status.Steps = append(status.Steps, StepState{strings.TrimPrefix(name, StepPrefix), name, *c.State.DeepCopy()})
	}
}

// stateOrder ranks the states that a step goes through.
func stateOrder(s corev1.ContainerState) int {
	switch {
	case s.Terminated != nil:
		return 3
	case s.Running != nil:
		return 2
	case s.Waiting != nil:
		return 1
	default:
		return 0
	}
}

// closeSteps ends the steps that the verdict overtook, once none is running any more. It does not
// copy their containers' states, which by then may be those of the image that stopped them.
func (d *derivation) closeSteps() {
	running := func(c corev1.ContainerStatus) bool { return c.State.Running != nil }
	if d.pod != nil && !podstatus.Ended(d.pod) && slices.ContainsFunc(podstatus.Containers(d.pod), running) {
		return
	}
	for i, step := range d.next.Status.Steps {
		if step.Running != nil {
			d.next.Status.Steps[i].ContainerState = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
				ExitCode:   1,
				Reason:     d.run.Verdict().Reason,
				Message:    "the run ended before this step did",
				StartedAt:  step.Running.StartedAt,
				FinishedAt: d.run.Verdict().LastTransitionTime,
			}}
		}
	}
}

// maxMessage is the longest message that the CRD accepts in a condition.
const maxMessage = 32768

func (d *derivation) conclude(v verdict) {
	meta.SetStatusCondition(&d.next.Status.Conditions, metav1.Condition{
		Type:               Succeeded,
		Status:             v.status,
		Reason:             v.reason,
		Message:            strings.ToValidUTF8(v.message[:min(len(v.message), maxMessage)], ""),
		LastTransitionTime: metav1.NewTime(d.now),
	})
	if d.next.Done() && d.next.Status.CompletionTime == nil {
		d.next.Status.CompletionTime = new(metav1.NewTime(d.now))
	}
}

// judge puts what the steps did before a cancellation or a time-out, since the controller may be
// learning of it late.
func (d *derivation) judge() verdict {
	if d.pod != nil {
		if v, ended := d.podVerdict(); ended {
			return v
		}
	}
	limit := d.cfg.TimeoutOf(d.run)
	switch {
	case d.run.Spec.Cancelled:
		return failure(ReasonCancelled, "TaskRun %q was cancelled", d.run.Name)
	case d.pod == nil && d.run.Status.PodUID != "":
		return failure(ReasonFailed, "pod %q was deleted before its steps were seen to finish", d.run.Status.PodName)
	case limit > 0 && d.alarm.Due(d.next.Status.StartTime.Add(limit), d.now):
		return failure(ReasonTimeout, "TaskRun %q timed out: it did not finish within %s", d.run.Name, limit)
	case d.refusal != nil:
		return *d.refusal
	case d.pod == nil:
		return ongoing(ReasonPending, "the pod has not been created yet")
	case d.pod.Status.Phase == corev1.PodRunning || d.run.Verdict().Reason == ReasonRunning:
		return ongoing(ReasonRunning, "not all steps have finished")
	default:
		return pending(d.pod)
	}
}

func pending(pod *corev1.Pod) verdict {
	scheduled := podstatus.Condition(pod, corev1.PodScheduled)
	if scheduled.Reason == corev1.PodReasonUnschedulable && lacksResources(scheduled.Message) {
		return ongoing(ReasonExceededNodeResources, "the pod exceeds the available resources: "+scheduled.Message)
	}
	return ongoing(ReasonPending, whyPending(pod))
}

// lacksResources reads the scheduler's message, since it gives no reason of its own for this.
func lacksResources(message string) bool {
	return strings.Contains(message, "Insufficient ") || strings.Contains(message, "Too many pods")
}

func whyPending(pod *corev1.Pod) string {
	for _, c := range podstatus.Containers(pod) {
		if waiting := c.State.Waiting; waiting != nil && waiting.Message != "" {
			return fmt.Sprintf("container %q is waiting: %s: %s", c.Name, waiting.Reason, waiting.Message)
		}
	}
	for _, c := range pod.Status.Conditions {
		if c.Status != corev1.ConditionTrue {
			return strings.TrimSuffix(fmt.Sprintf("pod condition %s is %s: %s", c.Type, c.Status, c.Message), ": ")
		}
	}
	if pod.Status.Message != "" {
		return pod.Status.Message
	}
	return "the pod is pending"
}
