package soak

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"runtime"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// calm has everything converge, then deletes it all and has that converge too.
func (s *soak) calm(ctx context.Context) error {
	s.part = "calm"
	s.progress(s.status())
	began := s.session.Now()
	for len(s.undos) > 0 && s.session.Now() < began+undoPatience {
		if err := s.undoDue(ctx, math.MaxInt64); err != nil {
			return err
		}
	}
	if len(s.undos) > 0 {
		return fmt.Errorf("a fault could not be undone: %s kept failing", s.undos[0].step)
	}
	var finished Round
	var err error
	if finished.Converged, err = s.settle(ctx, began); err != nil {
		return err
	}
	if !s.keepsSubjects() {
		if finished.Cleared, err = s.clear(ctx); err != nil {
			return err
		}
	}
	if finished.Heap, err = s.forget(ctx); err != nil {
		return err
	}
	s.midRound = false
	s.report.Rounds = append(s.report.Rounds, finished)
	s.progress(fmt.Sprintf("round %d: %s", len(s.report.Rounds), finished))
	return nil
}

func (s *soak) clear(ctx context.Context) (time.Duration, error) {
	began := s.session.Now()
	for _, subject := range s.subjects() {
		if err := s.play(ctx, s.deletion(subject)); err != nil {
			return 0, err
		}
	}
	return s.settle(ctx, began)
}

// settle returns how long after began the last thing changed.
func (s *soak) settle(ctx context.Context, began time.Duration) (time.Duration, error) {
	// Settling lifts the faults that are still armed, and so must a scenario that goes on after it.
	s.round.steps = append(s.round.steps, roundStep{step: step{Clear: &scenarios.Clear{}}, at: s.session.Now(), ended: s.session.Now()})
	err := s.settleThrough(ctx)
	return max(0, s.round.lastChange-began), err
}

// forget drops the round, and returns the heap that is then in use.
func (s *soak) forget(ctx context.Context) (uint64, error) {
	// Events would pile up for an hour, in the cluster and in whatever watches them.
	env := s.session.Env()
	if err := env.Client.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace(env.Namespace)); err != nil {
		return 0, err
	}
	if err := s.playThrough(ctx, verbs.Wait(time.Second)); err != nil {
		return 0, err
	}
	if len(s.round.passedOver) > 0 { // The round is yet to be judged again, and no other follows it in this run.
		if next := s.round.next(); !s.keepsSubjects() {
			s.report.Left = next.leftIn(env.Namespace)
		}
		return heapInUse(), nil
	}
	s.session.Prune()
	steps := s.round.steps
	if s.round = s.round.next(); s.keepsSubjects() {
		// What has made the subjects what they are is needed to reproduce the next round too.
		subjects := s.subjects()
		s.round.steps = slices.DeleteFunc(steps, func(m roundStep) bool {
			return !slices.ContainsFunc(subjects, func(o *trace.Object) bool { return o.Meta().Name == m.subject })
		})
	} else {
		s.report.Left = s.round.leftIn(env.Namespace)
	}
	return heapInUse(), nil
}

func heapInUse() uint64 {
	// The second collection empties the pools that the first only aged.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}
