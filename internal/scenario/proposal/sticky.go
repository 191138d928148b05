package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// maxSticky is as many as a person will review.
const maxSticky = 12

// A keeper is a field or condition with what was seen of it.
type keeper struct {
	stay
	rule properties.Sticky
	// word is its last key or its type, which a run checks for slips.
	word string
}

func (d *draft) proposeSticky() {
	if d.rules.Sticky != nil {
		return
	}
	var fields, conditions []keeper
	for text, s := range d.Fields {
		if path, err := fieldpath.Parse(text); err == nil && !strings.Contains(text, "[") {
			fields = append(fields, keeper{s, properties.Sticky{Field: text}, path[len(path)-1].Name})
		}
	}
	for key, s := range d.Conditions {
		status, kind, _ := strings.Cut(key, ":")
		rule := properties.Sticky{Condition: kind, Status: metav1.ConditionStatus(strings.TrimPrefix(status, "True"))}
		conditions = append(conditions, keeper{s, rule, kind})
	}
	keepers := slices.Concat(d.borneOut(fields), d.borneOut(conditions))
	slices.SortFunc(keepers, func(a, b keeper) int { return cmp.Or(b.Kept-a.Kept, cmp.Compare(a.line(), b.line())) })
	var sticky []properties.Sticky
	lines := []string{"sticky:"}
	for _, k := range keepers[:min(maxSticky, len(keepers))] {
		sticky, lines = append(sticky, k.rule), append(lines, k.line())
	}
	if sticky != nil {
		d.propose(func(r *properties.Rules) { r.Sticky = sticky }, lines...)
	}
}

// borneOut returns those that enough subjects kept, and that a target can name.
func (d *draft) borneOut(all []keeper) []keeper {
	var words []string
	for _, k := range all {
		words = append(words, k.word)
	}
	return slices.DeleteFunc(all, func(k keeper) bool {
		return k.Unfit || k.Kept < enoughSubjects || !d.isDeclared(k.rule.Field) && hasNearSpelling(k.word, words) ||
			!d.loads(func(r *properties.Rules) { r.Sticky = []properties.Sticky{k.rule} })
	})
}

// isDeclared reports whether the schema vouches for the spelling of a field.
func (d *draft) isDeclared(field string) bool {
	path, err := fieldpath.Parse(field)
	place, _ := d.shapes.Follow(d.target.Kind(), path) // nothing of a wrong path is declared
	return err == nil && place.Declared == len(path)
}

func (k keeper) line() string {
	return fmt.Sprintf("  - %s # outlasted later changes of the status in %d subjects", yamlfile.Encoder{}.Flow(k.rule), k.Kept)
}
