package devworkspacetest

import (
	"errors"
	"fmt"
	"slices"

	dw "github.com/podsim/podsim/controller/devworkspace"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

func rules() properties.Rules {
	return properties.Rules{
		Transitions: map[string][]string{
			"":         {"Starting", "Stopped", "Terminating"},
			"Starting": {"Running", "Stopping", "Failing", "Terminating"},
			"Running":  {"Starting", "Stopping", "Terminating"},
			"Stopping": {"Stopped", "Starting", "Terminating"},
			"Stopped":  {"Starting", "Terminating"},
			"Failing":  {"Failed", "Terminating"},
			"Failed":   {"Starting", "Terminating"},
		},
		Terminal: []string{"Terminating"},
		Settled:  []string{"Running", "Stopped", "Failed"},
		Invariants: []properties.Invariant{
			{Name: "conditions-in-order", Guarantee: "Conditions come in their fixed order.", Always: conditionsInOrder},
			{Name: "running-is-complete", Guarantee: "In Running, every ordered condition is True.", Always: runningIsComplete},
			{
				Name:      "honest-transition-times",
				Guarantee: "A condition's time moves only when its status, reason or message does.",
				Always:    honestTimes,
			},
			{
				Name:      "failed-start-stays",
				Guarantee: "Failing and Failed have FailedStart, which does not change until a restart.",
				Always:    failedStartStays,
			},
			{
				Name:      "failing-comes-first",
				Guarantee: "The controller turns started off only once Failing is written.",
				Always:    failingComesFirst,
			},
			{
				Name:      "failure-has-a-cause",
				Guarantee: "A workspace fails only for something that happened to it, and never while it is healthy.",
				Monitor:   failureHasCause,
			},
			{
				Name:      "failure-is-reported",
				Guarantee: "An unrecoverable reason that lasts for 5 s fails the start.",
				Monitor:   failureIsReported,
			},
			{
				Name:      "starting-times-out",
				Guarantee: "Starting ends within 5 s of the progress time-out, or 20 s while passes end in errors.",
				Monitor:   startingTimesOut,
			},
			{
				Name:      "phase-follows-health",
				Guarantee: "A started workspace's phase follows its health within 5 s of the next check.",
				Monitor:   phaseFollowsHealth,
			},
			{
				Name:       "rest-matches-spec",
				Guarantee:  "Once faults stop, Running is started and healthy; Stopped and Failed are not started.",
				Eventually: restMatchesSpec,
			},
			{Name: "no-pod-when-stopped", Guarantee: "Once faults stop, Stopped and Failed have no pod.", Eventually: noPodWhenStopped},
		},
	}
}

var (
	ordered = []dw.ConditionType{
		dw.Started, dw.Resolved, dw.StorageReady, dw.RoutingReady, dw.ServiceAccountReady, dw.DeploymentReady, dw.Ready,
	}
	order = slices.Concat(ordered, []dw.ConditionType{dw.Error, dw.FailedStart, dw.Warning})
)

func conditionsInOrder(s *properties.State) error {
	last := -1
	for _, c := range workspaceOf(s).Status.Conditions {
		place := slices.Index(order, c.Type)
		if place <= last {
			return fmt.Errorf("%s is out of place", c.Type)
		}
		last = place
	}
	return nil
}

func runningIsComplete(s *properties.State) error {
	for _, kind := range ordered {
		if in(s, dw.Running) && !workspaceOf(s).Status.IsTrue(kind) {
			return fmt.Errorf("it is Running, but %s is not True", kind)
		}
	}
	return nil
}

// change returns the workspace before and after the entry, if that is a write by the controller.
func change(s *properties.State) (before, after *dw.DevWorkspace, changed bool) {
	if s.Entry.Object != s.Object || s.Entry.Previous == nil || s.Entry.Actor != trace.ActorController {
		return nil, nil, false
	}
	return trace.As[dw.DevWorkspace](s.Entry.Previous), workspaceOf(s), true
}

func honestTimes(s *properties.State) error {
	before, after, changed := change(s)
	if !changed {
		return nil
	}
	for _, c := range after.Status.Conditions {
		old := before.Status.Condition(c.Type)
		unchanged := c.Status == old.Status && c.Reason == old.Reason && c.Message == old.Message
		if unchanged && !c.LastTransitionTime.Equal(&old.LastTransitionTime) {
			return fmt.Errorf("%s is still %s, but has a new time", c.Type, c.Status)
		}
	}
	return nil
}

func failedStartStays(s *properties.State) error {
	before, after, changed := change(s)
	if !changed {
		return nil
	}
	was, is := before.Status.Condition(dw.FailedStart), after.Status.Condition(dw.FailedStart)
	switch failed := after.Status.IsTrue(dw.FailedStart); {
	case !in(s, dw.Terminating) && failed != in(s, dw.Failing, dw.Failed):
		return fmt.Errorf("it is in %s, and FailedStart is %q", s.Phase, is.Status)
	case failed && before.Status.IsTrue(dw.FailedStart) && was.Message != is.Message:
		return fmt.Errorf("FailedStart went from %q to %q", was.Message, is.Message)
	}
	return nil
}

func failingComesFirst(s *properties.State) error {
	if before, after, changed := change(s); changed && before.Spec.Started && !after.Spec.Started && before.Status.Phase != dw.Failing {
		return fmt.Errorf("started was turned off in %s", before.Status.Phase)
	}
	return nil
}

func restMatchesSpec(s *properties.State) error {
	switch started := workspaceOf(s).Spec.Started; {
	case in(s, dw.Running) && !started, in(s, dw.Stopped, dw.Failed) && started:
		return fmt.Errorf("it is %s, and started is %t", s.Phase, started)
	case in(s, dw.Running) && !healthy(s):
		return errors.New("it is Running, but not healthy")
	}
	return nil
}

func noPodWhenStopped(s *properties.State) error {
	for _, pod := range s.Pods() {
		held := pod.DeletionTimestamp != nil && len(pod.Finalizers) > 0 // the controller puts none there
		if in(s, dw.Stopped, dw.Failed) && !held {
			return fmt.Errorf("it is %s, but pod %s is left", s.Phase, pod.Name)
		}
	}
	return nil
}
