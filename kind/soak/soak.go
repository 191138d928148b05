package soak

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// stormPatience is how long a step waits for its object or its effect before the storm goes on.
	stormPatience = 2 * time.Second
	// conditionPatience is for a step that waits for a kubelet to report on its node, which takes two rounds of ten seconds.
	conditionPatience = time.Minute
	// undoPatience outlasts the longest back-off of a container whose probe is to be put right.
	undoPatience  = 6 * time.Minute
	progressEvery = 15 * time.Second
)

type soak struct {
	Options
	target    *scenarios.Target
	faults    []fault
	knowledge *verbs.Knowledge
	dice      dice
	session   *runner.Session
	report    *Report
	round     round

	// undos end the faults that are in force.
	undos []roundStep
	// part is "storm" or "calm", while there are rounds.
	part         string
	lastProgress time.Duration
	// actedOn says that something has behaved as the subjects' controller.
	actedOn bool
	// midRound says that a storm has begun, and its calm has not ended.
	midRound bool

	// elapsed and createdBefore are of the earlier runs of the controller. A round with a violation is the last of its run.
	elapsed       time.Duration
	createdBefore int
	// lastCalmEnded is zero until the present run has had all its rounds.
	lastCalmEnded time.Duration
	// first is the report of the first finding that was not expected.
	first   *Report
	secrets secrets.Values
}

// Run soaks a target until the time is up, a guarantee breaks or ctx ends. The error is for
// options that make no sense, or is that of Found; all else is in the report.
func Run(ctx context.Context, target *scenarios.Target, o Options) (*Report, error) {
	if err := o.complete(target); err != nil {
		return nil, err
	}
	knowledge := knowledgeOf(target, o.Backend.Capabilities())
	faults := faultsOf(knowledge)
	if err := reweigh(faults, o.Weights); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(faults, func(f fault) bool { return f.weight > 0 }) {
		return nil, errors.New("every fault is avoided or has the weight 0, so a soak would judge nothing")
	}
	scenario := &scenarios.Scenario{
		Name: "soak", Target: target, Seed: &o.Seed, Nodes: o.Nodes, Options: o.TargetOptions,
		Steps: []scenarios.Step{{Clear: &scenarios.Clear{}}},
	}
	for _, form := range podscripts.SoakForms() {
		scenario.Pods = append(scenario.Pods, form.Script())
	}
	if o.Calm > 0 {
		scenario.Settle = &o.Calm
	}
	if err := scenario.Validate(); err != nil {
		return nil, err
	}
	s := &soak{Options: o, target: target, knowledge: knowledge, faults: faults, report: newReport(target, o.Seed)}
	s.dice = dice{rand.New(rand.NewPCG(o.Seed, 0))} //nolint:gosec // It is meant to repeat.
	options := runner.Options{Backend: o.Backend, RealTimeLimit: math.MaxInt64, Sink: s.record}
	s.learnExpected(ctx)
	for goOn := true; goOn && s.elapsed < s.Duration; {
		// A new namespace and controller leave no stuck objects to pile up, and none that the judge has fallen silent about.
		s.round, s.undos, s.secrets, s.lastCalmEnded = round{}, nil, secrets.Values{}, 0
		s.part, s.midRound, s.lastProgress, s.createdBefore = "", false, 0, s.report.Created
		var err error
		if goOn, err = s.conclude(ctx, runner.RunInteractive(ctx, scenario, options, s.choose)); err != nil {
			return nil, err
		}
	}
	s.finish()
	return s.report, nil
}

func (s *soak) choose(ctx context.Context, session *runner.Session) error {
	s.session = session
	for end := session.Now() + s.Duration - s.elapsed; session.Now() < end && len(s.round.passedOver) == 0; {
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
	s.part, s.lastCalmEnded = "", session.Now()
	return nil
}

func (s *soak) record(entry trace.Entry) {
	isSubject := entry.Object != nil && entry.Object.GroupKind() == s.target.Kind()
	s.round.add(entry, isSubject)
	s.secrets.Observe(&entry)
	s.report.count(entry, isSubject)
	s.actedOn = s.actedOn || s.showsControl(entry, isSubject)
	// Heartbeats bring an entry every few seconds, even while a calm waits for a time-out.
	if s.part != "" && entry.At-s.lastProgress >= progressEvery {
		s.progress(s.status())
	}
}
