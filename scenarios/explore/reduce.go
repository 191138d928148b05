package explore

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// size orders scenarios by how much there is to read: steps first, then text.
func size(s *scenarios.Scenario) int {
	file, _ := s.YAML() // a generated scenario always encodes
	return 10_000*len(s.Steps) + 1_000*len(s.Pods) + len(file)
}

// reduce goes on where rapid stops. rapid shrinks the plan; this shrinks what was
// played, whose cues, selectors and options can each go by themselves.
func (s *search) reduce() {
	tried := map[string]bool{}
	for improved := true; improved; {
		improved = false
		for candidate := range simpler(s.smallest.Scenario) {
			file, _ := candidate.YAML()
			if tried[string(file)] || candidate.Validate() != nil {
				continue
			}
			if len(tried) >= s.explorer.budget().reduce || !s.going() {
				return
			}
			tried[string(file)] = true
			result := s.explorer.replay(s.ctx, candidate)
			// A candidate may be unplayable, as when it has lost a selector. That is the shrinker's doing, and a faulty rule is not.
			if result.Verdict == scenarios.Errored && slices.ContainsFunc(s.explorer.target.Judge(result.Trace), isMistake) {
				s.noting(result)
			}
			if broken(result) == broken(s.smallest) && size(result.Scenario) < size(s.smallest.Scenario) {
				s.smallest, improved = result, true
				break
			}
		}
	}
}

func isMistake(v *properties.Violation) bool { return v.Mistake }

// replay plays a scenario's steps leniently. It mends what they leave broken, so
// that removing a cure cannot pass for the violation that is being shrunk.
func (e *Explorer) replay(ctx context.Context, s *scenarios.Scenario) *scenarios.Result {
	empty := *s
	empty.Steps = nil
	return e.improvise(ctx, &empty, func(ctx context.Context, st *stage) error {
		if err := st.playAll(ctx, s.Steps); err != nil {
			return err
		}
		return st.mend(ctx, true)
	})
}

// simpler yields scenarios that differ from s by one simplification, the larger ones first.
func simpler(s *scenarios.Scenario) iter.Seq[*scenarios.Scenario] {
	return func(yield func(*scenarios.Scenario) bool) {
		edits := slices.Concat(removals(s), settingEdits(s), stepEdits(s))
		// A race may need another order of turns once a step is gone.
		for _, seed := range []uint64{1, 2, 3} {
			for _, remove := range append(singleRemovals(s), func(*scenarios.Scenario) {}) {
				edits = append(edits, func(c *scenarios.Scenario) { remove(c); c.Seed = &seed })
			}
		}
		for _, change := range edits {
			c := *s
			c.Steps, c.Pods, c.Options = slices.Clone(s.Steps), slices.Clone(s.Pods), maps.Clone(s.Options)
			change(&c)
			if !yield(&c) {
				return
			}
		}
	}
}

type edit = func(*scenarios.Scenario)

func removals(s *scenarios.Scenario) (edits []edit) {
	for _, length := range []int{4, 2} {
		for end := len(s.Steps); end > length; end -= length / 2 {
			edits = append(edits, func(c *scenarios.Scenario) { c.Steps = slices.Delete(c.Steps, end-length, end) })
		}
	}
	edits = append(edits, singleRemovals(s)...)
	for i := 1; i < len(s.Steps); i++ {
		if before, after := s.Steps[i-1].Wait, s.Steps[i].Wait; before != nil && after != nil {
			edits = append(edits, func(c *scenarios.Scenario) { c.Steps = slices.Replace(c.Steps, i-1, i+1, wait(*before+*after)) })
		}
	}
	return append(edits, firstSubjectEdits(s)...)
}

func singleRemovals(s *scenarios.Scenario) (edits []edit) {
	for i := range slices.Backward(s.Steps) {
		edits = append(edits, func(c *scenarios.Scenario) { c.Steps = slices.Delete(c.Steps, i, i+1) })
	}
	return edits
}

// firstSubjectEdits drop one of several subjects. That renumbers the pods, so every selector goes too.
func firstSubjectEdits(s *scenarios.Scenario) (edits []edit) {
	for i, created := range s.Steps {
		if created.Create == nil {
			continue
		}
		edits = append(edits, func(c *scenarios.Scenario) {
			c.Steps = slices.Delete(c.Steps, i, i+1)
			for j := range c.Steps {
				c.Steps[j] = unaimed(c.Steps[j])
			}
			for j := range c.Pods {
				c.Pods[j].Match.Nth = min(c.Pods[j].Match.Nth, 1)
			}
		})
	}
	return edits
}

func settingEdits(s *scenarios.Scenario) []edit {
	edits := []edit{
		func(c *scenarios.Scenario) { c.Vary = false },
		func(c *scenarios.Scenario) { c.Options = nil },
		func(c *scenarios.Scenario) {
			c.Nodes = 0
			for i, s := range c.Steps {
				if s.Node != nil {
					c.Steps[i] = step{Node: &scenarios.Node{Action: s.Node.Action}}
				}
			}
		},
	}
	for i := range s.Pods {
		edits = append(edits, func(c *scenarios.Scenario) { c.Pods = slices.Delete(c.Pods, i, i+1) })
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		edits = append(edits, func(c *scenarios.Scenario) { delete(c.Options, name) })
	}
	return edits
}

func stepEdits(s *scenarios.Scenario) (edits []edit) {
	for i, original := range s.Steps {
		for _, plain := range append(plainer(original), unaimed(original)) {
			edits = append(edits, func(c *scenarios.Scenario) { c.Steps[i] = plain })
		}
	}
	return edits
}

// unaimed leaves a step's objects to their defaults.
func unaimed(s step) step {
	if at := containerOf(&s); at != nil {
		at.Pod = nil
	}
	if object := objectOf(&s); object != nil && *object != nil {
		if (*object).Name != "" {
			*object = nil
		} else {
			*object = &scenarios.Selector{Kind: (*object).Kind}
		}
	}
	if s.Create != nil {
		s.Create = new(maps.Clone(*s.Create))
		delete(*s.Create, "metadata")
	}
	return s
}

// plainer returns versions of a step with one detail less.
func plainer(s step) (versions []step) {
	with := func(change func(*step)) {
		version := s
		change(&version)
		versions = append(versions, version)
	}
	switch {
	case s.Create != nil:
		with(func(v *step) { v.Create = &scenarios.Fields{} })
	case s.Wait != nil:
		versions = append(versions, wait(5*time.Second), wait(time.Minute), wait(s.Wait.Round(time.Second)))
	case s.Exit != nil:
		with(func(v *step) { own(&v.Exit).Message = "" })
		with(func(v *step) { own(&v.Exit).Code = 1 })
	case s.Delete != nil:
		with(func(v *step) { v.Delete = &scenarios.Delete{Object: s.Delete.Object} })
	case s.Do != nil:
		with(func(v *step) { own(&v.Do).Args = nil })
	case s.API != nil:
		with(func(v *step) { own(&v.API).After = nil })
		with(func(v *step) { own(&v.API).Times = 0 })
		with(func(v *step) { own(&v.API).Fault = sim.Error })
	case s.Watch != nil:
		with(func(v *step) { own(&v.Watch).After = nil })
	case s.Controller != nil:
		with(func(v *step) { own(&v.Controller).After = nil })
	}
	return versions
}
