package reads

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/properties"
)

// Phases returns all the phases of a kind, or nil if they are not known. It fails if the kind has no phase.
// rules are those that judge the kind, and are empty for any but the subjects'.
func Phases(kind schema.GroupKind, rules properties.Rules, shapes *shape.Catalog) ([]string, error) {
	var known []string
	if rules.Phase == nil {
		place, err := shapes.Follow(kind, StatusPhase)
		if err != nil {
			return nil, fmt.Errorf("a %s has no status.phase", kind.Kind)
		}
		known = place.Values()
	} else if field := expression.ReadingOf(rules.Phase.Source()).Result; field != nil && field.Root == expression.Object {
		place, _ := shapes.Follow(kind, field.Path) // a wrong path is reported where it is written
		known = place.Values()
	}
	if rules.Transitions == nil {
		return known, nil
	}
	return slices.DeleteFunc(rules.Phases(), func(phase string) bool { return known != nil && !slices.Contains(known, phase) }), nil
}
