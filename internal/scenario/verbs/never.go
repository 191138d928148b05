package verbs

import (
	"context"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

func init() {
	define(verb[Predicate]{
		name: "never", help: "No version of the object in the whole run may satisfy all of this.",
		readsOn: true, removesNothing: true,
		check: func(c Checker, at yamlfile.Path, p *Predicate) { c.Predicate(at, p) },
		play:  func(_ context.Context, r *Run, p *Predicate) error { return r.Expectations.Never(p) },
		hide:  hidePredicate,
	})
}
