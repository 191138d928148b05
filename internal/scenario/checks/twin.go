package checks

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

type step = verbs.Step

// A twin is a run to compare with, as it ended.
type twin struct {
	*snapshot
	history *history
	trace   *trace.Trace
}

type playedTwin struct {
	twin *twin
	err  error
}

// with returns the scenario with other steps.
func (j *judging) with(steps []step) *model.Scenario {
	s := *j.scenario
	s.Steps, s.Checks, s.ExpectFailure, s.Name, s.Description, s.PodsPos = steps, nil, "", "twin", "", nil
	return &s
}

func (j *judging) role(s step) verbs.Role { return verbs.RoleOf(s, j.scenario.Target.Kind().Kind) }

// stepsOf returns the scenario's steps that have one of some roles. Nothing is to be judged by a never among them.
func (j *judging) stepsOf(roles ...verbs.Role) []step {
	isOther := func(s step) bool { return s.Never != nil || !slices.Contains(roles, j.role(s)) }
	return slices.DeleteFunc(slices.Clone(j.scenario.Steps), isOther)
}

// undisturbed plays the user's steps alone.
func (j *judging) undisturbed() (*twin, error) {
	s := j.with(j.stepsOf(verbs.ByUser, verbs.Waiting))
	s.Pods = nil
	return j.play(s)
}

// play returns an [inconclusive] error if a step that acts cannot be played. No rule ends a twin.
func (j *judging) play(s *model.Scenario) (*twin, error) {
	file, err := s.YAML()
	if err != nil {
		return nil, inconclusive("there is nothing to compare it with: " + err.Error())
	}
	if known, ok := j.twins.Get(string(file)); ok {
		return known.(playedTwin).twin, known.(playedTwin).err
	}
	t, err := j.playAnew(s)
	if j.ctx.Err() == nil {
		j.twins.Add(string(file), playedTwin{t, err})
	}
	return t, err
}

func (j *judging) playAnew(s *model.Scenario) (*twin, error) {
	t, blank, options := &twin{history: newHistory(s.Target)}, *s, j.options
	blank.Steps, options.Seed = nil, nil
	var unplayable error
	r := runner.RunWith(j.ctx, &blank, options, runner.Hooks{
		Tolerates: func(*properties.Violation) bool { return true },
		Choose: func(ctx context.Context, session *runner.Session) error {
			for _, s := range s.Steps {
				if err := session.Play(ctx, s); err != nil && (s.Expect == nil || !runner.GaveUp(err)) {
					unplayable = err
					return err
				}
			}
			return nil
		},
		AtRest: func(_ context.Context, session *runner.Session) error {
			t.snapshot = t.history.snapshot(session.Entries(), session.Now())
			return nil
		},
	})
	switch t.trace = r.Trace; {
	case r.Verdict == result.Passed:
		return t, nil
	case r.Verdict == result.Errored && unplayable == nil && !slices.ContainsFunc(r.Trace.Entries, isStep):
		return nil, errors.New(r.Failure.Summary) // The harness has failed.
	}
	return nil, inconclusive("the run to compare it with could not be played: " + r.Failure.Summary)
}

func isStep(entry trace.Entry) bool { return entry.Type == trace.StepBegan }

// otherSeeds returns a scenario as it might also have gone, and at another time of day.
func otherSeeds(s *model.Scenario) (others []*model.Scenario) {
	const seeds, shift = 3, 1300 * time.Millisecond
	for i := range uint64(seeds) {
		other := *s
		other.Seed, other.Vary = new(*s.Seed+i+1), s.Vary || i > 0
		other.Steps = slices.Concat([]step{verbs.Wait(shift << i)}, s.Steps)
		others = append(others, &other)
	}
	return others
}

// beside returns a twin as a failure shows it.
func (t *twin) beside(label string, here *subject, there *subject, differences []aspect) *result.Twin {
	shown := &result.Twin{Label: label, Trace: t.trace, Subject: there.object}
	for _, at := range differences {
		shown.Differences = append(shown.Differences, result.Difference{
			What: strings.TrimPrefix(at.what, "the "), Here: here.aspects.show(at), There: there.aspects.show(at),
		})
	}
	return shown
}

// conclusive returns an error unless it is [inconclusive].
func conclusive(err error) error {
	if errors.As(err, new(inconclusive)) {
		return nil
	}
	return err
}
