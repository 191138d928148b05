package explorer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/derived"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// deriveEdits gives a target that declares no actions those that its schema suggests, and that a subject takes.
func (s *setting) deriveEdits(ctx context.Context, found *survey) {
	prepared, err := model.Prepare(s.target)
	if err != nil || !s.virtual || len(s.target.Actions)+len(found.Steps) > 0 || found.Avoids(verbs.OwnSteps) || found.Avoids("patch") {
		return
	}
	var kept, refused, unforeseen []string
	for _, action := range derived.Actions(s.target, prepared) {
		edit, taken := []step{action.Step}, false
		if action.Undo != nil {
			edit = append(edit, *action.Undo)
		}
		// It is judged before it is undone.
		result := s.interactive(ctx, s.blank(), func(ctx context.Context, p *player) error {
			defer func() { found.noteRequests(p.session) }()
			if err := p.playAll(ctx, []step{{Create: &scenarios.Fields{}}, verbs.Wait(s.pace.briefly)}); err != nil {
				return err
			}
			if done, err := p.playStep(ctx, action.Step); !done {
				return err
			}
			taken = true
			return p.playAll(ctx, []step{verbs.Wait(s.pace.watching)})
		})
		switch {
		case !taken && broken(result) == "":
			refused = append(refused, action.Name)
		case broken(result) == properties.Converges || broken(result) == properties.LegalTransitions:
			unforeseen = append(unforeseen, action.Name)
		default:
			kept, found.Steps = append(kept, action.Name), append(found.Steps, edit...)
			if found.noteTrace(s.target, result.Trace); len(edit) > 1 {
				found.edits = append(found.edits, edit)
			}
		}
		if !recoverable(result) {
			break
		}
	}
	s.derives = len(kept) > 0
	for what, names := range map[string][]string{
		"Actions from the schema": kept, "Actions from the schema that the sample does not take": refused,
		"Actions from the schema that lead outside the declared phases, and were left out": unforeseen,
	} {
		if len(names) > 0 {
			found.notes = append(found.notes, fmt.Sprintf("%s: %s.", what, strings.Join(names, ", ")))
		}
	}
	slices.Sort(found.notes)
}
