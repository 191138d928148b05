package verbs

import (
	"context"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Apply creates objects, or updates those that exist.
type Apply struct {
	// Objects are whole objects: the one in the step, or those in File.
	Objects []Fields
	// File is the path that the step gave, if it gave one. Loading has read it.
	File string
}

func init() {
	define(verb[Apply]{
		name: "apply", help: "Creates or updates a whole object, or those in {file: PATH}.",
		form:           Form{NeedsArgs: true, JSONTypes: []string{"object", "array"}},
		removesNothing: true,
		check: func(c Checker, at yamlfile.Path, a *Apply) {
			c.Need(len(a.Objects) > 0, at.To("file"), `"apply" needs a whole object, or a "file" that has one`)
			for _, object := range a.Objects {
				if lacking := manifest.Lacks(object); lacking != "" {
					c.Fail(at, "the object has no %s", lacking)
				}
			}
		},
		shared: func(a *Apply) bool {
			return slices.ContainsFunc(a.Objects, func(o Fields) bool {
				return isShared(manifest.Text(o, "kind"), manifest.Text(o, "metadata", "namespace"))
			})
		},
		play: playApply,
		hide: func(h Hider, a *Apply) {
			a.Objects = slices.Clone(a.Objects)
			for i, object := range a.Objects {
				a.Objects[i] = h.HideIn(object, false)
			}
		},
	})
}

// Applied yields the objects that some steps apply.
func Applied(steps []Step) iter.Seq[Fields] {
	var objects []Fields
	for _, step := range steps {
		if step.Apply != nil {
			objects = append(objects, step.Apply.Objects...)
		}
	}
	return slices.Values(objects)
}

// Inlined returns a step that needs no other file.
func Inlined(step Step) Step {
	if step.Apply != nil {
		step.Apply = &Apply{Objects: step.Apply.Objects}
	}
	return step
}

func (a *Apply) decode(d *Decoder, n *yaml.Node, at yamlfile.Path) bool {
	// Whole objects are pasted from manifests, where an empty value is no mistake.
	defer func(usual func(yamlfile.Path) bool) { d.Lenient = usual }(d.Lenient)
	d.Lenient = nil
	if yamlfile.Lookup(n, "file") == nil || yamlfile.Lookup(n, "kind") != nil {
		a.Objects = manifest.Decode(&d.Decoder, n, at)
		return true
	}
	var source struct {
		File string `json:"file"`
	}
	if d.Decode(n, at, &source); source.File == "" {
		return true
	}
	a.File = source.File
	objects, err := manifest.Read(d.Files.FS, []string{d.Files.Beside(d.File, source.File)})
	if err != nil {
		d.FailEach(at.To("file"), err)
	}
	for _, object := range objects {
		a.Objects = append(a.Objects, object.Object)
	}
	return true
}

func (a Apply) flow(e yamlfile.Encoder) string {
	switch {
	case a.File != "":
		return e.Flow(Fields{"file": a.File})
	case len(a.Objects) == 1:
		return e.Flow(a.Objects[0])
	}
	return e.Flow(a.Objects)
}

func playApply(ctx context.Context, r *Run, apply *Apply) error {
	for _, fields := range apply.Objects {
		object, err := r.place([]byte(manifest.JSON(fields)))
		if err == nil {
			err = r.createOrUpdate(ctx, object)
		}
		if err != nil {
			return err
		}
		if !r.Creates {
			r.adopt(object)
		}
		if err := r.stored(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// createOrUpdate does as kubectl apply: it keeps what the server or others have
// set, and removes what an earlier apply gave and this one does not.
func (r *Run) createOrUpdate(ctx context.Context, object *unstructured.Unstructured) error {
	key := object.GetKind() + "/" + client.ObjectKeyFromObject(object).String()
	if r.applied == nil {
		r.applied = map[string][]byte{}
	}
	earlier, wanted := r.applied[key], []byte(manifest.JSON(object.Object))
	r.applied[key] = wanted
	if err := r.write(ctx, func() error { return r.createOrPatch(ctx, object, earlier, wanted) }); err != nil {
		return err
	}
	return r.Cluster.AwaitAdmission(ctx, object.GetKind())
}

func (r *Run) createOrPatch(ctx context.Context, object *unstructured.Unstructured, earlier, wanted []byte) error {
	if err := object.UnmarshalJSON(wanted); err != nil { // An earlier try may have read the stored one into it.
		return err
	}
	if err := r.client().Create(ctx, object, strict); !apierrors.IsAlreadyExists(err) {
		return err
	}
	if err := r.client().Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return err
	}
	patch, err := threeWayPatch(object, earlier, wanted)
	if err != nil {
		return err
	}
	return r.client().Patch(ctx, object, patch, strict)
}

func threeWayPatch(live *unstructured.Unstructured, earlier, wanted []byte) (client.Patch, error) {
	current := []byte(manifest.JSON(live.Object))
	typed, err := clientgoscheme.Scheme.New(live.GroupVersionKind())
	if err != nil { // a custom resource
		data, err := jsonmergepatch.CreateThreeWayJSONMergePatch(earlier, wanted, current)
		return client.RawPatch(types.MergePatchType, data), err
	}
	rules, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	data, err := strategicpatch.CreateThreeWayMergePatch(earlier, wanted, current, rules, true)
	return client.RawPatch(types.StrategicMergePatchType, data), err
}
