package soak

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func (s *soak) storm(ctx context.Context, end time.Duration) error {
	s.part, s.midRound = "storm", true
	s.session.SetPatience(stormPatience)
	for s.session.Now() < end {
		err := s.playThrough(ctx, verbs.Wait(s.dice.between(0, 2*s.Pace)))
		if err == nil {
			err = s.undoDue(ctx, s.session.Now())
		}
		if err == nil {
			err = s.strike(ctx)
		}
		if err == nil {
			err = s.replaceSubjects(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// strike plays one fault. One that the backend cannot realise is not tried again.
func (s *soak) strike(ctx context.Context) error {
	const draws = 10 // some may find nothing to strike
	for range draws {
		f := pickByWeight(s.dice, s.faults, func(f fault) bool { return f.steps != nil }, 0)
		if f == nil {
			return nil
		}
		aimed := s.aim(f.steps)
		var err error
		for i := 0; i < len(aimed) && err == nil; i++ {
			err = s.play(ctx, aimed[i])
		}
		if unsupported, ok := errors.AsType[*sim.UnsupportedError](err); ok {
			s.report.Unsupported[f.name], f.weight = unsupported.Reason, 0
		} else if len(aimed) > 0 {
			return err
		}
	}
	return nil
}

// play forgives a step whose pod or subject has gone meanwhile.
func (s *soak) play(ctx context.Context, m roundStep) error {
	m.at, m.amongAll = s.session.Now(), s.amongAll(m)
	changesCondition := awaitsCondition(m.step)
	if changesCondition {
		s.session.SetPatience(conditionPatience)
		defer s.session.SetPatience(stormPatience)
	}
	err := s.playThrough(ctx, m.step)
	if missed(err) {
		if !changesCondition || m.undo == nil {
			return nil
		}
		err = nil // The node has not said so yet, but it is in trouble until that is undone.
	}
	m.ended = s.session.Now()
	if _, violated := errors.AsType[*scenarios.Failure](err); err == nil || violated {
		s.round.steps = append(s.round.steps, m)
	}
	if err == nil && m.undo != nil {
		m.undo.at = s.session.Now() + m.lasts
		s.undos = append(s.undos, *m.undo)
	}
	return err
}

func awaitsCondition(st step) bool {
	return st.Node != nil && slices.Contains([]verbs.NodeAction{verbs.NodePressure, verbs.NodeRelieve, verbs.NodeShutdown}, st.Node.Action)
}

// undoDue ends the faults that have lasted their time by then.
func (s *soak) undoDue(ctx context.Context, then time.Duration) error {
	pending := s.undos
	s.undos = nil
	for _, undo := range pending {
		if undo.pod != "" && !s.isLive(undo.pod) {
			continue
		}
		if undo.at <= then {
			played := len(s.round.steps)
			if err := s.play(ctx, undo); err != nil {
				return err
			}
			if len(s.round.steps) > played {
				continue
			}
		}
		s.undos = append(s.undos, undo)
	}
	return nil
}
