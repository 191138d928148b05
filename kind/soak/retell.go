package soak

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// trialSeeds is how many orders of events each draft is tried under.
const trialSeeds = 3

// A draft is a share of the round's moves, with steps that do not depend on the names of pods.
type draft struct {
	moves []move
	nodes int
}

// retell returns the smallest draft that breaks the same guarantee on the memory backend. If none does, or the target
// cannot run there, it returns the whole round, so that the cause is in it.
func (s *soak) retell(ctx context.Context, v *properties.Violation) (_ *scenarios.Scenario, reproduces bool) {
	whole := draft{nodes: s.Nodes}
	for _, m := range s.round.moves {
		whole.moves = append(whole.moves, m.aimedAt(m.amongAll))
	}
	if len(s.target.Controller.Processes) == 0 {
		for _, d := range append(s.draftsOf(v.Subject), whole) {
			for i := range uint64(trialSeeds) {
				if scenario := s.try(ctx, d, v, s.Seed+i); scenario != nil {
					return scenario, true
				}
			}
		}
	}
	scenario := s.frame(whole, v, s.Seed)
	for i, m := range whole.moves {
		if i > 0 {
			scenario.Steps = append(scenario.Steps, pause(m.at-whole.moves[i-1].ended)...)
		}
		scenario.Steps = append(scenario.Steps, m.step)
	}
	if len(whole.moves) > 0 && v.Entry.Type != trace.Settled {
		scenario.Steps = append(scenario.Steps, pause(v.Entry.At-whole.moves[len(whole.moves)-1].ended)...)
	}
	if len(scenario.Steps) == 0 { // The controller broke it unprovoked.
		scenario.Steps = []step{{Wait: new(v.Entry.At + time.Second)}}
	}
	return scenario, false
}

// draftsOf returns what happened to one subject, its nodes and the controller: since its creation, and in the whole round.
func (s *soak) draftsOf(subject *trace.Object) []draft {
	if subject == nil || len(s.round.moves) == 0 {
		return nil
	}
	var moves []move
	for _, m := range s.round.moves {
		switch node := m.step.Node; {
		case node != nil:
			if slices.ContainsFunc(s.podsOf(subject), func(o *trace.Object) bool { return o.Pod().Spec.NodeName == node.Name }) {
				m.step.Node = &scenarios.Node{Action: node.Action, Name: runspec.NodeName(1)}
				moves = append(moves, m)
			}
		case m.subject == "" || m.subject == subject.Meta().Name:
			moves = append(moves, m.aimedAt(&scenarios.Selector{Kind: "Pod", Nth: m.nthPod}))
		}
	}
	created := slices.IndexFunc(moves, func(m move) bool { return m.step.Create != nil })
	if created <= 0 {
		return []draft{{moves: moves}}
	}
	return []draft{{moves: moves[created:]}, {moves: moves}}
}

// frame returns a draft's scenario, but for the steps.
func (s *soak) frame(d draft, v *properties.Violation, seed uint64) *scenarios.Scenario {
	scenario := &scenarios.Scenario{
		Name: "soak-" + v.Invariant, Target: s.target, TargetName: s.target.Name, Options: s.TargetOptions, Seed: &seed, Nodes: d.nodes,
		Description: fmt.Sprintf("What led up to a violation of %s in a soak with the seed %d.", v.Invariant, s.Seed),
	}
	if s.Calm > 0 {
		scenario.Settle = &s.Calm
	}
	for _, f := range birthFaults {
		if slices.ContainsFunc(d.moves, func(m move) bool { return strings.HasSuffix(m.subject, f.mark) }) {
			scenario.Pods = append(scenario.Pods, f.podScript())
		}
	}
	return scenario
}

// try plays a draft on the memory backend. If that breaks the same guarantee, it returns the steps that took effect.
func (s *soak) try(ctx context.Context, d draft, v *properties.Violation, seed uint64) *scenarios.Scenario {
	if len(d.moves) == 0 {
		return nil
	}
	direct := func(ctx context.Context, session *scenarios.Session) error {
		offset := d.moves[0].at - session.Now()
		playAt := func(at time.Duration, steps ...step) error {
			for _, step := range append(pause(at-offset-session.Now()), steps...) {
				if err := session.Play(ctx, step); err != nil && !missed(err) {
					return err
				}
			}
			return nil
		}
		for _, m := range d.moves {
			if err := playAt(m.at, m.step); err != nil {
				return err
			}
		}
		if v.Entry.Type == trace.Settled { // The scenario's own settling takes the calm's place.
			return nil
		}
		return playAt(v.Entry.At)
	}
	result := scenarios.Improvise(ctx, s.frame(d, v, seed), scenarios.RunOptions{}, direct)
	if f := result.Failure; f == nil || f.Violation == nil || f.Violation.Invariant != v.Invariant || len(result.Scenario.Steps) == 0 {
		return nil
	}
	result.Scenario.Steps = joinWaits(result.Scenario.Steps)
	return result.Scenario
}

// joinWaits makes one wait of those that are side by side, where the steps between them had no effect.
func joinWaits(steps []step) (joined []step) {
	for _, s := range steps {
		if last := len(joined) - 1; s.Wait != nil && last >= 0 && joined[last].Wait != nil {
			joined[last].Wait = new(*joined[last].Wait + *s.Wait)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// missed reports whether a step failed without breaking any guarantee, as when its victim got away.
func missed(err error) bool {
	failure, failed := errors.AsType[*scenarios.Failure](err)
	return failed && failure.Violation == nil
}

func pause(length time.Duration) []step {
	if length = length.Round(time.Millisecond); length <= 0 {
		return nil
	}
	return []step{{Wait: &length}}
}

// aimedAt returns the move with another selector for its pod, if it has a pod.
func (m move) aimedAt(pod *scenarios.Selector) move {
	switch step := &m.step; {
	case m.nthPod == 0:
	case step.Exit != nil:
		step.Exit = new(*step.Exit)
		step.Exit.Pod = pod
	case step.Kill != nil:
		step.Kill = new(*step.Kill)
		step.Kill.Pod = pod
	case step.OOMKill != nil:
		step.OOMKill = new(*step.OOMKill)
		step.OOMKill.Pod = pod
	case step.LoseContainer != nil:
		step.LoseContainer = new(*step.LoseContainer)
		step.LoseContainer.Pod = pod
	case step.Probe != nil:
		step.Probe = new(*step.Probe)
		step.Probe.Pod = pod
	case step.Evict != nil:
		step.Evict = new(*step.Evict)
		step.Evict.Pod = pod
	default:
		step.Delete = new(*step.Delete)
		step.Delete.Object = pod
	}
	return m
}

// amongAll returns a selector that tells a move's pod from those of every subject, in a run where generated names differ.
func (s *soak) amongAll(m move) *scenarios.Selector {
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
