package shape

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"

	"github.com/podsim/podsim/internal/fieldpath"
)

// A Catalog has the shapes of a cluster's kinds. Nil knows none, and so allows any field.
type Catalog struct {
	scheme *runtime.Scheme
	crds   []*apiextensionsv1.CustomResourceDefinition
	byKind sync.Map // schema.GroupKind to []*Shape
	kinds  func() []string
}

// NewCatalog returns the shapes of the CRDs, and of the scheme's types for kinds that have no CRD.
func NewCatalog(scheme *runtime.Scheme, crds []*apiextensionsv1.CustomResourceDefinition) *Catalog {
	c := &Catalog{scheme: scheme, crds: crds}
	c.kinds = sync.OnceValue(c.listKinds)
	return c
}

// Kinds returns the names of the kinds that objects can have, sorted. The result must not be modified.
func (c *Catalog) Kinds() []string { return c.kinds() }

func (c *Catalog) listKinds() []string {
	kinds := sets.New[string]()
	for _, crd := range c.crds {
		kinds.Insert(crd.Spec.Names.Kind)
	}
	for kind, goType := range c.scheme.AllKnownTypes() {
		if reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]()) {
			kinds.Insert(kind.Kind)
		}
	}
	return sets.List(kinds)
}

// With returns a catalog that has one more CRD.
func (c *Catalog) With(crd *apiextensionsv1.CustomResourceDefinition) *Catalog {
	if c == nil {
		return nil
	}
	return NewCatalog(c.scheme, append(slices.Clip(c.crds), crd))
}

// Follow returns where a path leads in an object of a kind, or why it leads nowhere.
// Any version of the kind will do and, if the group is left out, any group.
func (c *Catalog) Follow(kind schema.GroupKind, path fieldpath.Path) (Place, error) {
	var first error
	for _, s := range c.shapes(kind) {
		place, err := s.follow(kind.Kind, path)
		if err == nil {
			return place, nil
		}
		first = cmp.Or(first, err)
	}
	return Place{}, first
}

// Groups returns the API groups that have a kind of that name, sorted.
func (c *Catalog) Groups(kind string) []string {
	if c == nil {
		return nil
	}
	groups := sets.New[string]()
	for _, crd := range c.crds {
		if crd.Spec.Names.Kind == kind {
			groups.Insert(crd.Spec.Group)
		}
	}
	for other := range c.scheme.AllKnownTypes() {
		if other.Kind == kind {
			groups.Insert(other.Group)
		}
	}
	return sets.List(groups)
}

func (c *Catalog) shapes(kind schema.GroupKind) []*Shape {
	if c == nil {
		return nil
	}
	if known, ok := c.byKind.Load(kind); ok {
		return known.([]*Shape)
	}
	var shapes []*Shape
	defined := map[string]bool{} // by group
	for _, crd := range c.crds {
		if crd.Spec.Names.Kind == kind.Kind && cmp.Or(kind.Group, crd.Spec.Group) == crd.Spec.Group {
			shapes, defined[crd.Spec.Group] = append(shapes, ofCRD(crd)...), true
		}
	}
	types := c.scheme.AllKnownTypes()
	versions := slices.DeleteFunc(slices.Collect(maps.Keys(types)), func(other schema.GroupVersionKind) bool {
		return other.Kind != kind.Kind || defined[other.Group] || cmp.Or(kind.Group, other.Group) != other.Group
	})
	slices.SortFunc(versions, func(a, b schema.GroupVersionKind) int {
		return cmp.Or(version.CompareKubeAwareVersionStrings(b.Version, a.Version), cmp.Compare(a.Group, b.Group))
	})
	for _, other := range versions {
		shapes = append(shapes, ofType(types[other]))
	}
	c.byKind.Store(kind, shapes)
	return shapes
}
