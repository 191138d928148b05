package soak

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// trialSeeds is how many orders of events each candidate is tried under.
const trialSeeds = 3

// A candidate is a share of the round's steps, written so that they do not depend on the names of pods.
type candidate struct {
	steps []roundStep
	nodes int
}

// reproduce returns the smallest candidate that breaks the same guarantee on the memory backend. If none does, or the target
// cannot run there, it returns the whole round, so that the cause is in it.
func (s *soak) reproduce(ctx context.Context, v *properties.Violation) (_ *scenarios.Scenario, reproduces bool) {
	whole := candidate{nodes: s.Nodes}
	for _, m := range s.round.steps {
		whole.steps = append(whole.steps, m.aimedAt(m.amongAll))
	}
	if !runspec.NeedsRealServer(s.target.Controller.Processes) {
		for _, c := range append(s.candidatesFor(v.Subject), whole) {
			for i := range uint64(trialSeeds) {
				if scenario := s.try(ctx, c, v, s.Seed+i); scenario != nil {
					return scenario, true
				}
			}
		}
	}
	scenario := s.frame(whole, v, s.Seed)
	for i, m := range whole.steps {
		if i > 0 {
			scenario.Steps = append(scenario.Steps, pause(m.at-whole.steps[i-1].ended)...)
		}
		scenario.Steps = append(scenario.Steps, m.step)
	}
	if len(whole.steps) > 0 && v.Entry.Type != trace.Settled {
		scenario.Steps = append(scenario.Steps, pause(v.Entry.At-whole.steps[len(whole.steps)-1].ended)...)
	}
	if len(scenario.Steps) == 0 { // The controller broke it unprovoked.
		scenario.Steps = pause(v.Entry.At + time.Second)
	}
	return scenario, false
}

// candidatesFor returns what happened to one subject, its nodes and the controller: since its creation, and in the whole round.
func (s *soak) candidatesFor(subject *trace.Object) []candidate {
	if subject == nil || len(s.round.steps) == 0 {
		return nil
	}
	var steps []roundStep
	for _, m := range s.round.steps {
		switch {
		case m.node != "":
			if slices.ContainsFunc(s.podsOf(subject), func(o *trace.Object) bool { return o.Pod().Spec.NodeName == m.node }) {
				m.step = verbs.Of(m.step).OnNode(runspec.NodeName(1))
				steps = append(steps, m)
			}
		case m.subject == "" || m.subject == subject.Meta().Name:
			steps = append(steps, m.aimedAt(&scenarios.Selector{Kind: "Pod", Nth: m.nthPod}))
		}
	}
	created := slices.IndexFunc(steps, func(m roundStep) bool { return m.step.Create != nil })
	if created <= 0 {
		return []candidate{{steps: steps}}
	}
	return []candidate{{steps: steps[created:]}, {steps: steps}}
}

// frame returns a candidate's scenario, but for the steps.
func (s *soak) frame(c candidate, v *properties.Violation, seed uint64) *scenarios.Scenario {
	scenario := &scenarios.Scenario{
		Name: "soak-" + v.Invariant, Target: s.target, TargetName: s.target.Name,
		Options: s.TargetOptions, Seed: &seed, Nodes: c.nodes,
		Description: fmt.Sprintf("What led up to a violation of %s in a soak with the seed %d.", v.Invariant, s.Seed),
	}
	if s.Calm > 0 {
		scenario.Settle = &s.Calm
	}
	for _, f := range podscripts.SoakForms() {
		if slices.ContainsFunc(c.steps, func(m roundStep) bool { return strings.HasSuffix(m.subject, f.Suffix) }) {
			scenario.Pods = append(scenario.Pods, f.Script())
		}
	}
	return scenario
}

// try plays a candidate on the memory backend. If that breaks the same guarantee, it returns the steps that took effect.
func (s *soak) try(ctx context.Context, c candidate, v *properties.Violation, seed uint64) *scenarios.Scenario {
	if len(c.steps) == 0 {
		return nil
	}
	choose := func(ctx context.Context, session *runner.Session) error {
		offset := c.steps[0].at - session.Now()
		playAt := func(at time.Duration, steps ...step) error {
			for _, step := range append(pause(at-offset-session.Now()), steps...) {
				if err := session.Play(ctx, step); err != nil && !missed(err) {
					return err
				}
			}
			return nil
		}
		for _, m := range c.steps {
			if err := playAt(m.at, m.step); err != nil {
				return err
			}
		}
		if v.Entry.Type == trace.Settled { // The scenario's own settling takes the calm's place.
			return nil
		}
		return playAt(v.Entry.At)
	}
	result := runner.RunInteractive(ctx, s.frame(c, v, seed), scenarios.RunOptions{}, choose)
	if f := result.Failure; f == nil || f.Violation == nil || f.Violation.Invariant != v.Invariant || len(result.Scenario.Steps) == 0 {
		return nil
	}
	result.Scenario.Steps = joinWaits(result.Scenario.Steps)
	return result.Scenario
}

// joinWaits makes one wait of those that are side by side, where the steps between them had no effect.
func joinWaits(steps []step) (joined []step) {
	for _, s := range steps {
		if last := len(joined) - 1; last >= 0 {
			if both, ok := verbs.JoinWaits(joined[last], s); ok {
				joined[last] = both
				continue
			}
		}
		joined = append(joined, s)
	}
	return joined
}

// missed reports whether a step failed without breaking any guarantee, as when its pod had gone.
func missed(err error) bool {
	failure, failed := errors.AsType[*scenarios.Failure](err)
	return failed && failure.Violation == nil
}

func pause(length time.Duration) []step {
	if length = length.Round(time.Millisecond); length <= 0 {
		return nil
	}
	return []step{verbs.Wait(length)}
}

// aimedAt returns the step with another selector for its pod, if it has a pod.
func (m roundStep) aimedAt(pod *scenarios.Selector) roundStep {
	if m.nthPod > 0 {
		m.step = verbs.Of(m.step).On(pod)
	}
	return m
}

// amongAll returns a selector that tells a step's pod from those of every subject, in a run where generated names differ.
func (s *soak) amongAll(m roundStep) *scenarios.Selector {
	pod, _ := s.session.World().Last(m.pod)
	if pod == nil {
		return nil
	}
	before, _, named := strings.Cut(pod.Meta().Name, m.subject+"-")
	switch {
	case named:
	case strings.HasSuffix(pod.Meta().Name, m.subject):
		return selector(pod)
	default:
		return &scenarios.Selector{Kind: "Pod", Nth: s.session.Ordinal(pod)}
	}
	prefix, nth := before+m.subject+"-", 0
	for _, entry := range s.round.entries {
		if entry.Type == trace.Added && entry.Object.Pod() != nil && strings.HasPrefix(entry.Object.Meta().Name, prefix) {
			if nth++; entry.Object.Meta().UID == m.pod {
				break
			}
		}
	}
	return &scenarios.Selector{Kind: "Pod", Name: prefix + "*", Nth: nth}
}
