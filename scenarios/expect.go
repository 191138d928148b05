package scenarios

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/sim/trace"
)

func (e *Expect) within() time.Duration {
	if e.Within == nil {
		return patience
	}
	return *e.Within
}

// A finding is how a predicate stands at one point of the trace.
type finding struct {
	holds bool
	// object satisfies the predicate, or else comes closest. It is nil if none matches the selector.
	object      *trace.Object
	comparisons []Comparison
}

// look judges a predicate on whatever its query selects. Any one object may satisfy it.
func (t *test) look(v *view, q query, entry *trace.Entry, existingOnly bool) (finding, error) {
	existing, gone := v.find(q, t.session.Namespace())
	if t.Absent {
		if len(existing) == 0 {
			return finding{holds: true, comparisons: []Comparison{{"object", "absent", "absent", true}}}, nil
		}
		return finding{object: existing[0], comparisons: []Comparison{{"object", "absent", existing[0].String() + " exists", false}}}, nil
	}
	candidates := slices.Clone(existing)
	slices.SortStableFunc(candidates, func(a, b *trace.Object) int { return decay(a) - decay(b) })
	switch {
	case existingOnly:
	case len(existing) == 0: // a deleted object keeps its last version until another takes its place
		slices.Reverse(gone)
		candidates = gone
	case entry != nil && slices.Contains(gone, entry.Object):
		candidates = append(candidates, entry.Object)
	}
	best := finding{comparisons: []Comparison{{"object", q.String(), "none", false}}}
	for _, object := range candidates {
		comparisons, err := t.compare(v, object)
		if err != nil {
			return finding{}, err
		}
		if misses(comparisons) == 0 {
			return finding{holds: true, object: object, comparisons: comparisons}, nil
		}
		if best.object == nil || misses(comparisons) < misses(best.comparisons) {
			best = finding{object: object, comparisons: comparisons}
		}
	}
	return best, nil
}

func misses(comparisons []Comparison) (n int) {
	for _, c := range comparisons {
		if !c.Holds {
			n++
		}
	}
	return n
}

// bears reports whether an entry can change how the predicate stands. Nil is the present.
func (t *test) bears(q query, entry *trace.Entry) bool {
	if entry == nil || entry.Object == nil {
		return entry == nil
	}
	return entry.Object.GroupKind().Kind == q.Kind || entry.Object.Meta().UID == q.uid || t.readsPods && entry.Object.Pod() != nil ||
		outside.Is(entry.Object)
}

func (s *Session) expect(ctx context.Context, e *Expect) error {
	t, err := s.newTest(&e.Predicate)
	if err != nil {
		return err
	}
	q, err := s.query(e.Object)
	if err != nil {
		return err
	}
	s.watchWords(s.kindOf(q), e.reads(""))
	if e.Absent {
		s.noteAbsent(e, q)
	}
	var found finding
	watch := func(existingOnly, until bool) func(*trace.Entry) (bool, error) {
		return func(entry *trace.Entry) (done bool, err error) {
			if !t.bears(q, entry) {
				return false, nil
			}
			found, err = t.look(&s.view, q, entry, existingOnly)
			return found.holds == until, err
		}
	}
	switch met, err := s.await(ctx, e.within(), watch(e.For > 0, true)); {
	case err != nil:
		return err
	case !met:
		return found.describe(s.failf("%s was not as expected within %s", q, e.within()))
	}
	if found.object != nil {
		q.uid = found.object.Meta().UID
		if e.As != "" {
			s.bound[e.As] = q.uid
		}
	}
	if e.For == 0 {
		return nil
	}
	began := s.cluster.Now()
	if broke, err := s.await(ctx, e.For, watch(true, false)); !broke || err != nil {
		return err
	}
	return found.describe(s.failf("%s was as expected for only %s of %s", q, (s.cluster.Now() - began).Round(time.Millisecond), e.For))
}

// kindOf returns the kind that a query picks, also by a bound name.
func (s *Session) kindOf(q query) schema.GroupKind {
	if bound, _ := s.view.world.Last(q.uid); bound != nil {
		return bound.GroupKind()
	}
	return q.groupKind()
}

func (f finding) describe(failure *Failure) *Failure {
	failure.Object, failure.Comparisons = f.object, f.comparisons
	return failure
}
