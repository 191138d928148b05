package verbs

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/match"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// Patch changes a part of an object. Give Merge or Strategic.
type Patch struct {
	Object *Selector `json:"object,omitempty"`
	// Merge is a JSON merge patch, in which a list replaces the whole list.
	Merge Fields `json:"merge,omitempty"`
	// Strategic is a strategic merge patch, for built-in kinds: containers merge by name, conditions by type.
	Strategic   Fields `json:"strategic,omitempty"`
	Subresource string `json:"subresource,omitempty"`
}

func init() {
	define(verb[Patch]{
		name: "patch", help: "Sends a JSON merge patch, or a strategic one.",
		object: func(p *Patch) **Selector { return &p.Object },
		check: func(c Checker, at yamlfile.Path, p *Patch) {
			c.Object(at, p.Object)
			c.Need(p.Merge != nil || p.Strategic != nil, at.To("merge"), `"patch" needs a "merge" or a "strategic"`)
			c.Conflict(p.Merge != nil && p.Strategic != nil, at, "merge", "strategic")
		},
		shared: func(p *Patch) bool { return picksShared(p.Object) },
		play:   playPatch,
		hide: func(h Hider, p *Patch) {
			ofSecret := h.picksSecret(p.Object)
			p.Merge, p.Strategic = h.HideIn(p.Merge, ofSecret), h.HideIn(p.Strategic, ofSecret)
		},
		faults: patchFaults,
	})
}

// patchFaults has what an impatient administrator does to a pod that will not go.
func patchFaults(k *Knowledge) []Fault {
	strip := Step{Patch: &Patch{Merge: Fields{"metadata": map[string]any{"finalizers": nil}}}}
	return []Fault{{Name: "patch", Weight: 3, Aim: AtPod, Draw: func(d Dice) []Step {
		if k.Avoids(deleteByForce) || OneIn(d, 4, "finalizers only") {
			return []Step{strip}
		}
		return []Step{{Delete: &Delete{Force: true}}, strip}
	}}}
}

func playPatch(ctx context.Context, r *Run, p *Patch) error {
	target, err := r.existing(ctx, p.Object)
	if err != nil {
		return err
	}
	object, patch := handle(target), client.RawPatch(types.MergePatchType, []byte(manifest.JSON(p.Merge)))
	if p.Strategic != nil {
		patch = client.RawPatch(types.StrategicMergePatchType, []byte(manifest.JSON(p.Strategic)))
	}
	if p.Subresource == "" {
		err = r.client().Patch(ctx, object, patch, strict)
	} else {
		err = r.client().SubResource(p.Subresource).Patch(ctx, handle(target), patch, strict)
	}
	if err != nil {
		return r.refused(err)
	}
	if p.Subresource != "" { // its answer may be of another kind
		return r.written(ctx, target)
	}
	if dropsStatus(p, target, object) {
		return fmt.Errorf(`the API server dropped the "status" of this patch to %s; add "subresource: status"`, target)
	}
	return r.stored(ctx, object)
}

// dropsStatus reports whether a patch that sets a status has had no such effect, as where the status is a subresource.
func dropsStatus(p *Patch, before *trace.Object, after *unstructured.Unstructured) bool {
	given := p.Merge
	if given == nil {
		given = p.Strategic
	}
	patch, _ := manifest.Decoded(given) // it has just been sent
	status, _ := patch["status"].(map[string]any)
	return len(status) > 0 && match.Misses(match.Part("", status, after.Object["status"])) > 0 &&
		manifest.JSON(before.Fields()["status"]) == manifest.JSON(after.Object["status"])
}
