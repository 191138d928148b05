package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// A Session is a run in progress; see [RunInteractive]. What it shows is the cluster as of where the previous step ended.
type Session struct {
	reader       reader
	options      Options
	run          verbs.Run
	outages      verbs.Outages
	expectations expectations

	played []*playedStep
	steps  int // played so far, pruned or not
	// unmatched holds the indexes of the pods entries that no pod has got so far.
	unmatched []int
	// watched is how long a real clock ran after the last step.
	watched time.Duration
}

func newSession(scenario *model.Scenario, o Options) *Session {
	s := &Session{options: o, reader: reader{scenario: scenario, sink: o.Sink, secrets: secrets.Values{}}}
	seed := *cmp.Or(o.Seed, scenario.Seed, new(uint64(defaultSeed)))
	s.reader.trace.Header = trace.Header{Version: trace.Version, Seed: seed, Backend: o.Backend.Name(), Scenario: scenario.Name}
	if scenario.Target != nil {
		s.reader.trace.Header.Target = scenario.Target.Name
	}
	s.reader.startJudging() // a controller can hang before there is a cluster to attach to
	return s
}

func (s *Session) attach(c *cluster.Cluster, spec *runspec.Spec, prepared *model.Prepared) {
	r, target := &s.reader, s.reader.scenario.Target
	r.cluster = cluster.Controls{Cluster: c}
	r.trace.Header.Start, r.trace.Header.Options = c.Start().UTC(), spec.Options
	r.scope = selection.Scope{Namespace: c.Env().Namespace, Kinds: prepared.Kinds, TargetKind: target.Kind().Kind}
	r.startJudging()

	spelling := &spelling{reader: r, shapes: prepared.Shapes, named: map[wordKey]bool{}}
	r.observers = append(r.observers, spelling.observe)
	s.expectations = expectations{reader: r, spelling: spelling, negatives: &negatives{reader: r}, compiled: map[string]*properties.Expr{}}
	s.run = verbs.Run{
		Capabilities: s.options.Backend.Capabilities(), Cluster: r.cluster, Reader: r, Expectations: &s.expectations,
		Scope: &r.scope, Secrets: r.secrets, Outages: &s.outages, Nodes: spec.Nodes, Creates: verbs.Creates(r.scenario.Steps),
		Patience: verbs.DefaultPatience, EffectPatience: verbs.DefaultEffectPatience,
	}
	if target != nil {
		s.run.Target = verbs.Target{Sample: target.Sample, Actions: target.Actions}
		spelling.watch(target.Kind(), reads.OfRules(&target.Rules))
	}
}

// Play runs one step. The session can go on after an error for which [GaveUp] holds, and after a broken invariant.
func (s *Session) Play(ctx context.Context, step verbs.Step) error {
	r, call := &s.reader, verbs.Of(step)
	s.steps++
	played := &playedStep{Step: step, number: s.steps, text: s.textOf(call)}
	r.current, s.played = played, append(s.played, played)
	if !call.Verb().RemovesNothing {
		s.expectations.negatives.mayHaveRemoved = true
	}
	began := time.Now()
	r.cluster.Note(trace.Entry{
		Change: trace.Change{Type: trace.StepBegan},
		Step:   &trace.Step{Number: played.number, Verb: call.Verb().Name, Text: played.text},
	})
	err := call.Play(ctx, &s.run)
	if err == nil {
		err = r.cluster.EnforcePolicies(ctx)
	}
	played.armed, s.unmatched = s.run.TakeArmed(), r.cluster.Unmatched()
	if err != nil {
		played.gaveUp, played.instead = GaveUp(err), s.run.TakeHalfDone(began)
	}
	if err == nil {
		r.current = nil
	}
	return err
}

// GaveUp reports whether a step has failed without breaking any guarantee: what it waited for never came, or the
// backend cannot realise it.
func GaveUp(err error) bool {
	failure, failed := errors.AsType[*result.Failure](err)
	return failed && failure.Violation == nil || errors.As(err, new(*runspec.UnsupportedError))
}

// textOf returns a step as traces and reports show it, and learns the values that it hides.
func (s *Session) textOf(call verbs.Call) string {
	r := &s.reader
	return verbs.Line(call.Hide(verbs.Hider{
		Values: r.secrets, SampleIsSecret: r.scenario.Target.Kind().String() == secrets.Kind, SubjectKind: r.subjectKind(), Scope: &r.scope,
	}))
}

// CatchUp reads all that has been recorded, without letting time pass.
func (s *Session) CatchUp(ctx context.Context) error { return s.reader.Pass(ctx, 0) }

// World returns the cluster's objects. It changes as steps are played.
func (s *Session) World() *trace.World { return s.reader.scope.World }

// Phase returns an object's phase: the target's for a subject, else status.phase.
func (s *Session) Phase(o *trace.Object) string { return s.reader.Phase(o) }

// Fits reports whether a step applies to a subject now. Only a do whose action has a When may not.
func (s *Session) Fits(step verbs.Step, subject *trace.Object) bool {
	if step.Do == nil || s.run.Actions[step.Do.Action].When == "" {
		return true
	}
	holds, err := s.expectations.Holds(s.run.Actions[step.Do.Action].When, subject)
	return holds || err != nil // playing the step reports the error
}

// Ordinal returns the Nth by which a selector of its kind and namespace alone picks an object.
func (s *Session) Ordinal(o *trace.Object) int { return s.reader.scope.Ordinal(o) }

// Outages returns what the steps so far have done to nodes.
func (s *Session) Outages() *verbs.Outages { return &s.outages }

// Env returns the run's namespace and options, and a client whose writes count as the scenario's.
func (s *Session) Env() runspec.Env { return s.reader.cluster.Env() }

// SetPatience sets how long later steps wait for their object, and then for their first effect.
// A short one lets faults overlap.
func (s *Session) SetPatience(d time.Duration) { s.run.Patience, s.run.EffectPatience = d, d }

// Requests returns each verb and resource that the controller has asked for so far.
func (s *Session) Requests() []runspec.Request { return s.reader.cluster.Requests() }

// ConflictableRequests returns those of [Session.Requests] that a conflict could have failed.
func (s *Session) ConflictableRequests() []runspec.Request {
	return s.reader.cluster.ConflictableRequests()
}

// Answered returns the controller's calls to containers and outside hosts that have been answered so far.
func (s *Session) Answered() []runspec.Calls { return s.reader.cluster.Answered() }

// CodeReached returns sorted ids of the blocks of their own modules that programs under virtual time have entered so far.
func (s *Session) CodeReached() []uint32 { return s.reader.cluster.CodeReached() }

// Now returns the time since the run began.
func (s *Session) Now() time.Duration { return s.reader.cluster.Now() }

// Prune forgets deleted objects and the steps played so far, so that a long run's memory stays bounded.
func (s *Session) Prune() {
	s.reader.judge.Prune()
	s.reader.scope.Prune()
	s.played, s.expectations.negatives.all = nil, nil
}

// transcript returns the scenario that repeats an interactive run.
func (s *Session) transcript() *model.Scenario {
	given := s.reader.scenario
	transcript := *given
	transcript.Seed, transcript.Steps, transcript.Pods, transcript.PodsPos = new(s.reader.trace.Header.Seed), nil, nil, nil
	for _, played := range s.played {
		switch {
		case played.gaveUp:
			transcript.Steps = append(transcript.Steps, played.instead...)
		case played.unfired() == nil:
			transcript.Steps = append(transcript.Steps, played.Step)
		}
	}
	transcript.Steps = verbs.WithoutIdleReleases(transcript.Steps)
	for i, script := range given.Pods {
		if !slices.Contains(s.unmatched, i) {
			transcript.Pods = append(transcript.Pods, script)
		}
	}
	return &transcript
}
