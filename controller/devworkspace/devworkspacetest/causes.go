package devworkspacetest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	dw "github.com/podsim/podsim/controller/devworkspace"
	"github.com/podsim/podsim/controller/internal/targetkit"
	"github.com/podsim/podsim/properties"
)

// progress keeps its own account of when a start last made progress.
type progress struct {
	reached []dw.ConditionType // nil outside Starting
	last    time.Duration
}

func (p *progress) update(s *properties.State) {
	if !in(s, dw.Starting) {
		p.reached = nil
		return
	}
	for _, kind := range ordered {
		if workspaceOf(s).Status.IsTrue(kind) && !slices.Contains(p.reached, kind) {
			// The write may be delayed, but the condition has the time of the pass.
			made := workspaceOf(s).Status.LastProgressTime
			p.reached, p.last = append(p.reached, kind), s.Entry.At-min(max(s.Now().Sub(made.Time), 0), targetkit.RetryTime)
		}
	}
}

func startingTimesOut() properties.Check {
	var p progress
	var erring bool
	return func(s *properties.State) error {
		bound := targetkit.QuickResponseTime
		if erring {
			bound = targetkit.RetryTime
		}
		if idle := s.Entry.At - p.last; p.reached != nil && s.Overdue(p.last+progressTimeout(s)) > bound {
			return fmt.Errorf("it was still Starting after %s without progress", idle.Round(time.Second))
		}
		p.update(s)
		erring = workspaceOf(s).Status.IsTrue(dw.Error)
		return nil
	}
}

func failureHasCause() properties.Check {
	var p progress
	var wasHealthy bool
	var healthyFor, lastEntry time.Duration
	shown := map[string]time.Duration{} // until when each reason was shown
	var showing []symptom
	return func(s *properties.State) error {
		for _, symptom := range showing {
			shown[symptom.reason] = s.Entry.At
		}
		if healthyFor += s.Entry.At - lastEntry; !wasHealthy {
			healthyFor = 0
		}
		var err error
		if p.reached != nil && in(s, dw.Failing) {
			err = judgeFailure(s, s.Entry.At-p.last, healthyFor, shown)
		}
		p.update(s)
		showing = symptoms(s)
		wasHealthy, lastEntry = healthy(s), s.Entry.At
		return err
	}
}

// judgeFailure allows for the time that a slow API server can put between a live read and the write that follows.
func judgeFailure(s *properties.State, idle, healthyFor time.Duration, shown map[string]time.Duration) error {
	status := &workspaceOf(s).Status
	switch reason := status.Condition(dw.FailedStart).Reason; {
	case reason == dw.ReasonInvalidSpec:
		if status.IsTrue(dw.Resolved) {
			return errors.New("it failed for an invalid spec, but Resolved is True")
		}
	case healthyFor > targetkit.RetryTime && !status.IsTrue(dw.Error):
		return fmt.Errorf("it failed with %s, though it had been healthy for %s", reason, healthyFor.Round(time.Second))
	case reason == dw.ReasonTimeout:
		if idle < progressTimeout(s)-time.Second {
			return fmt.Errorf("it timed out only %s after its last progress", idle.Round(time.Second))
		}
	default:
		if until, ever := shown[reason]; !ever || s.Entry.At-until > targetkit.RetryTime {
			return fmt.Errorf("it failed with %s, which no pod of its shows", reason)
		}
	}
	return nil
}

func failureIsReported() properties.Check {
	var deadline properties.Deadline
	return func(s *properties.State) error {
		return deadline.Check(s, targetkit.QuickResponseTime, unreportedFailure(s))
	}
}

func unreportedFailure(s *properties.State) error {
	if !in(s, dw.Starting) || !provisioned(s) || deploymentReady(s) {
		return nil
	}
	for _, symptom := range slices.Backward(symptoms(s)) {
		if symptom.plain {
			return fmt.Errorf("its pod shows %s, and it was not failed", symptom.reason)
		}
	}
	return nil
}

var (
	errStillStarting = errors.New("it is healthy, and still Starting")
	errStillRunning  = errors.New("it is unhealthy, and still Running")
)

func phaseFollowsHealth() properties.Check {
	var toRun, toLeaveRunning properties.Deadline
	return func(s *properties.State) error {
		var starting, running error
		switch isHealthy := healthy(s); {
		case in(s, dw.Starting) && isHealthy && provisioned(s):
			starting = errStillStarting
		case in(s, dw.Running) && !isHealthy:
			running = errStillRunning
		}
		return errors.Join(
			toRun.Check(s, targetkit.DurationOption(s, "healthRetry")+targetkit.QuickResponseTime, starting),
			toLeaveRunning.Check(s, targetkit.DurationOption(s, "healthInterval")+targetkit.QuickResponseTime, running),
		)
	}
}
