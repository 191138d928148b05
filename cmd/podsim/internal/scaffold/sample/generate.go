package sample

import (
	"maps"
	"math"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

type schema = apiextensionsv1.JSONSchemaProps

// maxFilled bounds the items and letters that a schema's minimums can ask for.
const maxFilled = 64

// objectOf returns an object with a value in each field that the schema requires.
func objectOf(s *schema) map[string]any {
	object := map[string]any{}
	fillRequired(object, s)
	// Schemas leave these optional, and no pod can do without them.
	for name, field := range s.Properties {
		if name == "image" && field.Type == "string" || leadsToContainers(&field) {
			object[name] = valueOf(name, &field)
		}
	}
	if _, isPodSpec := s.Properties["containers"]; isPodSpec && object["containers"] == nil {
		object["containers"] = valueOf("containers", new(s.Properties["containers"]))
	}
	if extra := s.AdditionalProperties; extra != nil && extra.Schema != nil && ptr.Deref(s.MinProperties, 0) > 0 {
		object["sample"] = valueOf("sample", extra.Schema)
	}
	return object
}

// fillRequired adds what an object, and the objects in it, lack. It returns the paths of the fields that it added.
func fillRequired(object map[string]any, s *schema) (added []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field := s.Properties[name]
		if inner, ok := object[name].(map[string]any); ok {
			for _, path := range fillRequired(inner, &field) {
				added = append(added, name+"."+path)
			}
		} else if object[name] == nil && field.Default == nil && name != "status" && slices.Contains(s.Required, name) {
			object[name], added = valueOf(name, &field), append(added, name)
		}
	}
	return added
}

func leadsToContainers(s *schema) bool {
	_, isPodSpec := s.Properties["containers"]
	_, isTemplate := s.Properties["spec"].Properties["containers"]
	return isPodSpec || isTemplate
}

var holdsBytes = regexp.MustCompile(`(?i)size|storage|memory|capacity|disk`)

func valueOf(name string, s *schema) any {
	switch {
	case s.Default != nil && s.Type != "object":
		return decoded(s.Default)
	case len(s.Enum) > 0:
		return decoded(&s.Enum[0])
	case s.XIntOrString && s.Pattern != "" && holdsBytes.MatchString(name):
		return textOf(name, s)
	case s.XIntOrString:
		return int64(1)
	}
	switch s.Type {
	case "string":
		return textOf(name, s)
	case "integer":
		return int64(numberOf(s))
	case "number":
		return numberOf(s)
	case "boolean":
		return false
	case "array":
		items := []any{}
		for s.Items != nil && s.Items.Schema != nil && int64(len(items)) < min(max(1, ptr.Deref(s.MinItems, 0)), maxFilled) {
			items = append(items, valueOf(name, s.Items.Schema))
		}
		return items
	}
	return objectOf(s)
}

func decoded(value *apiextensionsv1.JSON) (result any) {
	_ = utiljson.Unmarshal(value.Raw, &result) // it is part of a valid CRD
	return result
}

// numberOf returns the whole number nearest to 1 that fits, if any does.
func numberOf(s *schema) float64 {
	step := ptr.Deref(s.MultipleOf, 1)
	number := math.Ceil(max(1, ptr.Deref(s.Minimum, 1))/step) * step
	if s.ExclusiveMinimum && s.Minimum != nil && number == *s.Minimum {
		number += step
	}
	if s.Maximum != nil && number >= *s.Maximum {
		if number = math.Floor(*s.Maximum/step) * step; s.ExclusiveMaximum && number == *s.Maximum {
			number -= step
		}
	}
	return number
}
