package explorer

import (
	"cmp"
	"context"
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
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
	// With no trigger to tell them apart, the symptom before shrinking could be another defect's.
	if reply.Aliases = []cause.Cause{own}; len(own.Triggers) > 0 {
		reply.Aliases = append(reply.Aliases, cause.Cause{Symptom: symptom, Triggers: own.Triggers})
	}
	plainest := s.plainest()
	if s.err != nil {
		return Reply{}, s.err
	}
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
			result := s.try(less)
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
		plain := s.plainerFault(best.Scenario.Steps[i])
		if plain == nil {
			continue
		}
		candidate := *best.Scenario
		candidate.Steps = slices.Replace(slices.Clone(candidate.Steps), i, i+1, plain...)
		if result := s.try(&candidate); broken(result) != "" && causeOf(result).Symptom == causeOf(best).Symptom {
			best = result
		}
	}
	return causeOf(best)
}

// plainerFault returns steps that a controller can hardly tell from a fault, or nil. A wider likeness would let one defect hide another.
func (s *setting) plainerFault(fault step) []step {
	container, onContainer := verbs.Of(fault).Container()
	switch {
	case fault.Evict != nil && fault.Evict.By != verbs.ByKubelet:
		pod := cmp.Or(container.Pod, &verbs.Selector{Kind: podKind.Kind, Nth: 1})
		return []step{s.expect(verbs.Predicate{Object: pod, Phase: "Running"}), {Delete: &verbs.Delete{Object: pod}}}
	case onContainer && fault.Probe == nil && fault.Exit == nil:
		return []step{{Exit: &verbs.Exit{Container: container, Code: 1}}}
	case fault.Controller != nil && fault.Controller.Action == runspec.Stop:
		return []step{hold("", fault.Controller.After)}
	case fault.API != nil && fault.API.Fault != "":
		plain := *fault.API
		plain.Fault = ""
		return []step{{API: &plain}}
	}
	return nil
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
	if reply.Unusable = broken(result) == properties.NoHang; broken(result) == expected {
		reply.Cause, reply.Aliases = new(e.searchFrom(ctx, result, nil).plainest()), []cause.Cause{causeOf(result)}
	}
	return reply, nil
}
