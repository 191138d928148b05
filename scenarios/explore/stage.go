package explore

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

var podKind = schema.GroupKind{Kind: "Pod"}

// A stage is a run being improvised.
type stage struct {
	explorer *Explorer
	scenario *scenarios.Scenario
	session  *scenarios.Session
	subjects int
	// cures undo the faults that last until they are undone.
	cures []step
}

// play runs a step. One that does not succeed, such as a cue for a state that never comes, is no finding.
func (st *stage) play(ctx context.Context, s step) (succeeded bool, err error) {
	if narrate := st.explorer.options.Narrate; narrate != nil {
		st.scenario.Steps = append(st.scenario.Steps, s)
		narrate(st.scenario)
	}
	began := st.session.Now()
	err = st.session.Play(ctx, s)
	var failure *scenarios.Failure
	var unsupported *sim.UnsupportedError
	if errors.As(err, &failure) && failure.Violation == nil || errors.As(err, &unsupported) {
		if n := len(st.scenario.Steps); n > 0 {
			st.scenario.Steps[n-1] = wait(st.session.Now() - began)
		}
		return false, nil
	}
	if err == nil {
		st.track(s)
	}
	return err == nil, err
}

func (st *stage) playAll(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if _, err := st.play(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (st *stage) perform(ctx context.Context, p plan) error {
	for _, m := range p.moves {
		if err := st.playAll(ctx, st.aimCue(m)); err != nil {
			return err
		}
		if (m.aim == atPod || m.aim == atContainer) && len(st.session.World().List(podKind)) == 0 {
			if _, err := st.play(ctx, st.explorer.expect(scenarios.Predicate{Object: &scenarios.Selector{Kind: "Pod"}})); err != nil {
				return err
			}
		}
		if err := st.session.CatchUp(ctx); err != nil {
			return err
		}
		for _, s := range st.aim(m) {
			// The first step of a move may have left the next nothing to strike.
			if object := objectOf(&s); m.aim == atPod && object != nil && len(st.session.World().List(podKind)) == 0 {
				break
			}
			if _, err := st.play(ctx, s); err != nil {
				return err
			}
		}
	}
	return st.mend(ctx, p.leaveBroken)
}

// mend undoes the faults that settling does not lift: a cluster need converge only once they have stopped.
func (st *stage) mend(ctx context.Context, leaveBroken bool) error {
	allowed := st.explorer.target.Exploration
	for _, cure := range slices.Clone(st.cures) {
		if err := st.session.CatchUp(ctx); err != nil {
			return err
		}
		switch {
		case cure.Node == nil && cure.Probe == nil:
		case cure.Probe != nil && (leaveBroken && allowed.FaultsPersist || !st.stillLive(cure.Probe.Pod)):
		case cure.Node != nil && cure.Node.Action == scenarios.NodeUp && leaveBroken && allowed.NodesStayDown:
		default:
			if err := st.cure(ctx, cure); err != nil {
				return err
			}
		}
	}
	return nil
}

// cure keeps at a step until it works: a probe can be mended only while its container runs.
func (st *stage) cure(ctx context.Context, cure step) error {
	const longestBackOff = 6 // minutes, which is how long each try waits
	for range longestBackOff {
		if done, err := st.play(ctx, cure); done || err != nil || cure.Probe == nil || !st.stillLive(cure.Probe.Pod) {
			return err
		}
	}
	return nil
}

func (st *stage) track(s step) {
	if s.Create != nil {
		st.subjects++
	}
	done := s.String()
	st.cures = slices.DeleteFunc(st.cures, func(cure step) bool { return cure.String() == done })
	if cure, lasts := st.cureFor(s); lasts && !slices.ContainsFunc(st.cures, func(known step) bool { return known.String() == cure.String() }) {
		st.cures = append(st.cures, cure)
	}
}

var nodeCures = map[scenarios.NodeAction]scenarios.NodeAction{
	scenarios.NodeDown: scenarios.NodeUp, scenarios.NodeDelete: scenarios.NodeUp,
	scenarios.NodeCordon: scenarios.NodeUncordon, scenarios.NodeStopRuntime: scenarios.NodeStartRuntime,
}

func (st *stage) cureFor(s step) (step, bool) {
	switch {
	case s.Node != nil && nodeCures[s.Node.Action] != "":
		return step{Node: &scenarios.Node{Action: nodeCures[s.Node.Action], Name: s.Node.Name}}, true
	case s.Controller != nil && s.Controller.Action == sim.Stop:
		return step{Controller: &sim.ControllerFault{Action: sim.Start}}, true
	case s.Watch != nil && s.Watch.Hold:
		return step{Watch: &sim.WatchFault{Release: sim.ReleaseLatest}}, true
	case s.Watch != nil && s.Watch.Lag > 0, s.API != nil && s.API.Times > 3:
		return step{Clear: &scenarios.Clear{}}, true
	case s.Probe != nil:
		passing := func(answer *bool) *bool {
			if answer == nil || *answer {
				return nil
			}
			return new(true)
		}
		probe := scenarios.Probe{Container: s.Probe.Container, Readiness: passing(s.Probe.Readiness), Liveness: passing(s.Probe.Liveness)}
		if live := st.livePods(); probe.Pod == nil && len(live) > 0 {
			probe.Pod = st.exactly(live[0])
		}
		return step{Probe: &probe}, probe.Pod != nil && (probe.Readiness != nil || probe.Liveness != nil)
	}
	return step{}, false
}
