package explorer

import (
	"context"
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
)

// doTriage gives a failure to a known cause only if it goes away with that cause's triggers.
func (e *Explorer) doTriage(ctx context.Context, job Job, given *scenarios.Scenario) (reply Reply, err error) {
	first := e.repeat(ctx, given)
	if broken(first) == "" {
		return e.notRecurring(ctx, job, given, first)
	}
	s := e.searchFrom(ctx, first, job.Known)
	if reply.Cause = s.setKnownAside(); reply.Cause != nil || s.err != nil {
		return reply, s.err
	}
	symptom := causeOf(s.smallest).Symptom
	if job.Drawn && s.smallest == first {
		s.shrinkPlan(job.Seed)
	}
	found, err := s.finding()
	if err != nil {
		return reply, err
	}
	own := causeOf(s.smallest)
	reply.Aliases = []cause.Cause{own, {Symptom: symptom, Triggers: own.Triggers}}
	plainest := s.plainest()
	if i := slices.IndexFunc(job.Known, func(known cause.Cause) bool { return known.MayExplain(plainest) }); i >= 0 {
		reply.Cause = &job.Known[i]
	} else {
		reply.Cause, reply.Found = &plainest, found.text()
	}
	return reply, nil
}

// setKnownAside takes the triggers of known causes out of the run, for as long as it still fails. It returns the one that it needs.
func (s *search) setKnownAside() *cause.Cause {
	for s.active() {
		present := causeOf(s.smallest)
		i := slices.IndexFunc(s.known, func(known cause.Cause) bool { return known.MayExplain(present) })
		if i < 0 {
			break
		}
		failsWithout := func(trigger string) bool {
			less := cause.Without(s.smallest.Scenario, trigger)
			if less.Validate() != nil {
				return false
			}
			result := s.replay(s.ctx, less)
			// A step that ends a fault may have been put back.
			if broken(result) != present.Invariant || slices.Contains(causeOf(result).Triggers, trigger) {
				return false
			}
			s.smallest = result
			return true
		}
		if s.known[i].Explains(present) || !slices.ContainsFunc(s.known[i].Triggers, failsWithout) {
			return &s.known[i]
		}
	}
	return nil
}

// plainest returns the cause with the plainest faults that still lead to it, so that a defect is not found again with each of the others.
func (s *search) plainest() cause.Cause {
	best := s.smallest
	for i := 0; i < len(best.Scenario.Steps) && s.active() && recoverable(best); i++ {
		for _, plain := range plainerFaults(best.Scenario.Steps[i]) {
			candidate := *best.Scenario
			candidate.Steps = slices.Clone(candidate.Steps)
			candidate.Steps[i] = plain
			if result := s.replay(s.ctx, &candidate); broken(result) != "" && causeOf(result).Symptom == causeOf(best).Symptom {
				best = result
				break
			}
		}
	}
	return causeOf(best)
}

// plainerFaults returns others with much the same effect, the plainest first.
func plainerFaults(s step) (plainer []step) {
	container, onContainer := verbs.Of(s).Container()
	pod := container.Pod
	if pod == nil {
		pod = &verbs.Selector{Kind: podKind.Kind, Nth: 1}
	}
	if onContainer && s.Probe == nil || s.Node != nil && s.Node.Action == verbs.NodeReboot {
		plainer = append(plainer, step{Delete: &verbs.Delete{Object: pod}})
		if s.Exit == nil {
			plainer = append(plainer, step{Exit: &verbs.Exit{Container: container, Code: 1}})
		}
	}
	if s.Controller != nil && s.Controller.Action == runspec.Stop {
		plainer = append(plainer, hold("", s.Controller.After))
	}
	if s.API != nil && s.API.Fault != "" {
		plain := *s.API
		plain.Fault = ""
		plainer = append(plainer, step{API: &plain})
	}
	return plainer
}

// notRecurring reports a failure as it was seen, unless a finding has its symptom.
func (e *Explorer) notRecurring(ctx context.Context, job Job, given *scenarios.Scenario, again *run) (Reply, error) {
	if again.Verdict == scenarios.Errored && ctx.Err() == nil {
		return Reply{}, unjudged(again)
	}
	if i := slices.IndexFunc(job.Known, func(known cause.Cause) bool { return known.Symptom == job.Broke.Symptom }); i >= 0 {
		return Reply{Cause: &job.Known[i]}, nil
	}
	given.Name = findingfile.Name(job.Broke.Invariant)
	file, err := given.YAML()
	found := &Found{Name: given.Name, Scenario: string(file), Flaky: e.whyFlaky(again, e.replay(ctx, given))}
	if ctx.Err() != nil {
		found.Flaky = "It was not shrunk."
	}
	return Reply{Cause: &job.Broke, Found: found}, err
}

func (e *Explorer) doExpect(ctx context.Context, given *scenarios.Scenario) (reply Reply, err error) {
	expected := given.ExpectFailure
	given.ExpectFailure = ""
	result := e.rerun(ctx, given)
	if result.Verdict == scenarios.Errored {
		return reply, unjudged(result)
	}
	if broken(result) == expected {
		reply.Cause, reply.Aliases = new(e.searchFrom(ctx, result, nil).plainest()), []cause.Cause{causeOf(result)}
	}
	return reply, nil
}
