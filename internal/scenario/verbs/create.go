package verbs

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

func init() {
	define(verb[Fields]{
		name: "create", help: "Creates the target's sample with these fields merged in.",
		removesNothing: true,
		check: func(c Checker, at yamlfile.Path, _ *Fields) {
			if target := c.Target(at); target != nil && target.Sample == nil {
				c.Fail(at, `"create" starts from the target's "sample", and it has none; use "apply"`)
			}
		},
		shared: func(f *Fields) bool { return isShared("", manifest.Text(*f, "metadata", "namespace")) },
		play:   playCreate,
		hide:   func(h Hider, f *Fields) { *f = h.HideIn(*f, h.SampleIsSecret) },
		aim:    func(*Fields) Aim { return AtNewSubject },
		faults: func(k *Knowledge) []Fault {
			return []Fault{{Name: "create", Weight: 2, Aim: AtNewSubject, Draw: drawing(k.DrawCreate)}}
		},
		simpler: func(Fields) []Fields { return []Fields{{}} },
	})
}

// DrawCreate picks the sample, or one of its variants.
func (k *Knowledge) DrawCreate(d Dice) Step {
	return Step{Create: new(maps.Clone(Choose(d, "variant", append([]Fields{{}}, k.Variants...)...)))}
}

// Creates reports whether any of the steps is a create.
func Creates(steps []Step) bool {
	return slices.ContainsFunc(steps, func(step Step) bool { return step.Create != nil })
}

// SubjectKind returns the kind of the first create, which is the sample's, else that of the first object applied.
func SubjectKind(steps []Step, sampleKind string) string {
	if Creates(steps) {
		return sampleKind
	}
	for object := range Applied(steps) {
		return manifest.Text(object, "kind")
	}
	return ""
}

func playCreate(ctx context.Context, r *Run, overrides *Fields) error {
	encoded, err := json.Marshal(r.Sample)
	if err == nil && len(*overrides) > 0 {
		encoded, err = jsonpatch.MergePatch(encoded, []byte(manifest.JSON(overrides)))
	}
	if err != nil {
		return err
	}
	object, err := r.place(encoded)
	if err != nil {
		return err
	}
	if err := r.write(ctx, func() error { return r.client().Create(ctx, object, strict) }); apierrors.IsAlreadyExists(err) {
		return r.failf("%v", err)
	} else if err != nil {
		return err
	}
	r.adopt(object)
	return r.stored(ctx, object)
}
