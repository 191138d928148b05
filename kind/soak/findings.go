package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A Finding is one way in which a guarantee breaks.
type Finding struct {
	// Invariant is the guarantee's name. Symptom is the words of a violation, less names and numbers.
	Invariant, Symptom string
	// Count is how often it broke so.
	Count int
	// ExpectedBy is the place, or else the name, of the scenario that expects it, if one does.
	ExpectedBy string
}

func (f Finding) String() string {
	text := fmt.Sprintf("%d × %s: %s", f.Count, f.Invariant, f.Symptom)
	if f.ExpectedBy != "" {
		text += " (" + f.ExpectedBy + ")"
	}
	return text
}

// findingOf returns nil if a violation's symptom is new.
func (r *Report) findingOf(v *properties.Violation) *Finding {
	symptom := cause.SymptomOf(v)
	for i, f := range r.Findings {
		if f.Invariant == symptom.Invariant && f.Symptom == symptom.Words {
			return &r.Findings[i]
		}
	}
	return nil
}

func (r *Report) addFinding(v *properties.Violation, count int, expectedBy string) {
	r.Findings = append(r.Findings, Finding{v.Invariant, cause.SymptomOf(v).Words, count, expectedBy})
}

// goesOn reports whether there is any violation that does not end the soak.
func (s *soak) goesOn() bool { return s.KeepGoing || len(s.report.Findings) > 0 }

// passOver returns nil in place of a violation that is known, and keeps that for the end of the round.
// A defect of the controller as a whole is never passed over: it may be dead, and all that followed would be a false alarm.
func (s *soak) passOver(err error) error {
	failure, failed := errors.AsType[*scenarios.Failure](err)
	if !failed || failure.Violation == nil || failure.Violation.Subject == nil || s.report.findingOf(failure.Violation) == nil {
		return err
	}
	failure.Violation.Index = len(s.round.entries) - 1
	s.round.passedOver = append(s.round.passedOver, failure.Violation)
	return nil
}

// playThrough plays a step. If a known violation cuts it short before it has done anything, it has missed.
func (s *soak) playThrough(ctx context.Context, st step) error {
	err := s.session.Play(ctx, st)
	if err == nil || s.passOver(err) != nil {
		return err
	}
	for err != nil {
		if err = s.session.CatchUp(ctx); s.passOver(err) != nil {
			return err
		}
	}
	// A step on the controller acts before it reads anything.
	if verb := verbs.Of(st).Verb(); st.Wait != nil || verb.OnController || s.round.lastStepActed(verb.Name) {
		return nil
	}
	return &scenarios.Failure{Summary: "a known violation cut the step short"}
}

func (r *round) lastStepActed(verb string) bool {
	for _, entry := range slices.Backward(r.entries) {
		switch {
		case entry.Step != nil:
			return false
		case entry.Actor == trace.ActorScenario && entry.Object != nil,
			entry.Fault != nil && strings.Split(entry.Fault.Kind, "/")[0] == verb:
			return true
		}
	}
	return false
}

// settleThrough begins to settle again after each known violation. That ends, since each is reported once a subject.
func (s *soak) settleThrough(ctx context.Context) error {
	for {
		err := s.session.Settle(ctx)
		if err == nil || s.passOver(err) != nil {
			return err
		}
		if s.round.entries[len(s.round.entries)-1].Type == trace.Settled {
			return nil
		}
	}
}

// violations returns those of the last round, in order. The runner tells only the first at each entry, and a
// known one must not hide another. So the round is judged again for the rest.
func (s *soak) violations(result *scenarios.Result) (all []*properties.Violation) {
	told := s.round.passedOver
	if f := result.Failure; f != nil && f.Violation != nil {
		told = append(told, f.Violation)
	}
	if len(told) == 0 || !s.goesOn() {
		return told
	}
	again, scrub := s.target.Judge(result.Trace), s.secrets.Scrubber()
	for _, first := range told {
		all = append(all, first)
		for _, v := range again {
			if v.Index == first.Index && (v.Invariant != first.Invariant || v.Subject != first.Subject) {
				v.Detail = scrub(v.Detail)
				all = append(all, v)
			}
		}
	}
	return all
}

// conclude takes stock when a run of the controller has ended, and reports whether another may follow.
func (s *soak) conclude(ctx context.Context, result *scenarios.Result) (goOn bool, _ error) {
	// The settling that closes a run takes hours on a virtual clock, which must not come off the storms.
	s.elapsed, result.Simulated = s.elapsed+cmp.Or(s.lastCalmEnded, result.Simulated), s.elapsed+result.Simulated
	result.Trace.Entries = s.round.entries
	if f := result.Failure; f != nil {
		if f.Step, f.StepText, f.Index = 0, "", max(0, len(s.round.entries)-1); f.Violation != nil {
			f.Violation.Index = f.Index
		}
	}
	violations := s.violations(result)
	if s.report.Result = result; result.Failure != nil && result.Failure.Violation != nil {
		passed := *result
		passed.Verdict, passed.Failure = scenarios.Passed, nil
		s.report.Result = &passed // What broke is among the violations.
	}
	if len(violations) > 0 && s.goesOn() && s.midRound {
		s.report.CutShort++
	}
	for _, v := range violations {
		switch known := s.report.findingOf(v); {
		case v.Mistake:
			s.abort(fmt.Errorf("the rule %q cannot be evaluated on %s: %s", v.Invariant, v.Subject, v.Detail))
		case known != nil:
			known.Count++
		default:
			if err := s.find(ctx, result, v); err != nil {
				return false, err
			}
		}
	}
	// With no object made, the controller breaks unprovoked, and would do so again.
	provoked := s.report.Created > s.createdBefore
	if len(violations) > 0 && !provoked && s.first == nil {
		s.abort(errors.New("nothing was judged: an expected failure came before any object was made"))
	}
	return len(violations) > 0 && provoked && s.report.Result.Verdict == scenarios.Passed && (s.KeepGoing || s.first == nil), nil
}

// abort gives the soak the verdict Errored, unless something else has kept it from passing.
func (s *soak) abort(err error) {
	if result := *s.report.Result; result.Verdict == scenarios.Passed {
		result.Verdict, result.Failure = scenarios.Errored, &scenarios.Failure{Summary: err.Error()}
		s.report.Result = &result
	}
}

// find reports a new symptom, with the round up to its violation.
func (s *soak) find(ctx context.Context, run *scenarios.Result, v *properties.Violation) error {
	s.report.addFinding(v, 1, "")
	if s.first != nil && !s.KeepGoing {
		return nil
	}
	result := *run
	result.Verdict, result.Trace = scenarios.Failed, &trace.Trace{Header: run.Trace.Header, Entries: s.round.entries[:v.Index+1]}
	result.Failure = &scenarios.Failure{Summary: v.Invariant + ": " + v.Detail, Object: v.Subject, Violation: v, Index: v.Index}
	steps := s.round.steps
	if run.Failure == nil || run.Failure.Index != v.Index { // The round went on.
		result.Logs = slices.DeleteFunc(slices.Clone(run.Logs), func(line runspec.LogLine) bool { return line.At > v.Entry.At })
		s.round.steps = slices.DeleteFunc(slices.Clone(steps), func(m roundStep) bool { return m.at > v.Entry.At })
	}
	found := *s.report
	found.Result, found.Findings, found.Rounds = &result, slices.Clone(found.Findings), slices.Clone(found.Rounds)
	found.Faults, found.Actions, found.Phases = maps.Clone(found.Faults), maps.Clone(found.Actions), maps.Clone(found.Phases)
	result.Scenario, found.Reproduces = s.reproduce(ctx, v)
	if s.round.steps = steps; s.first == nil {
		s.first = &found
	}
	if s.Found == nil {
		return nil
	}
	return s.Found(&found)
}

// finish lets the first finding decide the verdict, whatever has ended the soak since.
func (s *soak) finish() {
	if s.first == nil {
		if err := s.checkFaulted(); err != nil {
			s.abort(err)
		}
		return
	}
	if f := s.report.Result.Failure; f != nil {
		s.report.EndedBy = f.Summary
	}
	result := *s.first.Result
	result.Simulated = s.report.Result.Simulated
	s.report.Result, s.report.Reproduces = &result, s.first.Reproduces
}
