package shape

import (
	"encoding/json"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var schemaTypes = map[string]Type{
	"object": Mapping, "array": List, "string": Text, "integer": Number, "number": Number, "boolean": Boolean,
}

// ofCRD returns the shape of each version that is served, the stored one first.
func ofCRD(crd *apiextensionsv1.CustomResourceDefinition) []*Shape {
	var shapes []*Shape
	for _, version := range crd.Spec.Versions {
		var s *Shape
		if version.Schema != nil {
			s = ofSchema(version.Schema.OpenAPIV3Schema, true)
		}
		if version.Storage {
			shapes = append([]*Shape{s}, shapes...)
		} else if version.Served {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

func ofSchema(schema *apiextensionsv1.JSONSchemaProps, isResource bool) *Shape {
	if schema == nil || schemaTypes[schema.Type] == "" {
		return nil
	}
	s := &Shape{Type: schemaTypes[schema.Type], fields: map[string]*Shape{}}
	s.open = schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields
	for name, field := range schema.Properties {
		s.fields[name] = ofSchema(&field, false)
	}
	if isResource || schema.XEmbeddedResource {
		s.fields["apiVersion"], s.fields["kind"] = &Shape{Type: Text}, &Shape{Type: Text}
		s.fields["metadata"] = ofType(reflect.TypeFor[metav1.ObjectMeta]())
	}
	if others := schema.AdditionalProperties; others != nil && (others.Allows || others.Schema != nil) {
		s.keyed, s.element = true, ofSchema(others.Schema, false)
	}
	if schema.Items != nil && !s.open { // the items of an open list keep any field
		s.element = ofSchema(schema.Items.Schema, false)
	}
	for _, value := range schema.Enum {
		var text string
		if json.Unmarshal(value.Raw, &text) == nil {
			s.values = append(s.values, text)
		}
	}
	return s
}
