package proposal

import (
	"fmt"
	"strings"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/properties"
)

const (
	// enoughRuns is the fewest from which anything is proposed.
	enoughRuns = 50
	// enoughSubjects is the fewest that must bear out a "never".
	enoughSubjects = 20
)

// A draft is a block that is being written, with the rules that the target would have after it is pasted.
type draft struct {
	*Seen
	target *model.Target
	shapes *shape.Catalog
	rules  properties.Rules
	text   strings.Builder
}

// Block returns YAML to paste at the top level of the target's file, or "" if there is nothing to propose.
// It has only keys that the target lacks, and every run that was seen passes under it.
func (s *Seen) Block(target *model.Target) string {
	prepared, err := model.Prepare(target)
	if err != nil || s.Runs < enoughRuns { // a target with a mistake has had no runs
		return ""
	}
	d := &draft{Seen: s, target: target, shapes: prepared.Shapes, rules: target.Rules}
	if phases := d.proposePhase(); len(phases.phases()) > 0 {
		d.proposeTransitions(phases)
		d.proposeTerminal(phases)
		d.proposeSettled(phases)
	}
	d.proposeSticky()
	if d.text.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("# What %d passing runs did, which may not be all that is right. Keep what you promise.\n%s", s.Runs, &d.text)
}

// loads reports whether the target would still be valid with a change to its rules. It would not, for
// one, with transitions that lack a phase which its invariants name.
func (d *draft) loads(change func(*properties.Rules)) bool {
	t := &model.Target{
		Sample: d.target.Sample, Rules: d.rules, Options: d.target.Options, Actions: d.target.Actions, Exploration: d.target.Exploration,
	}
	change(&t.Rules)
	c := model.NewChecker(t)
	c.Names.Shapes = d.shapes
	c.Rules()
	c.Actions()
	c.Exploration(t.Exploration)
	return len(c.Found) == 0
}

// propose adds a key's lines if the target would load with the change that they stand for.
func (d *draft) propose(change func(*properties.Rules), lines ...string) bool {
	if !d.loads(change) {
		return false
	}
	change(&d.rules)
	d.text.WriteString(strings.Join(lines, "\n") + "\n")
	return true
}
