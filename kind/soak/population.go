package soak

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// keepsSubjects reports whether the target rules out deleting them.
func (s *soak) keepsSubjects() bool { return s.knowledge.Avoids(verbs.DeleteSubject) }

// replaceSubjects deletes the objects that have ended, and now and then another, and makes up the number.
func (s *soak) replaceSubjects(ctx context.Context) error {
	const deleteOneIn = 8
	subjects := s.subjects()
	for _, subject := range subjects {
		ended := slices.Contains(s.target.Rules.Terminal, s.session.Phase(subject))
		// One that has ended stays for a while, since that is when verdicts flip.
		if !s.keepsSubjects() && (ended && s.dice.IntN(2) == 0 || s.dice.IntN(deleteOneIn*len(subjects)) == 0) {
			if err := s.play(ctx, s.deletion(subject)); err != nil {
				return err
			}
		}
	}
	// Those that are being deleted count for half, which bounds them if deletions are stuck.
	existing := len(s.session.World().List(s.target.Kind()))
	missing := s.Objects - (len(subjects)+existing)/2
	if s.knowledge.Avoids("create") {
		missing = s.Objects - existing
	}
	for range missing {
		if err := s.play(ctx, s.creation()); err != nil {
			return err
		}
	}
	return nil
}

func (s *soak) creation() roundStep {
	s.report.Created++
	name := fmt.Sprintf("s%d", s.report.Created)
	if f := pickByWeight(s.dice, s.faults, func(f fault) bool { return f.script != nil }, noScriptWeight); f != nil {
		name += f.script.Suffix
	}
	return roundStep{subject: name, step: step{Create: new(manifest.Named(*s.knowledge.DrawCreate(s.dice).Create, name))}}
}

func (s *soak) deletion(subject *trace.Object) roundStep {
	return roundStep{subject: subject.Meta().Name, step: scenarios.Step{Delete: &scenarios.Delete{Object: selector(subject)}}}
}

func selector(o *trace.Object) *scenarios.Selector {
	return &scenarios.Selector{Kind: o.GroupKind().Kind, Name: o.Meta().Name}
}

// subjects returns the target's objects that are not being deleted.
func (s *soak) subjects() []*trace.Object {
	return slices.DeleteFunc(s.session.World().List(s.target.Kind()), func(o *trace.Object) bool {
		return o.Meta().DeletionTimestamp != nil
	})
}

// podsOf returns every pod that a subject has had, oldest first. A subject may be a pod itself.
func (s *soak) podsOf(subject *trace.Object) []*trace.Object {
	family := append([]*trace.Object{subject}, s.session.World().EverOwned(subject.Meta().UID)...)
	return slices.DeleteFunc(family, func(o *trace.Object) bool { return o.Pod() == nil })
}

// isLive reports whether a pod exists, has not ended, and is not being deleted.
func (s *soak) isLive(uid types.UID) bool {
	o, exists := s.session.World().Last(uid)
	return exists && !podfacts.Ended(o.Pod()) && o.Meta().DeletionTimestamp == nil
}
