package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
)

const (
	// patience is how long an undisturbed controller may take to notice something, if only by looking again now and then.
	patience = 15 * time.Minute
	// probeTime lets a controller win its lease again, and act.
	probeTime = 3 * time.Minute
	// controlTime outlasts the 16m40s for which controller-runtime backs off at most.
	controlTime = 20 * time.Minute
)

// A probe is something done to a run at rest, which should change nothing. after is nil if there was no need to do it.
type probe struct{ before, after *snapshot }

// goOn is the part of a run that comes after it has settled.
func (j *judging) goOn(ctx context.Context, session *runner.Session) (err error) {
	j.settled = j.run.snapshot(session.Entries(), session.Now())
	j.rested = j.settled
	if left := j.run.settling + patience + time.Minute - session.Now(); left > 0 {
		if j.underWay = j.scenario.Checks[0]; j.wants(properties.NoticesDeadPods) { // It can judge any run.
			j.underWay = properties.NoticesDeadPods
		}
		if err := session.Play(ctx, verbs.Wait(left.Round(time.Second))); err != nil {
			return err
		}
		j.rested = j.run.snapshot(session.Entries(), session.Now())
	}
	restart := []step{{Controller: &runspec.ControllerFault{Action: runspec.Restart}}}
	if !model.Controlled(j.scenario.Target) {
		restart = nil
	}
	if j.restart, err = j.probe(ctx, session, properties.NoMissedWakeup, restart); err != nil {
		return err
	}
	if j.restart == nil || len(j.restart.changes(wakeupCounts)) == 0 {
		j.cleanUp, err = j.probe(ctx, session, properties.OutlivesItsPods, j.removalsOfEndedPods(session))
	}
	return err
}

// probe returns nil if the run is not at rest.
func (j *judging) probe(ctx context.Context, session *runner.Session, check string, steps []step) (*probe, error) {
	if !j.wants(check) || j.rested.quiet < restAfter {
		return nil, nil
	}
	p := &probe{before: j.rested}
	if _, known := j.probed.Get(p.key(check)); known || len(steps) == 0 {
		return p, nil
	}
	j.underWay = check
	for _, s := range append(steps, verbs.Wait(probeTime)) {
		if err := session.Play(ctx, s); err != nil && !runner.GaveUp(err) {
			return nil, err
		}
	}
	p.after = j.run.snapshot(session.Entries(), session.Now())
	return p, nil
}

// key is the same for runs that rest in the same state.
func (p *probe) key(check string) string {
	for _, s := range p.before.subjects {
		state := maps.Clone(s.aspects)
		maps.DeleteFunc(state, func(at aspect, _ value) bool { return at.sort == created })
		check += fmt.Sprint(state, s.last().pods, s.object.Meta().Annotations, s.object.Meta().Labels, s.object.Fields()["spec"])
	}
	return check
}

func (j *judging) removalsOfEndedPods(session *runner.Session) (steps []step) {
	for _, s := range j.rested.lasting() {
		for _, o := range session.World().Owned(s.object.Meta().UID) {
			if pod := o.Pod(); pod != nil && podfacts.Ended(pod) && pod.DeletionTimestamp == nil {
				selector := &verbs.Selector{Kind: "Pod", Name: pod.Name}
				if pod.Namespace != session.Env().Namespace {
					selector.Namespace = pod.Namespace
				}
				steps = append(steps, step{Delete: &verbs.Delete{Object: selector}})
			}
		}
	}
	return steps
}

// changes sets each subject after the probe beside itself before it.
func (p *probe) changes(counts func(aspect) bool) (changed []*comparison) {
	if p.after == nil {
		return nil
	}
	for _, before := range p.before.subjects {
		if c := compare(p.after.counterpart(before), before, nil, counts); c != nil {
			changed = append(changed, c)
		}
	}
	return changed
}

func wakeupCounts(aspect) bool { return true }

func (j *judging) noMissedWakeup() (*breach, error) {
	return j.judgeProbe(j.restart, properties.NoMissedWakeup, wakeupCounts, "a restart at rest", "without the restart")
}

func (j *judging) outlivesItsPods() (*breach, error) {
	counts := func(at aspect) bool { return at.sort <= created }
	// Where a failure is reported, removing the pod is a customary way to ask for another try.
	retries := func(c *comparison) bool {
		return c.there.last().claim.says(failureWord) && c.here.aspects.number(podsStarted) > c.there.aspects.number(podsStarted)
	}
	if j.cleanUp != nil && slices.ContainsFunc(j.cleanUp.changes(counts), retries) {
		return nil, nil
	}
	return j.judgeProbe(j.cleanUp, properties.OutlivesItsPods, counts, "removing its ended pods", "with the pods left there")
}

// judgeProbe lets a control run go on for long, since a timer might have brought the same change.
func (j *judging) judgeProbe(p *probe, check string, counts func(aspect) bool, deed, label string) (*breach, error) {
	if p == nil {
		return nil, inconclusive("the run did not come to rest")
	}
	changed := p.changes(counts)
	if len(changed) == 0 {
		j.probed.Add(p.key(check), nil)
		return nil, nil
	}
	longer := j.with(j.stepsOf(verbs.Waiting, verbs.ByUser, verbs.OnController, verbs.OnCluster))
	longer.Settle = new(p.before.at - j.run.settling + controlTime)
	control, err := j.play(longer)
	if err != nil {
		return nil, err
	}
	for _, c := range changed {
		left := control.counterpart(c.there)
		isCreated := func(at aspect) bool { return at.sort == created }
		// It was not at rest after all.
		if left == nil || left.last().since > p.before.at || slices.ContainsFunc(differing(c.there.aspects, left.aspects), isCreated) {
			continue
		}
		c.differences = slices.DeleteFunc(c.differences, func(at aspect) bool { return !agree(at, c.there.aspects[at], left.aspects[at]) })
		if len(c.differences) > 0 {
			at := c.differences[0]
			return &breach{
				subject: c.here.life, entries: p.after.entries, twin: control.beside(label, c.here, left, c.differences),
				detail: fmt.Sprintf("%s goes from %s to %s after %s; %s, it stays so for another %s",
					at.what, c.there.aspects.show(at), c.here.aspects.show(at), deed, label, timeline.Clock(controlTime)),
			}, nil
		}
	}
	return nil, nil
}
