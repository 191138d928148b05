package scenarios

import (
	"slices"

	"github.com/podsim/podsim/scenarios/internal/spell"
)

// A negative is a never or an absent. Either holds of an object that never existed, whatever the controller did.
type negative struct {
	step *playedStep
	// selector is nil if the step came before its subject.
	selector *Selector
	// neverMade says that the point of the step is that there is no such object.
	neverMade bool
}

// noteAbsent takes an absent to mean "never made" if it lasts, if it counts objects,
// or if there has been none of the kind and no step that could have removed one.
func (s *Session) noteAbsent(e *Expect, q query) {
	mayRemove := func(p *playedStep) bool {
		return p.Create == nil && p.Apply == nil && p.Wait == nil && p.Expect == nil && p.Never == nil &&
			p.API == nil && p.Watch == nil && p.Controller == nil && p.Clear == nil
	}
	neverMade := e.For > 0 || q.Nth > 1 && q.Name == "" && q.Labels == nil ||
		len(s.view.ever[q.Kind]) == 0 && !slices.ContainsFunc(s.played, mayRemove)
	s.negatives = append(s.negatives, negative{s.current, s.selectorOrSubject(e.Object), neverMade})
}

func (s *Session) checkAllExisted() error {
	for _, n := range s.negatives {
		q, err := s.query(n.selector)
		if err != nil {
			return s.failStep(n.step, "%v", err)
		}
		if existing, gone := s.view.find(q, s.Namespace()); len(existing)+len(gone) > 0 {
			continue
		}
		others := s.view.namesOf(q.Kind)
		if n.neverMade {
			slip := slices.IndexFunc(others, func(name string) bool { return spell.IsNameSlip(q.Name, name) })
			if slip >= 0 && !s.waivesSpelling() {
				return s.failStep(n.step, "there never was a %s; did you mean %s?", q, spell.Quote(others[slip]))
			}
			continue
		}
		hint := ""
		if q.Name != "" && len(others) > 0 && !slices.Contains(others, q.Name) {
			hint = spell.Hint(q.Name, others)
		}
		return s.failStep(n.step, "there never was a %s, so the step checked nothing (if it is never to be made, write \"%s\")%s",
			q, Step{Never: &Predicate{Object: &q.Selector}}, hint)
	}
	return nil
}
