package verbs

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/match"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// Patch changes a part of an object. Give one of Merge, Strategic and JSON.
type Patch struct {
	Object *Selector `json:"object,omitempty"`
	// Merge is a JSON merge patch, in which a list replaces the whole list.
	Merge Fields `json:"merge,omitempty"`
	// Strategic is a strategic merge patch, for built-in kinds: containers merge by name, conditions by type.
	Strategic Fields `json:"strategic,omitempty"`
	// JSON is a JSON patch (RFC 6902), which can change one item of any list. Each operation has "op" and "path",
	// and "value" or "from" if it takes one.
	JSON        []Fields `json:"json,omitempty"`
	Subresource string   `json:"subresource,omitempty"`
}

func init() {
	define(verb[Patch]{
		name: "patch", help: "Changes a part of an object.",
		form: Form{FieldHelp: map[string]string{
			"merge":     "A JSON merge patch, in which a list replaces the whole list.",
			"strategic": "A strategic merge patch, for built-in kinds.",
			"json":      "A JSON patch: a list such as [{op: replace, path: /spec/items/0/size, value: 2}].",
		}},
		object: func(p *Patch) **Selector { return &p.Object },
		check:  checkPatch,
		shared: func(p *Patch) bool { return picksShared(p.Object) },
		play:   playPatch,
		hide:   hidePatch,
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

func checkPatch(c Checker, at yamlfile.Path, p *Patch) {
	kind := c.Object(at, p.Object)
	merges, strategic, operates := p.Merge != nil, p.Strategic != nil, len(p.JSON) > 0
	c.Need(merges || strategic || operates, at.To("merge"), `"patch" needs a "merge", a "strategic" or a "json" with an operation`)
	c.Conflict(merges && strategic, at, "merge", "strategic")
	c.Conflict(merges && operates, at, "merge", "json")
	c.Conflict(strategic && operates, at, "strategic", "json")
	for i, operation := range p.JSON {
		at := at.To("json").At(i)
		checkOperation(c, at, operation)
		for _, key := range []string{"path", "from"} {
			if text := manifest.Text(operation, key); pointer.MatchString(text) && p.patchesWholeObject() {
				c.Field(at.To(key), kind, p.Object, partsOf(text)[1:])
			}
		}
	}
}

// patchesWholeObject is false for a subresource such as scale, which is of another kind.
func (p *Patch) patchesWholeObject() bool { return p.Subresource == "" || p.Subresource == "status" }

// operands has the keys that each operation of a JSON patch takes besides "op".
var operands = map[string][]string{
	"add": {"path", "value"}, "replace": {"path", "value"}, "test": {"path", "value"},
	"remove": {"path"}, "move": {"path", "from"}, "copy": {"path", "from"},
}

// pointer matches a JSON pointer to a part of an object.
var pointer = regexp.MustCompile(`^(?:/(?:[^/~]|~[01])*)+$`)

// partsOf splits a pointer at each slash, so that the first part is empty.
func partsOf(pointer string) []string {
	parts := strings.Split(pointer, "/")
	for i, part := range parts {
		parts[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(part)
	}
	return parts
}

// checkOperation refuses the keys that a server would ignore, too.
func checkOperation(c Problems, at yamlfile.Path, operation Fields) {
	op := manifest.Text(operation, "op")
	if c.Need(op != "", at.To("op"), `the operation needs an "op"`); op == "" {
		return
	}
	if !c.OneOf(at.To("op"), "operation", op, slices.Sorted(maps.Keys(operands))) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(operation)) {
		if key != "op" && !c.OneOf(at.To(key), strconv.Quote(op)+" field", key, operands[op]) {
			return // it may be the one that is missing
		}
	}
	for _, key := range operands[op] {
		_, given := operation[key]
		c.Need(given, at.To(key), fmt.Sprintf("%q needs a %q", op, key))
		if given && key != "value" && !pointer.MatchString(manifest.Text(operation, key)) {
			c.Fail(at.To(key), `%q takes a JSON pointer such as /spec/items/0, in which "~1" stands for a slash in a key`, key)
		}
	}
}

func hidePatch(h Hider, p *Patch) {
	ofSecret := h.picksSecret(p.Object)
	p.Merge, p.Strategic, p.JSON = h.HideIn(p.Merge, ofSecret), h.HideIn(p.Strategic, ofSecret), slices.Clone(p.JSON)
	for i, operation := range p.JSON {
		if value, given := operation["value"]; given {
			p.JSON[i] = maps.Clone(operation)
			p.JSON[i]["value"] = hideAt(h, partsOf(manifest.Text(operation, "path")), value, ofSecret)
		}
	}
}

// hideAt hides a value as it would be hidden at its place in an object, which the parts of a pointer lead to.
func hideAt(h Hider, parts []string, value any, ofSecret bool) any {
	for _, part := range slices.Backward(parts) {
		value = map[string]any{part: value}
	}
	value = map[string]any(h.HideIn(value.(map[string]any), ofSecret))
	for _, part := range parts {
		holder, _ := value.(map[string]any)
		value = holder[part]
	}
	return value
}

func playPatch(ctx context.Context, r *Run, p *Patch) error {
	target, err := r.existing(ctx, p.Object)
	if err != nil {
		return err
	}
	object := handle(target)
	err = r.write(ctx, func() error {
		if p.Subresource == "" {
			return r.client().Patch(ctx, object, p.request(), strict)
		}
		return r.client().SubResource(p.Subresource).Patch(ctx, handle(target), p.request(), strict)
	})
	// A path that is not there, or a test that fails, depends on the state of the cluster. The server does not say which it was.
	if err != nil && len(p.JSON) > 0 && p.patchesWholeObject() {
		if _, unfit := p.operateOn(target); unfit != nil {
			return r.Reader.Fail(target, fmt.Sprintf("the patch does not fit %s: %v", target, unfit))
		}
	}
	if err != nil {
		return r.refused(err)
	}
	if err := r.Cluster.AwaitAdmission(ctx, object.GetKind()); err != nil {
		return err
	}
	if p.Subresource != "" { // its answer may be of another kind
		return r.written(ctx, target)
	}
	if status := target.Fields()["status"]; p.changesStatus(target) && manifest.JSON(status) == manifest.JSON(object.Object["status"]) {
		return fmt.Errorf(`the API server dropped the "status" of this patch to %s; add "subresource: status"`, target)
	}
	return r.stored(ctx, object)
}

func (p *Patch) request() client.Patch {
	switch {
	case len(p.JSON) > 0:
		return client.RawPatch(types.JSONPatchType, []byte(manifest.JSON(p.JSON)))
	case p.Strategic != nil:
		return client.RawPatch(types.StrategicMergePatchType, []byte(manifest.JSON(p.Strategic)))
	}
	return client.RawPatch(types.MergePatchType, []byte(manifest.JSON(p.Merge)))
}

// operateOn returns what the JSON patch makes of an object.
func (p *Patch) operateOn(o *trace.Object) (patched Fields, err error) {
	operations, err := jsonpatch.DecodePatch([]byte(manifest.JSON(p.JSON)))
	if err != nil {
		return nil, err
	}
	encoded, err := operations.Apply([]byte(manifest.JSON(o.Fields())))
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(encoded, &patched)
	return patched, err
}

// changesStatus reports whether the patch asks for another status than an object has.
func (p *Patch) changesStatus(o *trace.Object) bool {
	status := o.Fields()["status"]
	if len(p.JSON) > 0 {
		patched, err := p.operateOn(o)
		return err == nil && manifest.JSON(patched["status"]) != manifest.JSON(status)
	}
	given := p.Merge
	if given == nil {
		given = p.Strategic
	}
	patch, _ := manifest.Decoded(given) // it has just been sent
	wanted, _ := patch["status"].(map[string]any)
	return len(wanted) > 0 && match.Misses(match.Part("", wanted, status)) > 0
}
