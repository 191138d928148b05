package devworkspace

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// task is what a pass has to do, going by the spec and the stored phase.
type task int

const (
	taskBegin     task = iota // enter Starting afresh
	taskRun                   // bring everything up, and keep it up
	taskStop                  // enter Stopping
	taskTerminate             // enter Terminating
	taskHold                  // leave a failing pod for a person to look at
	taskDrain                 // scale to zero, and keep it there
)

func taskFor(ws *DevWorkspace, cfg Config, now time.Time) task {
	phase := ws.Status.Phase
	active := phase == Starting || phase == Running
	switch {
	case phase == Terminating:
		return taskDrain
	case ws.DeletionTimestamp != nil:
		return taskTerminate
	case phase == Failing && now.Before(debugUntil(ws, cfg)):
		return taskHold
	case phase == Failing:
		return taskDrain
	case active && ws.Spec.Started:
		return taskRun
	case active:
		return taskStop
	case ws.Spec.Started:
		return taskBegin
	default:
		return taskDrain
	}
}

// debugUntil is when a failing workspace's pod is let go; zero if nobody asked to keep it.
func debugUntil(ws *DevWorkspace, cfg Config) time.Time {
	if ws.Annotations[DebugAnnotation] != "true" || !ws.Spec.Started {
		return time.Time{}
	}
	return ws.Status.Condition(FailedStart).LastTransitionTime.Add(cfg.ProgressTimeout.Duration)
}

// nextStatus derives the status that follows from a pass's report. It is pure.
func nextStatus(ws *DevWorkspace, todo task, found report, cfg Config, now time.Time) Status {
	at := metav1.NewTime(now).Rfc3339Copy()
	before := &ws.Status
	if todo == taskBegin {
		before = &Status{}
	}
	next := *before.DeepCopy()
	if found.mainURL != "" || found.conditions[RoutingReady].Status == corev1.ConditionTrue {
		next.MainURL = found.mainURL
	}
	next.Conditions = mergeConditions(before, found.conditions, at)
	next.Phase = nextPhase(before.Phase, todo, &next, found)
	next.trackProgress(before.Phase, at)

	if before.Phase == Starting && next.Phase == Starting {
		if cause := startFailure(&next, found, cfg, now); cause != nil {
			next.Phase = Failing
			found.observe(FailedStart, corev1.ConditionTrue, cause.reason, cause.message)
			next.Conditions = mergeConditions(before, found.conditions, at)
		}
	}
	next.Message = next.summary()
	return next
}

func nextPhase(phase Phase, todo task, next *Status, found report) Phase {
	switch {
	case todo == taskRun && next.IsTrue(Ready):
		return Running
	case todo == taskRun, todo == taskBegin:
		return Starting
	case todo == taskStop:
		return Stopping
	case todo == taskTerminate:
		return Terminating
	case found.drained && phase == Failing:
		return Failed
	case found.drained && (phase == Stopping || phase == ""):
		return Stopped
	default:
		return phase
	}
}

// trackProgress moves the clock only for a condition's first True, so flapping buys no time.
func (s *Status) trackProgress(was Phase, now metav1.Time) {
	if s.Phase != Starting || was != Starting {
		s.Reached, s.LastProgressTime = nil, metav1.Time{}
	}
	if s.Phase != Starting {
		return
	}
	for _, kind := range startSequence {
		if s.IsTrue(kind) && !slices.Contains(s.Reached, kind) {
			s.Reached, s.LastProgressTime = append(s.Reached, kind), now
		}
	}
}

// startFailure judges a workspace that is still Starting after this pass.
func startFailure(next *Status, found report, cfg Config, now time.Time) *failure {
	if found.failure != nil {
		return found.failure
	}
	if now.Before(next.progressDeadline(cfg)) {
		return nil
	}
	return &failure{
		reason: ReasonTimeout,
		message: fmt.Sprintf("The start timed out: no progress within the timeout of %s. Last seen: %s",
			cfg.ProgressTimeout.Duration, next.headline()),
	}
}

func (s *Status) progressDeadline(cfg Config) time.Time {
	return s.LastProgressTime.Add(cfg.ProgressTimeout.Duration)
}
