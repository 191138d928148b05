package explorer

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// A player plays one generated run. It keeps track of the faults that last until they are undone.
type player struct {
	aimer
	// soFar is the scenario for Narrate.
	soFar *scenarios.Scenario
	// undos holds, for each fault in force, the ways to end it, the usual one first.
	undos [][]step
	// gaveUp is the error of the last step that did not succeed.
	gaveUp error
	run    *run
	// writesBefore counts the controller's writes before the step in focus.
	writesBefore int
}

// interactive runs a scenario that has no steps with those that a function plays.
func (s *setting) interactive(ctx context.Context, given *scenarios.Scenario, play func(context.Context, *player) error) *run {
	r := &run{}
	s.playInto(ctx, r, given, s.tolerates(r), play)
	return r
}

// tolerating is interactive for a run that is only to be watched.
func (s *setting) tolerating(ctx context.Context, given *scenarios.Scenario, play func(context.Context, *player) error) *run {
	r := &run{}
	s.playInto(ctx, r, given, func(v *properties.Violation) bool { return v.Invariant != properties.NoHang }, play)
	return r
}

func (s *setting) playInto(
	ctx context.Context, r *run, given *scenarios.Scenario,
	tolerates func(*properties.Violation) bool, play func(context.Context, *player) error,
) {
	scenario := new(*given)
	scenario.Settle = s.settleFor(scenario.Pods)
	p := &player{aimer: aimer{setting: s, nodes: max(scenario.Nodes, s.target.Nodes)}, soFar: new(*scenario), run: r}
	p.soFar.Checks = nil
	r.Result, r.judged = s.checker.Run(ctx, scenario, runner.Hooks{
		Tolerates: tolerates,
		Choose: func(ctx context.Context, session *runner.Session) error {
			p.session, p.writesBefore = session, len(session.Writes())
			return play(ctx, p)
		},
		AtRest: func(_ context.Context, session *runner.Session) error {
			r.writes, r.code = session.Writes()[p.writesBefore:], session.CodeReached()
			return nil
		},
	})
}

func (s *setting) play(ctx context.Context, planned plan, checks []string) *run {
	scenario := *planned.scenario
	scenario.Checks = checks
	return s.interactive(ctx, &scenario, func(ctx context.Context, p *player) error {
		for _, f := range planned.faults {
			if err := p.playFault(ctx, f); err != nil {
				return err
			}
		}
		return p.undoLasting(ctx, planned.leaveBroken)
	})
}

// replay plays a scenario's steps leniently. It undoes what they leave broken, so that
// removing the step which did that cannot pass for the violation that is being shrunk.
func (s *setting) replay(ctx context.Context, scenario *scenarios.Scenario) *run {
	return s.replayFocused(ctx, scenario, 0)
}

func (s *setting) replayFocused(ctx context.Context, scenario *scenarios.Scenario, focus int) *run {
	empty := *scenario
	empty.Steps = nil
	return s.interactive(ctx, &empty, func(ctx context.Context, p *player) error {
		for i, step := range scenario.Steps {
			if i+1 == focus {
				p.writesBefore = len(p.session.Writes())
			}
			if done, err := p.playStep(ctx, step); err != nil {
				return err
			} else if !done && (step.Expect != nil && step.Expect.As != "" || step.Create != nil && p.subjects == 0) {
				break // Later steps are about what it would have bound or made.
			}
		}
		return p.undoLasting(ctx, true)
	})
}

// skipUnfit is for steps that were aimed in another run, and may not fit this one. That is no mistake of the target's.
func (s *setting) skipUnfit(r *run) *run {
	if r.Verdict == scenarios.Errored && r.unfit && !slices.ContainsFunc(s.target.Judge(r.Trace), isMistake) {
		r.Verdict = scenarios.Skipped
	}
	return r
}

// playStep runs a step. One that does not succeed, such as a wait for a state that never comes, is no finding.
func (p *player) playStep(ctx context.Context, s step) (succeeded bool, err error) {
	if narrate := p.options.Narrate; narrate != nil {
		p.soFar.Steps = append(p.soFar.Steps, s)
		narrate(p.soFar)
	}
	began := p.session.Now()
	err = p.session.Play(ctx, s)
	if runner.GaveUp(err) {
		p.gaveUp = err
		if n := len(p.soFar.Steps); n > 0 {
			p.soFar.Steps[n-1] = verbs.Wait(p.session.Now() - began)
		}
		return false, nil
	}
	if p.run.unfit = err != nil && ctx.Err() == nil; err == nil {
		p.track(s)
	} else if p.derives && s.Patch != nil && apierrors.IsInvalid(err) { // Each edit is valid alone, but not after every other.
		err = runspec.Unsupported("an action from the schema was refused: %v", err)
	}
	return err == nil, err
}

func (p *player) playAll(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if _, err := p.playStep(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) hasNoPod() bool { return len(p.session.World().List(podKind)) == 0 }

func (p *player) playFault(ctx context.Context, f plannedFault) error {
	if err := p.playAll(ctx, p.aimMoment(f)); err != nil {
		return err
	}
	if atPod(f.aim) && p.hasNoPod() {
		if _, err := p.playStep(ctx, p.expectPod("")); err != nil {
			return err
		}
	}
	if err := p.session.CatchUp(ctx); err != nil {
		return err
	}
	if f.undoes {
		return p.playAll(ctx, p.pickUndo(f.pick))
	}
	for _, s := range p.aim(f) {
		// The first step of a fault may have left the next nothing to strike.
		if _, takesObject := verbs.Of(s).Object(); takesObject && f.aim == verbs.AtPod && p.hasNoPod() {
			break
		}
		if _, err := p.playStep(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// Of every undoOdds picks, unusualUndos end a fault in its last way rather than its usual one.
const unusualUndos, undoOdds = 2, 7

func (p *player) pickUndo(pick int) []step {
	if len(p.undos) == 0 {
		return nil
	}
	ways := pickFrom(p.undos, pick)
	switch {
	case p.podHasEnded(ways[0]):
		return nil
	case pick%undoOdds < unusualUndos:
		return ways[len(ways)-1:]
	}
	return ways[:1]
}

// podHasEnded reports whether a step is on a container of a pod that has ended or gone.
func (p *player) podHasEnded(s step) bool {
	container, onContainer := verbs.Of(s).Container()
	return onContainer && !p.stillLive(container.Pod)
}

// undoLasting undoes the faults that settling does not lift: a cluster need converge only once they have stopped.
func (p *player) undoLasting(ctx context.Context, leaveBroken bool) error {
	allowed := p.target.Exploration
	for _, ways := range slices.Clone(p.undos) {
		if err := p.session.CatchUp(ctx); err != nil {
			return err
		}
		undo := ways[0]
		_, onContainer := verbs.Of(undo).Container()
		mayStay := onContainer && allowed.FaultsPersist || verbs.BringsNodeUp(undo) && allowed.NodesStayDown
		if verbs.Of(undo).Verb().OnController || leaveBroken && mayStay || p.podHasEnded(undo) {
			continue
		}
		if err := p.insist(ctx, undo); err != nil {
			return err
		}
	}
	return nil
}

// insist keeps at a step on a container until it works, which is only while the container runs.
func (p *player) insist(ctx context.Context, s step) error {
	const tries = 6 // each waits a minute, and together they outlast the kubelet's longest back-off
	_, onContainer := verbs.Of(s).Container()
	for range tries {
		if done, err := p.playStep(ctx, s); done || err != nil || !onContainer || p.podHasEnded(s) {
			return err
		}
	}
	return nil
}

func (p *player) track(s step) {
	call := verbs.Of(s)
	if call.Aim() == verbs.AtNewSubject {
		p.subjects++
	}
	usually := func(s step) func([]step) bool {
		text := s.String()
		return func(ways []step) bool { return ways[0].String() == text }
	}
	p.undos = slices.DeleteFunc(p.undos, usually(s))
	ways := call.Undo()
	// The pod that was the only one may not be by the time that the fault is undone.
	if container, onContainer := call.Container(); onContainer && container.Pod == nil && len(ways) > 0 {
		live := p.livePods()
		if len(live) == 0 {
			return
		}
		ways = allOn(ways, p.exactly(live[0]))
	}
	if len(ways) > 0 && !slices.ContainsFunc(p.undos, usually(ways[0])) {
		p.undos = append(p.undos, ways)
	}
}
