package runner

import (
	"slices"

	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// A negative is a never or an absent. Either holds of an object that never existed, whatever the controller did.
type negative struct {
	step *playedStep
	// selector is nil if the step came before its subject.
	selector *verbs.Selector
	// neverMade says that the point of the step is that there is no such object.
	neverMade bool
}

// negatives makes sure that each negative checked something.
type negatives struct {
	*reader
	all []negative
	// mayHaveRemoved says that a step so far could be why an object has gone.
	mayHaveRemoved bool
}

func (g *negatives) add(n negative) { g.all = append(g.all, n) }

// addAbsent takes an absent to mean "never made" if it lasts, if it counts objects,
// or if there has been none of the kind and no step that could have removed one.
func (g *negatives) addAbsent(e *verbs.Expect, q selection.Query) {
	neverMade := e.For > 0 || q.Nth > 1 && q.Name == "" && q.Labels == nil || !g.scope.HasHad(q.Kind) && !g.mayHaveRemoved
	g.add(negative{g.current, g.scope.OrSubject(e.Object), neverMade})
}

func (g *negatives) checkAllExisted() error {
	for _, n := range g.all {
		q, err := g.scope.Query(n.selector)
		if err != nil {
			return g.failStep(n.step, "%v", err)
		}
		if existing, gone := g.scope.Find(q); len(existing)+len(gone) > 0 {
			continue
		}
		others := g.scope.NamesOf(q.Kind)
		if n.neverMade {
			slip := slices.IndexFunc(others, func(name string) bool { return suggest.IsNameSlip(q.Name, name) })
			if slip >= 0 && !waivesSpelling(g.scenario.Target) {
				return g.failStep(n.step, "there never was a %s; did you mean %s?", q, suggest.Quote(others[slip]))
			}
			continue
		}
		hint := ""
		if q.Name != "" && len(others) > 0 && !slices.Contains(others, q.Name) {
			hint = suggest.Hint(q.Name, others)
		}
		return g.failStep(n.step, "there never was a %s, so the step checked nothing (if it is never to be made, write \"%s\")%s",
			q, verbs.Step{Never: &verbs.Predicate{Object: &q.Selector}}, hint)
	}
	return nil
}
