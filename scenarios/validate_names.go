package scenarios

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/scenarios/internal/shape"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// apiNames are the kinds and resources that a scenario's cluster will have. The zero value allows any.
type apiNames struct {
	kinds, resources []string
	shapes           *shape.Catalog
}

func (p *preparedTarget) apiNames() apiNames {
	names := apiNames{kinds: p.kinds, shapes: p.shapes}
	for _, crd := range p.crds {
		names.resources = append(names.resources, crd.Spec.Names.Plural)
	}
	for _, kind := range p.kinds {
		isCustom := slices.ContainsFunc(p.crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Spec.Names.Kind == kind })
		if !isCustom && !strings.HasSuffix(kind, "List") {
			plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind}) // right for every built-in kind
			names.resources = append(names.resources, plural.Resource)
		}
	}
	return names
}

// checkSampleKind refuses a sample that is of the CRDs' group, and yet of no kind and version that they serve.
func (t *Target) checkSampleKind(crds []*apiextensionsv1.CustomResourceDefinition) error {
	var served []string
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			if crd.Spec.Group == t.Kind().Group && version.Served {
				served = append(served, crd.Spec.Group+"/"+version.Name+" "+crd.Spec.Names.Kind)
			}
		}
	}
	if kind := t.Sample.textAt("apiVersion") + " " + t.Sample.textAt("kind"); served != nil && !slices.Contains(served, kind) {
		return fmt.Errorf("target %q: its sample is of the %s", t.Name, spell.Unknown("kind", kind, served))
	}
	return nil
}

// learn adds the kind of an object that a step applies, and what it defines if it is a CRD.
func (n *apiNames) learn(object Fields) {
	var crd apiextensionsv1.CustomResourceDefinition
	if object.textAt("kind") == "CustomResourceDefinition" && json.Unmarshal([]byte(asJSON(object)), &crd) == nil {
		n.shapes = n.shapes.With(&crd) // one that does not decode is refused when it is applied
	}
	if n.kinds == nil {
		return
	}
	if kind := object.textAt("kind"); !slices.Contains(n.kinds, kind) {
		n.kinds = append(slices.Clip(n.kinds), kind)
	}
	if object.textAt("kind") == "CustomResourceDefinition" {
		n.kinds = append(slices.Clip(n.kinds), object.textAt("spec", "names", "kind"))
		n.resources = append(slices.Clip(n.resources), object.textAt("spec", "names", "plural"))
	}
}

// apiName checks a kind or a resource, if it is known which there are.
func (c *checker) apiName(at yamlfile.Path, what, name string, known []string) bool {
	return known == nil || c.oneOf(at, what, name, known)
}
