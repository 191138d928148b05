package derived

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

const maxActions = 12

// An Action is one edit of a subject's spec. The API server or a webhook may still refuse it.
type Action struct {
	// Name is such as "spec.replicas=3" or "remove spec.timeout".
	Name string
	// Step is a patch of the subject, with no selector.
	Step verbs.Step
	// Undo puts back what the sample has, or removes the field if it has none.
	Undo *verbs.Step
}

// An editKind is a sort of edit.
type editKind int

const (
	pausing editKind = iota
	scaling
	retagging
	removing
	flipping
	choosing
)

// turns is one round in which the sorts of edit get a place. Scaling has one each for up, down and zero.
var turns = []editKind{pausing, scaling, retagging, scaling, removing, flipping, scaling, choosing}

// An edit gives a field a value, or removes it if that is nil.
type edit struct {
	field
	to any
}

// Actions returns at most twelve edits of the target's sample, the most telling first.
func Actions(target *model.Target, prepared *model.Prepared) []Action {
	sample, err := manifest.Decoded(target.Sample)
	if err != nil || sample == nil {
		return nil // nothing can be created either, and a run says why
	}
	w := walker{edits: map[editKind][]edit{}, lacksWebhooks: target.Controller.StripWebhooks}
	root := field{value: sample}
	root.schema, w.scalePath = schemaOf(sample, prepared)
	w.noteRules(root)
	w.visit(root.child("spec"))
	for _, edits := range w.edits {
		slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(w.remoteness(a.field), w.remoteness(b.field)) })
	}
	var actions []Action
	for range maxActions {
		for _, kind := range turns {
			if edits := w.edits[kind]; len(edits) > 0 && len(actions) < maxActions {
				actions, w.edits[kind] = append(actions, edits[0].action()), edits[1:]
			}
		}
	}
	return actions
}

// remoteness is low for the fields that users edit most: those near the top, and those that the sample sets.
func (w *walker) remoteness(f field) int {
	switch {
	case w.isScale(f):
		return 0
	case f.value == nil:
		return len(f.path) + 2
	}
	return len(f.path)
}

func (e edit) action() Action {
	name := fmt.Sprintf("%s=%v", e.path, e.to)
	if e.to == nil {
		name = "remove " + e.path.String()
	}
	return Action{Name: name, Step: patch(e.path, e.to), Undo: new(patch(e.path, e.value))}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// patch is a merge patch unless the path leads through a list, which that would replace whole.
func patch(path fieldpath.Path, value any) verbs.Step {
	if !slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.Bracketed }) {
		for _, step := range slices.Backward(path[1:]) {
			value = map[string]any{step.Name: value}
		}
		return verbs.Step{Patch: &verbs.Patch{Merge: verbs.Fields{path[0].Name: value}}}
	}
	pointer := ""
	for _, step := range path {
		pointer += "/" + pointerEscapes.Replace(step.Name)
	}
	operation := verbs.Fields{"op": "add", "path": pointer, "value": value} // unlike replace, it needs no value to be there
	if value == nil {
		operation = verbs.Fields{"op": "remove", "path": pointer}
	}
	return verbs.Step{Patch: &verbs.Patch{JSON: []verbs.Fields{operation}}}
}
