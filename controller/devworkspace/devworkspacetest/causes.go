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
			p.reached, p.last = append(p.reached, kind), s.Entry.At-min(max(s.Now().Sub(made.Time), 0), targetkit.Recovery)
		}
	}
}

func startingTimesOut() properties.Check {
	var p progress
	var erring bool
	return func(s *properties.State) error {
		bound := targetkit.Prompt
		if erring {
			bound = targetkit.Recovery
		}
		if idle := s.Entry.At - p.last; p.reached != nil && targetkit.Missed(s, p.last+progressTimeout(s), bound) {
			return fmt.Errorf("it was still Starting after %s without progress", idle.Round(time.Second))
		}
		p.update(s)
		erring = workspaceOf(s).Status.IsTrue(dw.Error)
		return nil
	}
}

func failureHasCause() properties.Check {
	var p progress
	var well targetkit.Spell
	shown := map[string]time.Duration{} // until when each reason was shown
	var showing []sign
	return func(s *properties.State) error {
		for _, sign := range showing {
			shown[sign.reason] = s.Entry.At
		}
		var err error
		if p.reached != nil && in(s, dw.Failing) {
			err = judgeFailure(s, s.Entry.At-p.last, well.Length(s), shown)
		}
		p.update(s)
		showing = signs(s)
		well.Update(s, healthy(s))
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
	case healthyFor > targetkit.Recovery && !status.IsTrue(dw.Error):
		return fmt.Errorf("it failed with %s, though it had been healthy for %s", reason, healthyFor.Round(time.Second))
	case reason == dw.ReasonTimeout:
		if idle < progressTimeout(s)-time.Second {
			return fmt.Errorf("it timed out only %s after its last progress", idle.Round(time.Second))
		}
	default:
		if until, ever := shown[reason]; !ever || s.Entry.At-until > targetkit.Recovery {
			return fmt.Errorf("it failed with %s, which no pod of its shows", reason)
		}
	}
	return nil
}

func failureIsReported() properties.Check {
	var doomed targetkit.Spell
	var reason string
	return func(s *properties.State) error {
		if doomed.Outlasts(s, targetkit.Prompt) {
			return fmt.Errorf("its pod has shown %s for %s, and it was not failed", reason, doomed.Length(s).Round(time.Second))
		}
		reason = ""
		if in(s, dw.Starting) && provisioned(s) && !deploymentReady(s) {
			for _, sign := range signs(s) {
				if sign.plain {
					reason = sign.reason
				}
			}
		}
		doomed.Update(s, reason != "")
		return nil
	}
}

func phaseFollowsHealth() properties.Check {
	var late, stale targetkit.Spell
	return func(s *properties.State) error {
		if late.Outlasts(s, targetkit.DurationOption(s, "healthRetry")+targetkit.Prompt) {
			return fmt.Errorf("it was still Starting after being healthy for %s", late.Length(s).Round(time.Second))
		}
		if stale.Outlasts(s, targetkit.DurationOption(s, "healthInterval")+targetkit.Prompt) {
			return fmt.Errorf("it was still Running after being unhealthy for %s", stale.Length(s).Round(time.Second))
		}
		well := healthy(s)
		late.Update(s, in(s, dw.Starting) && well && provisioned(s))
		stale.Update(s, in(s, dw.Running) && !well)
		return nil
	}
}
