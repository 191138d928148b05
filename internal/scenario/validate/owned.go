package validate

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/suggest"
)

// ownedRead returns what is wrong with a read of an owned object, or "".
func (c *Checker) ownedRead(r reads.Read) (cause string) {
	if c.Names.Shapes == nil {
		return ""
	}
	compared, _ := r.Value.(string)
	switch {
	case compared != "" && slices.Equal(r.Path, fieldpath.Of("kind")):
		return c.ownedKind(schema.GroupKind{Kind: compared})
	case r.Kind != "" && len(r.Path) == 0:
		return c.ownedKind(schema.ParseGroupKind(r.Kind))
	case r.Kind != "":
		kind := schema.ParseGroupKind(r.Kind)
		r.Root = expression.Object
		return c.read(kind, r)
	case r.Path[0].Name == "metadata": // every kind has the same
		r.Root = expression.Object
		return strings.Replace(c.read(schema.GroupKind{Kind: "ConfigMap"}, r), "a ConfigMap", "an object", 1)
	}
	for end := range len(r.Path) {
		path := r.Path[:end+1]
		if !c.mayOwnUnknownKinds() && !slices.ContainsFunc(c.Names.Shapes.Kinds(), func(kind string) bool {
			_, err := c.Names.Shapes.Follow(schema.GroupKind{Kind: kind}, path)
			return err == nil
		}) {
			return fmt.Sprintf("no kind has the field %s", path)
		}
	}
	return ""
}

func (c *Checker) ownedKind(kind schema.GroupKind) (cause string) {
	switch groups := c.Names.Shapes.Groups(kind.Kind); {
	case c.mayOwnUnknownKinds():
	case len(groups) == 0:
		if nearest, ok := suggest.Nearest(kind.Kind, c.Names.Shapes.Kinds()); ok {
			return fmt.Sprintf("unknown kind %s; did you mean %q?", suggest.Quote(kind.Kind), nearest)
		}
		return fmt.Sprintf(`unknown kind %s; a target names its CRD in "crds"`, suggest.Quote(kind.Kind))
	case kind.Group != "" && !slices.Contains(groups, kind.Group):
		return noSuchGroup(kind, groups)
	}
	return ""
}

// mayOwnUnknownKinds is for a controller that installs CRDs itself.
func (c *Checker) mayOwnUnknownKinds() bool {
	return c.TargetUnknown || c.target != nil && slices.Contains(c.target.Rules.Waive, SpellingCheck)
}
