package validate

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// Names are the kinds and resources that a scenario's cluster will have. The zero value allows any.
type Names struct {
	// Shapes may be set alone, to check fields but not names.
	Shapes *shape.Catalog

	kinds, resources []string
}

// NamesOf returns the names of a cluster with some kinds, of which some come from CRDs.
func NamesOf(kinds []string, crds []*apiextensionsv1.CustomResourceDefinition, shapes *shape.Catalog) Names {
	names := Names{kinds: kinds, Shapes: shapes}
	custom := sets.New[string]()
	for _, crd := range crds {
		names.resources = append(names.resources, crd.Spec.Names.Plural)
		custom.Insert(crd.Spec.Names.Kind)
	}
	for _, kind := range kinds {
		if !custom.Has(kind) && !strings.HasSuffix(kind, "List") {
			plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind}) // right for every built-in kind
			names.resources = append(names.resources, plural.Resource)
		}
	}
	return names
}

// learn adds the kind of an object that a step applies, and what it defines if it is a CRD.
func (n *Names) learn(object verbs.Fields) {
	var crd apiextensionsv1.CustomResourceDefinition
	if manifest.Text(object, "kind") == "CustomResourceDefinition" && json.Unmarshal([]byte(manifest.JSON(object)), &crd) == nil {
		n.Shapes = n.Shapes.With(&crd) // one that does not decode is refused when it is applied
	}
	if n.kinds == nil {
		return
	}
	if kind := manifest.Text(object, "kind"); !slices.Contains(n.kinds, kind) {
		n.kinds = append(slices.Clip(n.kinds), kind)
	}
	if manifest.Text(object, "kind") == "CustomResourceDefinition" {
		n.kinds = append(slices.Clip(n.kinds), manifest.Text(object, "spec", "names", "kind"))
		n.resources = append(slices.Clip(n.resources), manifest.Text(object, "spec", "names", "plural"))
	}
}
