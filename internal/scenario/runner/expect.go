package runner

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// expectations judges the steps that have a predicate. It is a [verbs.Expectations].
type expectations struct {
	*reader
	spelling  *spelling
	negatives *negatives
	compiled  map[string]*properties.Expr // by source
}

// Holds evaluates CEL on an object, as things stand. A missing field makes it false.
func (x *expectations) Holds(source string, o *trace.Object) (holds bool, err error) {
	expr := x.compiled[source]
	if expr == nil {
		if expr, err = properties.Compile(source); err != nil {
			return false, err
		}
		x.compiled[source] = expr
	}
	if holds, err = expr.Holds(o, x.Phase(o), x.scope.World); errors.Is(err, properties.ErrMissingField) {
		return false, nil
	}
	return holds, err
}

// Expect waits for a version of an object that satisfies the predicate, and then for as long as that must hold.
func (x *expectations) Expect(ctx context.Context, e *verbs.Expect) error {
	p, err := newPredicate(x.reader, &e.Predicate)
	if err != nil {
		return err
	}
	q, err := x.scope.Query(e.Object)
	if err != nil {
		return err
	}
	x.spelling.watch(x.scope.KindOf(q), reads.OfPredicate("", &e.Predicate))
	if e.Absent {
		x.negatives.addAbsent(e, q)
	}
	var found standing
	watch := func(existingOnly, until bool) func(*trace.Entry) (bool, error) {
		return func(entry *trace.Entry) (done bool, err error) {
			if !p.dependsOn(q, entry) {
				return false, nil
			}
			found, err = p.look(&x.scope.Index, q, entry, existingOnly)
			return found.holds == until, err
		}
	}
	switch met, err := x.Await(ctx, verbs.Within(e), watch(e.For > 0, true)); {
	case err != nil:
		return err
	case !met:
		return found.describe(x.failStep(x.current, "%s was not as expected within %s", q, verbs.Within(e)))
	}
	if found.object != nil {
		q.UID = found.object.Meta().UID
		if e.As != "" {
			x.scope.Bind(e.As, q.UID)
		}
	}
	if e.For == 0 {
		return nil
	}
	began := x.cluster.Now()
	if broke, err := x.Await(ctx, e.For, watch(true, false)); !broke || err != nil {
		return err
	}
	held := (x.cluster.Now() - began).Round(time.Millisecond)
	return found.describe(x.failStep(x.current, "%s was as expected for only %s of %s", q, held, e.For))
}

// Never judges every version so far, and has each later one judged.
func (x *expectations) Never(given *verbs.Predicate) error {
	p, err := newPredicate(x.reader, given)
	if err != nil {
		return err
	}
	n := &never{predicate: p, selector: x.scope.OrSubject(given.Object), step: x.current}
	kind := schema.GroupKind{Kind: x.subjectKind()}
	if n.selector != nil {
		q, err := x.scope.Query(n.selector)
		if err != nil {
			return err
		}
		kind = x.scope.KindOf(q)
	}
	x.spelling.watch(kind, reads.OfPredicate("", given))
	x.negatives.add(negative{n.step, n.selector, !verbs.AsksMore(given)})
	if err := n.checkPast(); err != nil {
		return err
	}
	x.checks = append(x.checks, func(entry *trace.Entry) error { return n.check(&x.scope.Index, entry) })
	return nil
}
