package campaign

import (
	"iter"
	"slices"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/findingfile"
)

// triage gives each failing run to a finding, new or known.
type triage struct {
	summary    *Summary
	targetName string
	// forms are the causes known so far. Several may be of one finding.
	forms []form
	// queue holds the failures that wait, and started those with which a worker is busy.
	queue, started []task
}

type form struct {
	cause.Cause
	runs *int
}

func (t *triage) known() (causes []cause.Cause) {
	for _, f := range t.forms {
		causes = append(causes, f.Cause)
	}
	return causes
}

func (t *triage) underWay() bool { return len(t.queue)+len(t.started) > 0 }

func (t *triage) find(matches func(cause.Cause) bool) *form {
	if i := slices.IndexFunc(t.forms, func(f form) bool { return matches(f.Cause) }); i >= 0 {
		return &t.forms[i]
	}
	return nil
}

// next returns a failure to triage. One waits while another with its symptom is being shrunk. Once it
// is late, one that a known cause may explain is given to that.
func (t *triage) next(late bool) (task, bool) {
	t.queue = slices.DeleteFunc(t.queue, func(failure task) bool {
		known := t.find(func(c cause.Cause) bool { return c.Explains(failure.Broke) || late && c.MayExplain(failure.Broke) })
		if known != nil {
			*known.runs++
		}
		return known != nil
	})
	for i, failure := range t.queue {
		if !slices.ContainsFunc(t.started, func(other task) bool { return other.Broke.Symptom == failure.Broke.Symptom }) {
			failure.Known = t.known()
			t.queue, t.started = slices.Delete(t.queue, i, i+1), append(t.started, failure)
			return failure, true
		}
	}
	return task{}, false
}

// note takes in a reply, and returns its finding if that is new.
func (t *triage) note(done task, reply explorer.Reply) *Finding {
	if done.Kind == explorer.Triage {
		t.started = slices.DeleteFunc(t.started, func(other task) bool { return other.number == done.number })
	}
	if reply.Cause == nil {
		if reply.Broke != nil {
			job := explorer.Job{Kind: explorer.Triage, Seed: done.Seed, Broke: *reply.Broke, Drawn: done.Kind == explorer.Random}
			job.Scenario = reply.Scenario
			t.queue = append(t.queue, task{job, done.number})
		}
		return nil
	}
	if known := t.find(func(c cause.Cause) bool { return c.MayExplain(*reply.Cause) }); known != nil {
		*known.runs++
		t.learn(known.runs, reply.Aliases...)
		return nil
	}
	found := &Finding{
		Cause: *reply.Cause, Name: reply.Found.Name, Seed: done.Seed, Run: done.number, Runs: 1,
		Scenario: reply.Found.Scenario, Report: reply.Found.Report, Flaky: reply.Found.Flaky,
	}
	t.summary.Findings = append(t.summary.Findings, found)
	t.learn(&found.Runs, append(reply.Aliases, found.Cause)...)
	return found
}

func (t *triage) learn(runs *int, causes ...cause.Cause) {
	for _, c := range causes {
		if t.find(func(known cause.Cause) bool { return known.Explains(c) }) == nil {
			t.forms = append(t.forms, form{c, runs})
		}
	}
}

func (t *triage) expect(e Expectation, reply explorer.Reply) {
	known := &Expected{File: e.File, Invariant: e.Invariant, Fails: reply.Cause != nil && reply.Cause.Invariant == e.Invariant}
	if t.summary.Expected = append(t.summary.Expected, known); known.Fails {
		t.learn(&known.Runs, append(reply.Aliases, *reply.Cause)...)
	}
}

// giveUp yields a finding for each failure that is left, and that no known cause may explain.
func (t *triage) giveUp() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for _, failure := range slices.Concat(t.started, t.queue) {
			text := &explorer.Found{
				Name: findingfile.Name(failure.Broke.Invariant), Scenario: withTarget(failure.Scenario, t.targetName),
				Flaky: "It was not shrunk.",
			}
			if found := t.note(failure, explorer.Reply{Cause: &failure.Broke, Found: text}); found != nil && !yield(found) {
				return
			}
		}
	}
}
