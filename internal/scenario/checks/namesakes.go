package checks

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/scenario/verbs"
)

// ignoresNamesakes compares a subject with one that has neither a forerunner of its name, nor a namesake in another namespace.
func (j *judging) ignoresNamesakes() (*breach, error) {
	run := j.settled
	creates := slices.DeleteFunc(slices.Clone(j.scenario.Steps), func(s step) bool { return s.Create == nil })
	other := func(s step) bool { return s.Create == nil && s.Delete == nil && s.Apply == nil }
	isAnother := func(s *subject) bool { return s.object.Meta().Name != run.subjects[0].object.Meta().Name }
	switch {
	case len(creates) < 2 || len(creates) != len(run.subjects) || slices.ContainsFunc(run.subjects, isAnother):
		return nil, inconclusive("it judges several subjects of one name")
	case len(j.stepsOf(verbs.OnCluster, verbs.OnController))+len(j.scenario.Pods) > 0,
		slices.ContainsFunc(j.stepsOf(verbs.ByUser), other):
		return nil, inconclusive("it judges subjects that are only created and deleted, with no fault")
	case run.quiet < restAfter:
		return nil, inconclusive("the run did not come to rest")
	}
	// Nothing says which of the subjects a pod with no owner is for.
	podsAreOwned := !slices.ContainsFunc(j.run.loose, func(uid types.UID) bool {
		o, _ := j.run.world.Last(uid)
		return o.Pod() != nil && len(j.run.world.Owners(uid)) == 0
	})
	for i, here := range run.subjects {
		// Another namespace may lack what the target's set-up gives its own.
		if here.deletedByUser || here.object.Meta().Namespace != run.subjects[0].object.Meta().Namespace {
			continue
		}
		alone := j.with(slices.DeleteFunc(j.stepsOf(verbs.ByUser, verbs.Waiting), func(s step) bool {
			return s.Delete != nil || s.Expect != nil || s.Create != nil && s.Create != creates[i].Create
		}))
		t, err := j.play(alone)
		if err != nil {
			return nil, err
		}
		counts := func(at aspect) bool {
			return at.sort <= condition || podsAreOwned && (at == runningPods || at == podsStarted)
		}
		c := compare(here, t.subjects[0], t, counts)
		if c == nil {
			continue
		}
		if differs, err := j.narrow(c, otherSeeds(alone)); err != nil {
			return nil, err
		} else if differs {
			return c.breach("without its namesake"), nil
		}
	}
	return nil, nil
}
