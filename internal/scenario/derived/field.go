package derived

import (
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/shape"
)

type schema = apiextensionsv1.JSONSchemaProps

// schemaOf returns the schema of a sample's version, and the field that its scale subresource sets.
func schemaOf(sample manifest.Fields, prepared *model.Prepared) (root schema, scalePath string) {
	kind := manifest.KindOf(sample)
	for _, crd := range prepared.CRDs {
		for _, version := range crd.Spec.Versions {
			if crd.Spec.Names.Kind != kind.Kind || crd.Spec.Group+"/"+version.Name != sample["apiVersion"] || version.Schema == nil {
				continue
			}
			if subresources := version.Subresources; subresources != nil && subresources.Scale != nil {
				scalePath = strings.TrimPrefix(subresources.Scale.SpecReplicasPath, ".")
			}
			if version.Schema.OpenAPIV3Schema != nil {
				return *version.Schema.OpenAPIV3Schema, scalePath
			}
		}
	}
	// A Go type tells no defaults or limits, so only the commonest fields are taken from it.
	known := map[string]schema{}
	common := map[string]string{"suspend": "boolean", "paused": "boolean", "replicas": "integer", "parallelism": "integer"}
	for name, jsonType := range common {
		place, err := prepared.Shapes.Follow(kind, fieldpath.Of("spec", name))
		if err == nil && place.Shape != nil && (place.Type == shape.Boolean || place.Type == shape.Number) {
			known[name] = schema{Type: jsonType}
		}
	}
	return schema{Properties: map[string]schema{"spec": {Properties: known, Required: sets.List(sets.KeySet(known))}}}, ""
}

// A field is a place in the sample, or one that the schema offers in an object that the sample has.
type field struct {
	path   fieldpath.Path
	schema schema // empty where the CRD keeps unknown fields
	value  any    // nil if the sample lacks it
	parent *field
}

func (f field) name() string { return f.path[len(f.path)-1].Name }

func (f field) child(name string) field {
	values, _ := f.value.(map[string]any)
	child := field{path: f.path.Key(name), schema: f.schema.Properties[name], value: values[name], parent: &f}
	if others := f.schema.AdditionalProperties; others != nil && others.Schema != nil {
		child.schema = *others.Schema
	}
	return child
}

// children returns the items of a list, or the fields of an object in order of name.
func (f field) children() (children []field) {
	switch value := f.value.(type) {
	case map[string]any:
		for _, name := range sets.List(sets.KeySet(value).Union(sets.KeySet(f.schema.Properties))) {
			children = append(children, f.child(name))
		}
	case []any:
		for i, item := range value {
			index := fieldpath.Step{Name: strconv.Itoa(i), Bracketed: true}
			child := field{path: append(slices.Clip(f.path), index), value: item, parent: &f}
			if items := f.schema.Items; items != nil && items.Schema != nil {
				child.schema = *items.Schema
			}
			children = append(children, child)
		}
	}
	return children
}

// has reports whether an object has, or may have, a field.
func (f field) has(name string) bool {
	_, declared := f.schema.Properties[name]
	return declared || f.child(name).value != nil
}

// current returns what a subject has here: the sample's value, else the default, else nil.
func (f field) current() any {
	if f.value != nil {
		return f.value
	}
	return decoded(f.schema.Default)
}

// enum returns all that the field can be, or nil if the schema does not list it.
func (f field) enum() (values []any) {
	for _, value := range f.schema.Enum {
		values = append(values, decoded(&value))
	}
	return values
}

func (f field) allows(value any) bool {
	return f.schema.Enum == nil || slices.Contains(f.enum(), value)
}

// isOptional is true only where the schema says so.
func (f field) isOptional() bool {
	_, declared := f.parent.schema.Properties[f.name()]
	return declared && !slices.Contains(f.parent.schema.Required, f.name())
}

func decoded(text *apiextensionsv1.JSON) (value any) {
	if text == nil || utiljson.Unmarshal(text.Raw, &value) != nil {
		return nil
	}
	return value
}
