package explorer

import (
	"context"
	"fmt"
	"slices"

	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// A JobKind says what a job is to do.
type JobKind string

// The kinds of job. Those that count as a run name a stage of the exploration.
const (
	// Prepare watches the target undisturbed, as the first job of any kind would.
	Prepare JobKind = "prepare"
	// Survey also lists the first cases of the systematic pass.
	Survey JobKind = "survey"
	// Expect learns the cause of a known defect from its scenario.
	Expect JobKind = "expect"
	// Systematic plays a case.
	Systematic JobKind = "systematic"
	// Random plays what a seed draws.
	Random JobKind = "random"
	// Guided plays a variation on a scenario.
	Guided JobKind = "guided"
	// Triage finds which known cause a failing scenario has, or else shrinks it to a finding.
	Triage JobKind = "triage"
)

// A Job is one piece of an exploration. It and its reply can be sent to another process.
type Job struct {
	Kind JobKind
	Seed uint64
	// Case has the job's scenario, if it needs one.
	Case
	// Order is the seed of a scenario that has none.
	Order uint64
	// Broke is what the scenario to triage was seen to break. Drawn says that it is the one that the seed draws.
	Broke cause.Cause
	Drawn bool
	Known []cause.Cause
}

// A Case is a scenario to play.
type Case struct {
	// Scenario is a file that names no target.
	Scenario string `json:"scenario"`
	// Rank orders the systematic pass, the lowest first.
	Rank int `json:"rank,omitempty"`
	// Focus is the step, from 1, that faults on the controller are to meet in further cases. Zero asks for none.
	Focus int `json:"focus,omitempty"`
	// Reorder is added to the seed.
	Reorder uint64 `json:"reorder,omitempty"`

	races bool
}

// A Reply is what came of a job.
type Reply struct {
	Coverage            Coverage
	Divergence, Skipped string
	// Notes say what is left out of the exploration.
	Notes []string

	// Scenario is what was played. Features are set if it passed, and Broke if not.
	Scenario string
	Features []Feature
	Broke    *cause.Cause
	// Cases follow from this one. Stories that are Alike have the controller do the same, so the cases of one will do.
	Cases []Case
	Alike Feature

	// Cause is what a triage or an expected failure came to, and Aliases are other forms of it. Found is set if it is new.
	Cause   *cause.Cause
	Aliases []cause.Cause
	Found   *Found
	// Unusable says that the process may hold a goroutine that spins.
	Unusable bool
}

// Found is a [Finding] as text.
type Found struct{ Name, Scenario, Report, Flaky string }

// Do does a job. The error is a mistake in the target, or a failure of the harness.
func (e *Explorer) Do(ctx context.Context, job Job) (reply Reply, err error) {
	if err := e.prepare(ctx); err != nil || job.Kind == Prepare {
		return reply, err
	}
	e.tolerated = slices.DeleteFunc(slices.Clone(job.Known), func(c cause.Cause) bool { return len(c.Triggers) > 0 || !e.isUsual(ctx, c) })
	switch job.Kind {
	case Survey:
		return e.doSurvey(ctx, job)
	case Random:
		return e.doRun(ctx, job, func(checks []string) *run { return e.play(ctx, e.planFor(job.Seed), checks) })
	}
	given, err := e.decode(job.Scenario, job.Order+job.Reorder)
	if err != nil && job.Kind != Triage {
		reply.Coverage.Runs, reply.Skipped = 1, "a kept scenario no longer fits the target: "+err.Error()
		return reply, nil
	} else if err != nil {
		return reply, err
	}
	if job.Kind != Expect || e.options.Kubernetes != "" { // A corpus may have been kept under another release.
		given.Kubernetes = e.release()
	}
	switch job.Kind {
	case Systematic:
		return e.doCase(ctx, job, given)
	case Guided:
		varied := e.variation(given, job.Seed)
		return e.doRun(ctx, job, func(checks []string) *run { return e.skipUnfit(e.play(ctx, varied, checks)) })
	case Expect:
		return e.doExpect(ctx, given)
	}
	if reply, err = e.doTriage(ctx, job, given); err != nil {
		err = fmt.Errorf("seed %d, while shrinking: %w", job.Seed, err)
	}
	return reply, err
}

// isUsual reports whether merely creating the sample breaks something. That would end every run, and hide the rest.
// What takes an unlucky order does not, and what follows from it would only be the same defect again.
func (e *Explorer) isUsual(ctx context.Context, c cause.Cause) bool {
	if e.usual == nil {
		e.usual = map[cause.Symptom]bool{}
		scenario := e.blank()
		scenario.Checks = e.checks
		note := func(v *properties.Violation) bool {
			e.usual[cause.SymptomOf(v)] = true
			return v.Invariant != properties.NoHang
		}
		e.playInto(ctx, &run{}, scenario, note, func(ctx context.Context, p *player) error {
			return p.playAll(ctx, []step{{Create: &scenarios.Fields{}}})
		})
	}
	return e.usual[c.Symptom]
}

func (e *Explorer) doSurvey(ctx context.Context, job Job) (reply Reply, err error) {
	reply.Notes = e.survey.notes
	if !e.virtual {
		reply.Notes = append(reply.Notes, "The systematic pass and the checks that compare runs need virtual time, and were left out.")
	}
	if e.undisturbed != nil {
		if err = e.noteFailure(ctx, job, &reply, e.undisturbed); err != nil || reply.Unusable {
			return reply, err
		}
	}
	if e.virtual {
		reply.Cases = e.firstCases(ctx, job.Order)
	}
	return reply, nil
}

func (e *Explorer) doRun(ctx context.Context, job Job, play func(checks []string) *run) (reply Reply, err error) {
	result := play(e.checks)
	outcome, err := e.outcomeOf(ctx, result, job.Seed, func() *run { return play(nil) })
	reply.Coverage, reply.Divergence, reply.Skipped = outcome.Coverage, outcome.Divergence, outcome.Skipped
	switch {
	case err != nil:
	case outcome.Invariant != "":
		err = e.noteFailure(ctx, job, &reply, result)
	case result.Verdict == scenarios.Passed:
		reply.Features = slices.DeleteFunc(featuresOf(e.target, result), func(f Feature) bool { return e.reported[f] })
		for _, f := range reply.Features {
			e.reported[f] = true
		}
		if len(reply.Features) > 0 && fitsToVary(result.Scenario) {
			reply.Scenario = encode(result.Scenario)
		}
	}
	return reply, err
}

// noteFailure leaves the shrinking to a later job, unless the run cannot be repeated.
func (e *Explorer) noteFailure(ctx context.Context, job Job, reply *Reply, result *run) error {
	broke := causeOf(result)
	reply.Broke, reply.Scenario, reply.Unusable = &broke, encode(result.Scenario), broke.Invariant == properties.NoHang
	isKnown := slices.ContainsFunc(job.Known, func(known cause.Cause) bool { return known.Symptom == broke.Symptom })
	if recoverable(result) && (isKnown || broken(e.repeat(ctx, result.Scenario)) == broke.Invariant) {
		return nil
	}
	s := e.searchFrom(ctx, result, nil)
	if job.Kind == Random {
		s.plan = new(e.planFor(job.Seed))
	}
	found, err := s.finding()
	if err == nil {
		reply.Cause, reply.Found = &broke, found.text()
	}
	return err
}

func causeOf(r *run) cause.Cause { return cause.Of(r.Scenario, r.Failure.Violation) }
