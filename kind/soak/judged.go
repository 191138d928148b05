package soak

import (
	"errors"
	"fmt"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/sim/trace"
)

// checkControlled refuses, after a round, to go on with a soak whose objects no controller acts on.
func (s *soak) checkControlled() error {
	switch launched := model.Controlled(s.target); {
	case launched && len(s.session.Requests()) == 0:
		return errors.New("nothing was judged: the controller never made a request")
	case !launched && !s.actedOn:
		return fmt.Errorf("nothing was judged: the target has no controller, and nothing else acted on a %s", s.target.Kind().Kind)
	}
	return nil
}

// showsControl reports whether a subject has been changed by anything but the soak, or has been given a dependent.
func (s *soak) showsControl(entry trace.Entry, isSubject bool) bool {
	if entry.Object == nil || entry.Actor == trace.ActorScenario {
		return false
	}
	for _, owner := range entry.Object.Meta().OwnerReferences {
		if owner.Kind == s.target.Kind().Kind {
			return true
		}
	}
	return isSubject && entry.Type == trace.Modified && entry.Object.Meta().DeletionTimestamp == nil
}

// checkFaulted refuses to pass a soak in which nothing went wrong.
func (s *soak) checkFaulted() error {
	if s.report.Fired() > 0 || len(s.report.Actions) > 0 {
		return nil
	}
	return errors.New("nothing was judged: no fault fired. Soak for longer, or turn on faults that this target and backend can have")
}
