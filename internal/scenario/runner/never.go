package runner

import (
	"time"

	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim/trace"
)

// A never is a predicate that no version in the whole run may satisfy.
type never struct {
	*predicate
	// selector is nil if the step came before its subject.
	selector *verbs.Selector
	step     *playedStep
}

func (n *never) checkPast() error {
	past, entries := selection.Index{World: &trace.World{}}, n.reader.trace.Entries
	for i := range entries {
		past.World.Apply(entries[i].Change)
		past.Add(&entries[i], entries[:i+1])
		if err := n.check(&past, &entries[i]); err != nil {
			return err
		}
	}
	return nil
}

func (n *never) check(v *selection.Index, entry *trace.Entry) error {
	scope := &n.reader.scope
	if entry.Object == nil || scope.OrSubject(n.selector) == nil {
		return nil
	}
	q, err := scope.Query(n.selector)
	if err != nil || !n.dependsOn(q, entry) {
		return err
	}
	switch {
	case n.Absent:
		if _, gone := v.Find(q); len(gone) == 0 {
			return nil // nothing is absent before it has existed
		}
	case q.UID == "" && q.Nth == 0 && !n.reading.Pods && !n.reading.Owned:
		// Only the object that has changed can have come to satisfy it, so the others need no second look.
		if entry.Object.GroupKind().Kind != q.Kind || !q.Selects(entry.Object) {
			return nil
		}
		q.UID = entry.Object.Meta().UID
	}
	found, err := n.look(v, q, entry, false)
	if err != nil || !found.holds {
		return err
	}
	failure := found.describe(n.reader.failStep(n.step, "%s did what it never should, at %s", q, entry.At.Round(time.Millisecond)))
	failure.Index = v.Position()
	for i := range failure.Comparisons {
		failure.Comparisons[i].Expected, failure.Comparisons[i].Holds = "never "+failure.Comparisons[i].Expected, false
	}
	return failure
}
