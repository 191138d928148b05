package soak

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// stormPatience is how long a step waits for its victim or its effect before the storm moves on.
	stormPatience = 2 * time.Second
	// curePatience outlasts the longest back-off of a container whose probe is to be put right.
	curePatience  = 6 * time.Minute
	progressEvery = 15 * time.Second
)

// A move is a step of a round.
type move struct {
	step scenarios.Step
	// subject names the object that it concerns, and nthPod which of that one's pods. A move on
	// the controller or on a node has no subject.
	subject string
	nthPod  int
	// amongAll selects that pod in a run with all the subjects.
	amongAll  *scenarios.Selector
	at, ended time.Duration

	// cure undoes it, that long afterwards or when the storm ends.
	cure  *move
	lasts time.Duration
	// pod is the pod that a cure is for. If that has ended, so has the need.
	pod types.UID
}

type soak struct {
	Options
	target  *scenarios.Target
	faults  []fault
	random  *rand.Rand
	session *scenarios.Session
	report  *Report
	round   round

	cures        []move
	weather      string
	lastProgress time.Duration
	// actedOn says that something has behaved as the subjects' controller.
	actedOn bool
}

// Run soaks a target until the time is up, a guarantee breaks or ctx ends. The error is for
// options that make no sense; all else is in the report.
func Run(ctx context.Context, target *scenarios.Target, o Options) (*Report, error) {
	if err := o.complete(target); err != nil {
		return nil, err
	}
	faults, err := weigh(target, o.Weights)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(faults, func(f fault) bool { return f.weight > 0 }) {
		return nil, errors.New("every fault is avoided or has the weight 0, so a soak would judge nothing")
	}
	scenario := &scenarios.Scenario{
		Name: "soak", Target: target, Seed: &o.Seed, Nodes: o.Nodes, Options: o.TargetOptions,
		Pods: birthScripts(), Steps: []scenarios.Step{{Clear: &scenarios.Clear{}}},
	}
	if o.Calm > 0 {
		scenario.Settle = &o.Calm
	}
	if err := scenario.Validate(); err != nil {
		return nil, err
	}
	s := &soak{Options: o, target: target, faults: faults, report: newReport(target, o.Seed)}
	s.random = rand.New(rand.NewPCG(o.Seed, 0)) //nolint:gosec // It is meant to repeat.
	result := scenarios.Improvise(ctx, scenario, scenarios.RunOptions{Backend: o.Backend, RealTimeLimit: math.MaxInt64, Sink: s.record}, s.direct)
	s.conclude(ctx, result)
	return s.report, nil
}

func (s *soak) direct(ctx context.Context, session *scenarios.Session) error {
	s.session = session
	for end := session.Now() + s.Duration; session.Now() < end; {
		if err := s.storm(ctx, min(session.Now()+s.Storm, end)); err != nil {
			return err
		}
		if err := s.calm(ctx); err != nil {
			return err
		}
		if err := s.checkControlled(); err != nil {
			return err
		}
	}
	return s.checkFaulted()
}

func (s *soak) storm(ctx context.Context, end time.Duration) error {
	s.weather = "storm"
	s.session.SetPatience(stormPatience)
	for s.session.Now() < end {
		pause := s.between(0, 2*s.Pace)
		err := s.session.Play(ctx, scenarios.Step{Wait: &pause})
		if err == nil {
			err = s.heal(ctx, s.session.Now())
		}
		if err == nil {
			err = s.strike(ctx)
		}
		if err == nil {
			err = s.churn(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// strike plays one fault. One that the backend cannot realise is not tried again.
func (s *soak) strike(ctx context.Context) error {
	const draws = 10
	for range draws {
		f := s.draw(false)
		if f == nil {
			return nil
		}
		m := f.aim(s)
		if m == nil {
			continue
		}
		err := s.play(ctx, *m)
		if unsupported, ok := errors.AsType[*sim.UnsupportedError](err); ok {
			s.report.Unsupported[f.name], f.weight = unsupported.Reason, 0
			continue
		}
		return err
	}
	return nil
}

// play forgives a step whose victim got away.
func (s *soak) play(ctx context.Context, m move) error {
	m.at, m.amongAll = s.session.Now(), s.amongAll(m)
	err := s.session.Play(ctx, m.step)
	if missed(err) {
		return nil
	}
	m.ended = s.session.Now()
	if _, violated := errors.AsType[*scenarios.Failure](err); err == nil || violated {
		s.round.moves = append(s.round.moves, m)
	}
	if err == nil && m.cure != nil {
		m.cure.at = s.session.Now() + m.lasts
		s.cures = append(s.cures, *m.cure)
	}
	return err
}

// heal plays the cures that are due by then.
func (s *soak) heal(ctx context.Context, then time.Duration) error {
	pending := s.cures
	s.cures = nil
	for _, cure := range pending {
		if cure.pod != "" && !s.isLive(cure.pod) {
			continue
		}
		if cure.at <= then {
			played := len(s.round.moves)
			if err := s.play(ctx, cure); err != nil {
				return err
			}
			if len(s.round.moves) > played {
				continue
			}
		}
		s.cures = append(s.cures, cure)
	}
	return nil
}

// calm has everything converge, then deletes it all and has that converge too.
func (s *soak) calm(ctx context.Context) error {
	s.weather = "calm"
	s.progress(s.census())
	began := s.session.Now()
	for len(s.cures) > 0 && s.session.Now() < began+curePatience {
		if err := s.heal(ctx, began+time.Hour); err != nil {
			return err
		}
	}
	if len(s.cures) > 0 {
		return fmt.Errorf("a fault could not be undone: %s kept failing", s.cures[0].step)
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
	s.round.moves = append(s.round.moves, move{step: step{Clear: &scenarios.Clear{}}, at: s.session.Now(), ended: s.session.Now()})
	err := s.session.Settle(ctx)
	return max(0, s.round.lastChange-began), err
}

// forget drops the round, and returns the heap that is then in use.
func (s *soak) forget(ctx context.Context) (uint64, error) {
	// Events would pile up for an hour, in the cluster and in whatever watches them.
	env := s.session.Env()
	if err := env.Client.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace(env.Namespace)); err != nil {
		return 0, err
	}
	if err := s.session.Play(ctx, scenarios.Step{Wait: new(time.Second)}); err != nil {
		return 0, err
	}
	s.session.Prune()
	moves := s.round.moves
	if s.round = s.round.next(); s.keepsSubjects() {
		// What has made the subjects what they are belongs to the next round's story too.
		subjects := s.subjects()
		s.round.moves = slices.DeleteFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(subjects, func(o *trace.Object) bool { return o.Meta().Name == m.subject })
		})
	} else {
		s.report.Left = s.round.leftIn(env.Namespace)
	}
	// The second collection empties the pools that the first only aged.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc, nil
}

func (s *soak) record(entry trace.Entry) {
	isSubject := entry.Object != nil && entry.Object.GroupKind() == s.target.Kind()
	s.round.add(entry, isSubject)
	s.report.count(entry, isSubject)
	s.actedOn = s.actedOn || s.showsControl(entry, isSubject)
	// Heartbeats bring an entry every few seconds, even while a calm waits for a time-out.
	if s.weather != "" && entry.At-s.lastProgress >= progressEvery {
		s.progress(s.census())
	}
}

func (s *soak) census() string {
	phases := map[string]int{}
	for _, subject := range s.subjects() {
		phases[s.session.Phase(subject)]++
	}
	delete(phases, "")
	if len(phases) == 0 {
		return s.weather
	}
	return s.weather + ": " + tally(phases)
}

func (s *soak) progress(text string) {
	s.lastProgress = s.session.Now()
	fmt.Fprintf(s.Progress, "%8s  %5d faults  %s\n", s.lastProgress.Round(time.Second), s.report.Fired(), text)
}

func (s *soak) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(s.random.Int64N(int64(most-least)+1))).Truncate(time.Millisecond)
}

func oneOf[T any](s *soak, choices ...T) T { return choices[s.random.IntN(len(choices))] }
