package soak

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// shortestShare is how many times shorter than its longest a fault may last.
const shortestShare = 4

// aim draws a fault, and fills in what it leaves open. It returns nothing if there is nothing to strike now.
func (s *soak) aim(f *verbs.Fault) (aimed []roundStep) {
	drawn := f.Draw(s.dice)
	first := verbs.Of(drawn[0])
	var on roundStep
	fill := func(st step) step { return st }
	switch f.Aim {
	case verbs.AtPod, verbs.AtContainer:
		fitting := slices.DeleteFunc(s.runningContainers(), func(c runningContainer) bool { return !first.Fits(&c.spec) })
		if len(fitting) == 0 {
			return nil
		}
		c := verbs.Choose(s.dice, "container", fitting...)
		on, fill = c.roundStep, func(st step) step { return verbs.Of(st).On(c.container.Pod) }
		if f.Aim == verbs.AtContainer {
			fill = func(st step) step { return verbs.Of(st).OnContainer(c.container) }
		}
	case verbs.AtSubject:
		subjects := slices.DeleteFunc(s.subjects(), func(o *trace.Object) bool { return !s.session.Fits(drawn[0], o) })
		if len(subjects) == 0 {
			return nil
		}
		subject := verbs.Choose(s.dice, "subject", subjects...)
		on.subject, fill = subject.Meta().Name, func(st step) step { return verbs.Of(st).On(selector(subject)) }
	case verbs.AtNode:
		if s.anyNodeIsOut() {
			return nil
		}
		on.node = runspec.NodeName(1 + s.dice.IntN(s.Nodes))
		fill = func(st step) step { return verbs.Of(st).OnNode(on.node) }
	case verbs.AtNothing:
		// One thing at a time keeps the controller away, so that undoing it does not cut another short.
		if f.OnController && !verbs.EffectOf(trace.Fault{Kind: f.Name}).FailsRequest && s.controllerIsImpaired() {
			return nil
		}
	case verbs.AtNewSubject, verbs.AtOwned:
		panic("a soak cannot aim the fault " + f.Name) // its objects come and go by rules of their own
	}
	for _, st := range drawn {
		next := on
		next.step = fill(st)
		if ways := verbs.Of(next.step).Undo(); len(ways) > 0 {
			undo := on
			undo.step = verbs.Choose(s.dice, "undo", ways...)
			next.undo, next.lasts = &undo, s.dice.between(f.SoakLasts/shortestShare, f.SoakLasts)
		}
		aimed = append(aimed, next)
	}
	return aimed
}

// controllerIsImpaired reports whether the controller is stopped or its cache behind.
func (s *soak) controllerIsImpaired() bool {
	return slices.ContainsFunc(s.undos, func(undo roundStep) bool { return verbs.Of(undo.step).Verb().OnController })
}

func (s *soak) anyNodeIsOut() bool {
	for n := range s.Nodes {
		if s.session.Outages().Has(runspec.NodeName(n+1), verbs.Frozen|verbs.Cordoned|verbs.UnderPressure) {
			return true
		}
	}
	return false
}

// A runningContainer is one that a fault can strike.
type runningContainer struct {
	roundStep // with the subject and the pod filled in
	container scenarios.Container
	spec      corev1.Container
}

// runningContainers returns those on nodes that can report what happens to them.
func (s *soak) runningContainers() (all []runningContainer) {
	for _, subject := range s.subjects() {
		for i, o := range s.podsOf(subject) {
			pod := o.Pod()
			if !s.isLive(pod.UID) || s.session.Outages().Has(pod.Spec.NodeName, verbs.Frozen) {
				continue
			}
			statuses := podfacts.Containers(pod)
			for _, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
				runs := func(c corev1.ContainerStatus) bool { return c.Name == spec.Name && c.State.Running != nil }
				if slices.ContainsFunc(statuses, runs) {
					all = append(all, runningContainer{
						roundStep: roundStep{subject: subject.Meta().Name, nthPod: i + 1, pod: pod.UID},
						container: scenarios.Container{Pod: selector(o), Name: spec.Name}, spec: spec,
					})
				}
			}
		}
	}
	return all
}
