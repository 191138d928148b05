package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// A reader reads the trace one entry at a time and judges each. What it shows is
// the cluster as of the last entry read, which is where the previous step ended.
type reader struct {
	scenario *model.Scenario
	cluster  cluster.Controls
	judge    *properties.Judge
	scope    selection.Scope
	secrets  secrets.Values

	trace trace.Trace
	sink  func(trace.Entry) // if set, it gets the entries in place of trace
	read  int               // entries so far, kept or not
	now   time.Duration

	// observers see each entry. checks see it if it has broken no invariant.
	observers []func(*trace.Entry)
	checks    []func(*trace.Entry) error

	tolerates func(*properties.Violation) bool // may be nil

	current *playedStep // nil between steps
}

// A playedStep is a step that has begun.
type playedStep struct {
	verbs.Step
	number int
	text   string
	armed  []verbs.Armed
	// gaveUp says that the step failed, and instead are steps that have the effect which it had.
	gaveUp  bool
	instead []verbs.Step
}

// unfired returns the first fault that the step has set and that has had no effect, or nil.
func (p *playedStep) unfired() *verbs.Armed {
	for _, armed := range p.armed {
		if !armed.Fired() {
			return &armed
		}
	}
	return nil
}

// startJudging begins afresh, with the trace's header as it is now.
func (r *reader) startJudging() {
	var rules properties.Rules
	if r.scenario.Target != nil {
		rules = r.scenario.Target.Rules
	}
	r.judge = properties.NewJudge(rules, r.scenario.Target.Kind(), r.trace.Header)
	r.scope.Index = selection.Index{World: r.judge.World()}
}

// Await reads entries until done accepts one or the time is up. done is first
// asked about the present, with a nil entry.
func (r *reader) Await(ctx context.Context, limit time.Duration, done func(*trace.Entry) (bool, error)) (bool, error) {
	deadline := r.cluster.Now() + limit
	var entry *trace.Entry
	for {
		if ok, err := done(entry); ok || err != nil {
			return ok, err
		}
		next, ok, err := r.cluster.Next(ctx, deadline)
		if err != nil || !ok {
			r.now = r.cluster.Now()
			return false, err
		}
		if err := r.consume(next); err != nil {
			return false, err
		}
		entry = &next
	}
}

// Pass reads entries for a length of time. With zero, it reads all that has been recorded.
func (r *reader) Pass(ctx context.Context, length time.Duration) error {
	_, err := r.Await(ctx, length, func(*trace.Entry) (bool, error) { return false, nil })
	return err
}

func (r *reader) consume(entry trace.Entry) error {
	r.read++
	r.secrets.Observe(&entry)
	r.now = max(r.now, entry.At)
	if r.sink != nil {
		r.sink(entry)
	} else {
		r.trace.Entries = append(r.trace.Entries, entry)
	}
	violations := r.judge.Observe(entry)
	r.scope.Add(&entry, r.trace.Entries)
	for _, observe := range r.observers {
		observe(&entry)
	}
	for _, v := range violations {
		if v.Mistake || r.tolerates == nil || !r.tolerates(v) {
			return r.violated(v)
		}
	}
	for _, check := range r.checks {
		if err := check(&entry); err != nil {
			return err
		}
	}
	return nil
}

// violated returns a [*result.Failure], unless the fault is in the rule.
func (r *reader) violated(v *properties.Violation) error {
	if v.Mistake {
		return fmt.Errorf("the rule %q of the target %q cannot be evaluated on %s: %s",
			v.Invariant, r.scenario.Target.Name, v.Subject, v.Detail)
	}
	failure := r.failStep(r.current, "%s: %s", v.Invariant, v.Detail)
	failure.Violation, failure.Object = v, v.Subject
	return failure
}

// Phase returns an object's phase: the target's for a subject, else status.phase.
func (r *reader) Phase(o *trace.Object) string { return r.judge.Phase(o) }

// Fail returns a failure of the current step.
func (r *reader) Fail(about *trace.Object, summary string) error {
	failure := r.failStep(r.current, "%s", summary)
	failure.Object = about
	return failure
}

// failStep returns a failure of a step, or of the whole scenario if that is nil.
func (r *reader) failStep(step *playedStep, format string, args ...any) *result.Failure {
	failure := &result.Failure{Pos: r.scenario.Pos, Summary: fmt.Sprintf(format, args...), Index: max(0, r.read-1)}
	if step != nil {
		failure.Step, failure.Pos, failure.StepText = step.number, cmp.Or(step.Pos, r.scenario.Pos), step.text
	}
	return failure
}

// subjectKind returns the kind that a nil selector picks, also before there is a subject.
func (r *reader) subjectKind() string {
	if r.scope.Subject != nil {
		return r.scope.Subject.Kind
	}
	return verbs.SubjectKind(r.scenario.Steps, r.scope.TargetKind)
}
