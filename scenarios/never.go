package scenarios

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/sim/trace"
)

// A never is a predicate that no version in the whole run may satisfy.
type never struct {
	*test
	// selector is nil if the step came before its subject.
	selector *Selector
	step     *playedStep
}

func (s *Session) never(p *Predicate) error {
	t, err := s.newTest(p)
	if err != nil {
		return err
	}
	n := &never{test: t, selector: s.selectorOrSubject(p.Object), step: s.current}
	kind := schema.GroupKind{Kind: s.scenario.subjectKind()}
	if n.selector != nil {
		q, err := s.query(n.selector)
		if err != nil {
			return err
		}
		kind = s.kindOf(q)
	}
	s.watchWords(kind, p.reads(""))
	s.negatives = append(s.negatives, negative{n.step, n.selector, !p.asksMore()})
	past := view{world: &trace.World{}}
	for i := range s.trace.Entries {
		entry := &s.trace.Entries[i]
		past.world.Apply(entry.Change)
		past.note(entry, s.trace.Entries[:i+1])
		if err := n.check(&past, entry); err != nil {
			return err
		}
	}
	s.nevers = append(s.nevers, n)
	return nil
}

func (n *never) check(v *view, entry *trace.Entry) error {
	s := n.session
	if entry.Object == nil || s.selectorOrSubject(n.selector) == nil {
		return nil
	}
	q, err := s.query(n.selector)
	if err != nil || !n.bears(q, entry) {
		return err
	}
	switch {
	case n.Absent:
		if _, gone := v.find(q, s.Namespace()); len(gone) == 0 {
			return nil // nothing is absent before it has existed
		}
	case q.uid == "" && q.Nth == 0 && !n.readsPods:
		// Only the object that has changed can have come to satisfy it, so the others need no second look.
		if entry.Object.GroupKind().Kind != q.Kind || !q.selects(entry.Object, s.Namespace()) {
			return nil
		}
		q.uid = entry.Object.Meta().UID
	}
	found, err := n.look(v, q, entry, false)
	if err != nil || !found.holds {
		return err
	}
	failure := found.describe(s.failStep(n.step, "%s did what it never should, at %s", q, entry.At.Round(time.Millisecond)))
	failure.Index = max(0, len(v.entries)-1)
	for i := range failure.Comparisons {
		failure.Comparisons[i].Expected, failure.Comparisons[i].Holds = "never "+failure.Comparisons[i].Expected, false
	}
	return failure
}
