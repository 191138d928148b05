package taskruntest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/controller/taskrun"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

func causes() []properties.Invariant {
	return []properties.Invariant{
		{
			Name: "failure-is-reported",
			Guarantee: "A dead step, a failed or deleted pod, a container that cannot start " +
				"or a cancellation ends the run within a minute.",
			Eventually: failureIsReported,
			Within:     targetkit.ResponseTime,
		},
		{
			Name:      "success-means-clean-steps",
			Guarantee: "A run succeeds only if every step ran to a clean exit 0.",
			Monitor:   func() properties.Check { return onVerdict(metav1.ConditionTrue, (*history).allowsSuccess) },
		},
		{
			Name:      "failure-has-a-cause",
			Guarantee: "A run fails only for something that happened to it, and the message says what.",
			Monitor:   func() properties.Check { return onVerdict(metav1.ConditionFalse, (*history).explainsFailure) },
		},
	}
}

func unclean(end *corev1.ContainerStateTerminated) bool {
	return end != nil && (end.ExitCode != 0 || end.Reason == podstatus.OOMKilled)
}

func configOf(s *properties.State) taskrun.Config {
	config, _ := targetkit.Configure(taskrun.DefaultConfig(), s.Option) // The controller has refused a bad option.
	return config
}

func failureIsReported(s *properties.State) error {
	run := subject(s)
	pod, exists := targetkit.Pod(s, run.Status.PodUID)
	switch {
	case !owedAVerdict(run):
		return nil
	case run.Spec.Cancelled:
		return errors.New("it was cancelled, and has no verdict")
	case pod == nil:
		return nil
	case !exists || pod.DeletionTimestamp != nil || podstatus.Ended(pod):
		return fmt.Errorf("pod %s has ended or was deleted, and there is no verdict", pod.Name)
	}
	for _, c := range pod.Spec.Containers {
		if isStep(c) && unclean(endOf(pod, c.Name)) {
			return fmt.Errorf("container %s has died, and there is no verdict", c.Name)
		}
	}
	c, stuck := podstatus.WaitingFor(pod, podstatus.InvalidImageName, podstatus.CreateContainerConfigError, podstatus.ImagePullBackOff)
	if stuck && (c.State.Waiting.Reason != podstatus.ImagePullBackOff ||
		pastGrace(s, podstatus.Condition(pod, corev1.PodInitialized).LastTransitionTime)) {
		return fmt.Errorf("container %s waits with %s, and there is no verdict", c.Name, c.State.Waiting.Reason)
	}
	return nil
}

func pastGrace(s *properties.State, since metav1.Time) bool {
	grace := configOf(s).ImagePullGrace
	if own := subject(s).Spec.ImagePullGrace; own != nil {
		grace = *own
	}
	return !s.Now().Before(since.Add(grace.Duration))
}

// history is what has really happened to a run's pod, whatever its status lets the controller see.
type history struct {
	pod *corev1.Pod
	// stop is when the pod was first deleted, evicted or had its sandbox killed.
	stop time.Time
	// overLimit says that the kubelet will evict it, as soon as that runs.
	overLimit bool
	// ends holds how each container first ended, and finished those that did so before the stop.
	ends     map[string]*corev1.ContainerStateTerminated
	finished map[string]bool
	// waited holds the reasons for which containers could not start.
	waited map[string]bool
}

// onVerdict keeps a history, and asks judge about it when the run gets a verdict of that status.
func onVerdict(status metav1.ConditionStatus, judge func(*history, *properties.State) error) properties.Check {
	h := &history{ends: map[string]*corev1.ContainerStateTerminated{}, finished: map[string]bool{}, waited: map[string]bool{}}
	return func(s *properties.State) error {
		h.record(s)
		previous := trace.As[taskrun.TaskRun](s.Previous())
		if previous == nil || previous.Done() || subject(s).Verdict().Status != status {
			return nil
		}
		return judge(h, s)
	}
}

func (h *history) record(s *properties.State) {
	before, after := s.PodChange()
	if after != nil {
		if before == nil {
			h.stop, h.overLimit = time.Time{}, false
			clear(h.ends)
			clear(h.finished)
		}
		h.pod = after
	}
	if h.pod == nil {
		return
	}
	fault := s.Entry.Fault
	ofPod := fault != nil && fault.UID == h.pod.UID
	h.overLimit = h.overLimit || ofPod && strings.HasPrefix(fault.Kind, "evict/kubelet")
	struck := ofPod && fault.Kind == "kill/sandbox" || h.overLimit && !s.NodeDown(h.pod.Spec.NodeName)
	if h.stop.IsZero() && (struck || after != nil && (after.DeletionTimestamp != nil || s.Entry.Type == trace.Deleted)) {
		h.stop = s.Now()
	}
	if after != nil {
		h.recordContainers()
	}
}

func (h *history) recordContainers() {
	for _, c := range podstatus.Containers(h.pod) {
		if end := podstatus.Termination(c); end != nil && h.ends[c.Name] == nil {
			h.ends[c.Name], h.finished[c.Name] = end, targetkit.EndedBefore(h.stop, h.pod, end)
		}
		if waiting := c.State.Waiting; waiting != nil {
			h.waited[waiting.Reason] = true
		}
	}
}

func (h *history) allowsSuccess(*properties.State) error {
	if h.pod == nil {
		return errors.New("it succeeded without a pod")
	}
	for _, c := range h.pod.Spec.Containers {
		switch end := h.ends[c.Name]; {
		case !isStep(c):
		case end == nil:
			return fmt.Errorf("it succeeded, and container %s has not ended", c.Name)
		case unclean(end):
			return fmt.Errorf("it succeeded, and container %s ended with %s, code %d", c.Name, end.Reason, end.ExitCode)
		case !h.finished[c.Name]:
			return fmt.Errorf("it succeeded, and container %s was cut short", c.Name)
		}
	}
	return nil
}

func (h *history) explainsFailure(s *properties.State) error {
	run := subject(s)
	v := run.Verdict()
	var explained bool
	switch v.Reason {
	case taskrun.ReasonCancelled:
		explained = run.Spec.Cancelled
	case taskrun.ReasonTimeout:
		explained = timedOut(s, run)
	case taskrun.ReasonConfigError:
		explained = h.waited[podstatus.CreateContainerConfigError]
	case taskrun.ReasonImagePullFailed:
		explained = h.waited[podstatus.InvalidImageName] || h.waited[podstatus.ErrImageNeverPull] ||
			h.waited[podstatus.ImagePullBackOff] && pastGrace(s, h.pod.CreationTimestamp)
	case taskrun.ReasonPodCreationFailed:
		// The trace does not hold refused requests, but it does hold what makes one worth repeating.
		explained = h.pod == nil && !strings.Contains(v.Message, "already exists")
	case taskrun.ReasonFailed:
		explained = h.pod != nil && h.blames(v.Message)
	}
	if !explained {
		return fmt.Errorf("it failed with %s: %q, which is not what happened to it", v.Reason, v.Message)
	}
	return nil
}

func timedOut(s *properties.State, run *taskrun.TaskRun) bool {
	limit := configOf(s).Timeout
	if run.Spec.Timeout != nil {
		limit = *run.Spec.Timeout
	}
	return limit.Duration > 0 && !s.Now().Before(run.CreationTimestamp.Add(limit.Duration))
}

// blames reports whether message names a container that failed, or else the pod's own trouble.
// A step is to blame only if no earlier one had failed by itself when it did.
func (h *history) blames(message string) bool {
	var earlier []*corev1.ContainerStateTerminated
	for i, c := range slices.Concat(h.pod.Spec.InitContainers, h.pod.Spec.Containers) {
		end := h.ends[c.Name]
		if strings.HasSuffix(message, "-c "+c.Name) {
			first := func(e *corev1.ContainerStateTerminated) bool { return e.FinishedAt.Before(&end.FinishedAt) }
			return (i < len(h.pod.Spec.InitContainers) || isStep(c)) && unclean(end) &&
				strings.Contains(message, fmt.Sprintf("code %d", end.ExitCode)) && !slices.ContainsFunc(earlier, first)
		}
		if unclean(end) && h.finished[c.Name] && !end.FinishedAt.IsZero() {
			earlier = append(earlier, end)
		}
	}
	return !h.stop.IsZero() || h.pod.Status.Phase == corev1.PodFailed && (len(earlier) == 0 || strings.Contains(message, "evicted"))
}
