package verbs

import (
	"cmp"
	"context"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Expect waits for a version of an object that satisfies its predicate.
type Expect struct {
	Predicate
	// Within bounds the wait. Nil means a minute.
	Within *time.Duration `json:"within,omitempty"`
	// For asks that it then goes on holding this long.
	For time.Duration `json:"for,omitempty"`
	// As binds a name to the object that satisfied it, for later selectors.
	As string `json:"as,omitempty"`
}

func init() {
	define(verb[Expect]{
		name: "expect", help: "Waits for a version of an object that satisfies all of this.",
		form: Form{NeedsArgs: true, FieldHelp: map[string]string{
			"object":     "Kind/name, a Kind, a selector or a bound name. Defaults to the subject.",
			"phases":     "The whole history of phases, with repeats folded.",
			"conditions": "A condition's type, and its status.",
			"match":      "A part of the object. A list item matches by its name or type, and any item if it has neither.",
			"cel":        "A condition over object, phase, pods, allPods, owned, allOwned and outside.",
			"within":     "Bounds the wait. Defaults to 1m.",
			"for":        "It must then go on holding this long.",
			"as":         "Binds a name to the object, for later selectors.",
		}},
		readsOn: true, removesNothing: true,
		object: func(e *Expect) **Selector { return &e.Object },
		check:  checkExpect,
		waits:  func(e *Expect) (certain, longest time.Duration) { return e.For, Within(e) },
		play:   func(ctx context.Context, r *Run, e *Expect) error { return r.Expectations.Expect(ctx, e) },
		hide:   func(h Hider, e *Expect) { hidePredicate(h, &e.Predicate) },
	})
}

// Within returns the bound on an expectation's wait.
func Within(e *Expect) time.Duration { return *cmp.Or(e.Within, new(DefaultPatience)) }

func (e *Expect) decode(d *Decoder, n *yaml.Node, at yamlfile.Path) bool {
	e.Predicate.decode(d, n, at)
	if d.Struct(d.Pairs(n, at), e); e.As != "" {
		d.bind(e.As)
	}
	return true
}

func checkExpect(c Checker, at yamlfile.Path, e *Expect) {
	kind := c.Predicate(at, &e.Predicate)
	c.Need(AsksMore(&e.Predicate) || e.Object != nil || e.For > 0 || e.As != "", at,
		`"expect" asks for nothing; give "phase", "phases", "conditions", "match", "cel", "absent" or an "object"`)
	if e.As != "" {
		c.Conflict(e.Absent, at, "absent", "as")
		c.Bind(at.To("as"), e.As, kind)
	}
}
