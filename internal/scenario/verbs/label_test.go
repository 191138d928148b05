package verbs

import (
	"context"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// This file is a whole verb, which only this package's tests have. table_test.go shows that nothing else needs to know it.

// Label puts a label on an object, or takes it off.
type Label struct {
	Object *Selector `json:"object,omitempty"`
	Key    string    `json:"key"`
	Value  string    `json:"value,omitempty"`
	Remove bool      `json:"remove,omitempty"`
}

func init() {
	define(verb[Label]{
		name: "label", help: "Puts a label on an object.",
		form:   Form{Word: "key", FieldHelp: map[string]string{"remove": "Takes it off."}},
		object: func(l *Label) **Selector { return &l.Object },
		check: func(c Checker, at yamlfile.Path, l *Label) {
			c.Object(at, l.Object)
			c.Conflict(l.Remove && l.Value != "", at, "remove", "value")
		},
		unavailable: func(_ *Label, backend runspec.Capabilities) string {
			if backend.RealNodes {
				return "no labels on real nodes"
			}
			return ""
		},
		play: func(ctx context.Context, r *Run, l *Label) error {
			var value any
			fault := trace.Fault{Kind: "label/remove"}
			if !l.Remove {
				value, fault.Kind = l.Value, "label"
			}
			err := playPatch(ctx, r, &Patch{Object: l.Object, Merge: Fields{"metadata": Fields{"labels": Fields{l.Key: value}}}})
			if err == nil {
				r.record(fault)
			}
			return err
		},
		faults: func(*Knowledge) []Fault {
			label := stepOf("label", Label{Key: "marked", Value: "at-length"})
			return []Fault{{Name: "label", Weight: 5, SoakWeight: 50, SoakLasts: time.Second, Aim: AtSubject, Draw: always(label)}}
		},
		undo: func(l *Label) []Step {
			if l.Remove {
				return nil
			}
			return []Step{stepOf("label", Label{Object: l.Object, Key: l.Key, Remove: true})}
		},
		simpler: func(l Label) []Label { return []Label{with(l, func(l *Label) { l.Value = "" })} },
		effect: func(f trace.Fault) Effect {
			return Effect{Undoes: f.Kind == "label/remove", FailsRequest: f.Kind == "label"}
		},
	})
}
