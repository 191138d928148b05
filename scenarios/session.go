package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	simcluster "github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// patience bounds a step's wait for its object or its container, and is the default of within.
const patience = time.Minute

// A Session is a run in progress; see [Improvise].
//
// It reads the trace one entry at a time and judges each. What it shows is the
// cluster as of the last entry read, which is where the previous step ended.
type Session struct {
	scenario *Scenario
	options  RunOptions
	cluster  simcluster.Controls
	spec     *sim.Spec
	prepared *preparedTarget
	judge    *properties.Judge

	trace trace.Trace
	read  int // entries so far, kept or not
	now   time.Duration
	view  view

	subject  *Selector
	bound    map[string]types.UID
	nevers   []*never
	applied  map[string][]byte // the last manifest of each object that apply wrote
	troubled map[nodeTrouble]bool
	secrets  secrets

	// What tells whether the run judged anything.
	negatives []negative
	words     []*word
	wordKeys  map[[3]string]bool
	served    bool          // something acted on a subject
	watched   time.Duration // on a real clock, after the last step

	patience, effectPatience time.Duration

	played    []*playedStep
	steps     int         // played so far, pruned or not
	current   *playedStep // nil between steps
	unmatched []int
}

type playedStep struct {
	Step
	number int
	text   string
	armed  []runspec.Armed
	// gaveUp is set, to the time that it took, if the step failed without any effect.
	gaveUp *time.Duration
}

func (p *playedStep) tookEffect() bool {
	return !slices.ContainsFunc(p.armed, func(a runspec.Armed) bool { return !a.Fired() })
}

func newSession(s *Scenario, o RunOptions) *Session {
	session := &Session{
		scenario: s, options: o, patience: patience, effectPatience: effectPatience,
		bound: map[string]types.UID{}, applied: map[string][]byte{}, troubled: map[nodeTrouble]bool{},
		secrets: secrets{}, wordKeys: map[[3]string]bool{},
	}
	seed := *cmp.Or(o.Seed, s.Seed, new(uint64(defaultSeed)))
	session.trace.Header = trace.Header{Version: trace.Version, Seed: seed, Backend: o.Backend.Name(), Scenario: s.Name}
	if s.Target != nil {
		session.trace.Header.Target = s.Target.Name
	}
	session.startJudging() // a controller can hang before there is a cluster to attach to
	return session
}

func (s *Session) attach(cluster *sim.Cluster, spec *sim.Spec, prepared *preparedTarget) {
	s.cluster, s.spec, s.prepared = simcluster.Controls{Cluster: cluster}, spec, prepared
	s.trace.Header.Start, s.trace.Header.Options = cluster.Start().UTC(), spec.Options
	s.startJudging()
	if t := s.scenario.Target; t != nil {
		s.watchWords(t.Kind(), ruleReads(&t.Rules))
	}
}

func (s *Session) startJudging() {
	var rules properties.Rules
	if s.scenario.Target != nil {
		rules = s.scenario.Target.Rules
	}
	s.judge = properties.NewJudge(rules, s.scenario.Target.Kind(), s.trace.Header)
	s.view = view{world: s.judge.World()}
}

// Play runs one step. The error is a [*Failure] if the step or an invariant
// failed; the session can go on after that.
func (s *Session) Play(ctx context.Context, step Step) error {
	s.steps++
	s.current = &playedStep{Step: step, number: s.steps, text: s.text(step)}
	s.played = append(s.played, s.current)
	began := s.cluster.Now()
	s.cluster.Note(trace.Entry{
		Change: trace.Change{Type: trace.StepBegan},
		Step:   &trace.Step{Number: s.steps, Verb: step.Verb(), Text: s.current.text},
	})
	err := s.dispatch(ctx, step)
	var failure *Failure
	var unsupported *sim.UnsupportedError
	if errors.As(err, &failure) && failure.Violation == nil || errors.As(err, &unsupported) {
		s.current.gaveUp = new(s.cluster.Now() - began)
	}
	s.unmatched = s.cluster.Unmatched()
	if err == nil {
		s.current = nil
	}
	return err
}

func (s *Session) dispatch(ctx context.Context, step Step) error {
	// These two count from where the previous step ended. All others act on the present.
	switch {
	case step.Expect != nil:
		return s.expect(ctx, step.Expect)
	case step.Never != nil:
		return s.never(step.Never)
	}
	if err := s.CatchUp(ctx); err != nil {
		return err
	}
	switch {
	case step.Wait != nil:
		_, err := s.await(ctx, *step.Wait, func(*trace.Entry) (bool, error) { return false, nil })
		return err
	case step.Create != nil:
		return s.create(ctx, *step.Create)
	case step.Apply != nil:
		return s.apply(ctx, step.Apply)
	case step.Patch != nil:
		return s.patch(ctx, step.Patch)
	case step.Delete != nil:
		return s.delete(ctx, step.Delete)
	case step.Do != nil:
		return s.do(ctx, step.Do)
	case step.Node != nil:
		return s.node(ctx, step.Node)
	case step.Evict != nil:
		return s.evict(ctx, step.Evict)
	case step.API != nil:
		return s.arm(s.cluster.FaultAPI(*step.API))
	case step.Watch != nil:
		return s.arm(s.cluster.FaultWatch(*step.Watch))
	case step.Controller != nil:
		return s.arm(s.cluster.FaultController(*step.Controller))
	case step.Clear != nil:
		s.cluster.Clear()
		return nil
	}
	return s.containerStep(ctx, step)
}

func (s *Session) arm(armed runspec.Armed) error {
	s.current.armed = append(s.current.armed, armed)
	return nil
}

// await reads entries until done accepts one or the time is up. done is first
// asked about the present, with a nil entry.
func (s *Session) await(ctx context.Context, limit time.Duration, done func(*trace.Entry) (bool, error)) (bool, error) {
	deadline := s.cluster.Now() + limit
	var entry *trace.Entry
	for {
		if ok, err := done(entry); ok || err != nil {
			return ok, err
		}
		next, ok, err := s.cluster.Next(ctx, deadline)
		if err != nil || !ok {
			s.now = s.cluster.Now()
			return false, err
		}
		if err := s.consume(next); err != nil {
			return false, err
		}
		entry = &next
	}
}

// CatchUp reads all that has been recorded, without letting time pass.
func (s *Session) CatchUp(ctx context.Context) error {
	_, err := s.await(ctx, 0, func(*trace.Entry) (bool, error) { return false, nil })
	return err
}

func (s *Session) consume(entry trace.Entry) error {
	s.read++
	s.secrets.observe(&entry)
	s.now = max(s.now, entry.At)
	if s.options.Sink != nil {
		s.options.Sink(entry)
	} else {
		s.trace.Entries = append(s.trace.Entries, entry)
	}
	violations := s.judge.Observe(entry)
	s.view.note(&entry, s.trace.Entries)
	s.served = s.served || s.spec != nil && s.spec.Controller == nil && s.serves(&entry)
	for _, w := range s.words {
		w.observe(entry.Object)
	}
	if len(violations) > 0 {
		return s.violated(violations[0])
	}
	for _, n := range s.nevers {
		if err := n.check(&s.view, &entry); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) index() int { return max(0, s.read-1) }

// failf returns a failure of the current step.
func (s *Session) failf(format string, args ...any) *Failure {
	return s.failStep(s.current, format, args...)
}

// failStep returns a failure of a step, or of the whole scenario if that is nil.
func (s *Session) failStep(step *playedStep, format string, args ...any) *Failure {
	failure := &Failure{Pos: s.scenario.Pos, Summary: fmt.Sprintf(format, args...), Index: s.index()}
	if step != nil {
		failure.Step, failure.Pos, failure.stepText = step.number, cmp.Or(step.Pos, s.scenario.Pos), step.text
	}
	return failure
}

func (s *Session) noteFault(fault trace.Fault) {
	s.cluster.Note(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &fault})
}

// World returns the cluster's objects. It changes as steps are played.
func (s *Session) World() *trace.World { return s.view.world }

// Phase returns an object's phase: the target's for a subject, else status.phase.
func (s *Session) Phase(o *trace.Object) string { return s.judge.Phase(o) }

// Ordinal returns the Nth by which a selector of its kind and namespace alone picks an object.
func (s *Session) Ordinal(o *trace.Object) int {
	q, nth := query{Selector: Selector{Kind: o.GroupKind().Kind, Namespace: o.Meta().Namespace}}, 0
	for _, uid := range s.view.ever[q.Kind] {
		if other, _ := s.view.world.Last(uid); q.selects(other, s.Namespace()) {
			if nth++; uid == o.Meta().UID {
				return nth
			}
		}
	}
	return 0
}

// Namespace returns the run's own.
func (s *Session) Namespace() string { return s.cluster.Env().Namespace }

// Env returns the run's options, and a client whose writes count as the scenario's.
func (s *Session) Env() sim.Env { return s.cluster.Env() }

// SetPatience sets how long later steps wait for their object, and then for their first effect.
// A short one lets faults overlap.
func (s *Session) SetPatience(d time.Duration) { s.patience, s.effectPatience = d, d }

// Requests returns each verb and resource that the controller has asked for so far.
func (s *Session) Requests() []sim.Request { return s.cluster.Requests() }

// ConflictableRequests returns those of [Session.Requests] that a conflict could have failed.
func (s *Session) ConflictableRequests() []sim.Request { return s.cluster.ConflictableRequests() }

// Now returns the time since the run began.
func (s *Session) Now() time.Duration { return s.cluster.Now() }

// Prune forgets deleted objects and the steps played so far, so that a long run's memory stays bounded.
func (s *Session) Prune() {
	s.judge.Prune()
	s.view.prune()
	s.played, s.negatives = nil, nil
}

// transcript returns the scenario that repeats an improvised run.
func (s *Session) transcript() *Scenario {
	transcript := *s.scenario
	transcript.Seed, transcript.Steps, transcript.Pods, transcript.PodsPos = new(s.trace.Header.Seed), nil, nil, nil
	held := false
	for _, played := range s.played {
		watch := played.Watch
		switch {
		case watch != nil && watch.Release != "" && !held: // its hold has been left out
		case played.gaveUp != nil && *played.gaveUp > 0:
			transcript.Steps = append(transcript.Steps, Step{Wait: played.gaveUp})
		case played.gaveUp == nil && played.tookEffect():
			transcript.Steps = append(transcript.Steps, played.Step)
			if played.Clear != nil || watch != nil && watch.Lag == 0 {
				held = watch != nil && (watch.Hold || watch.Resource != "")
			}
		}
	}
	for i, script := range s.scenario.Pods {
		if !slices.Contains(s.unmatched, i) {
			transcript.Pods = append(transcript.Pods, script)
		}
	}
	return &transcript
}
