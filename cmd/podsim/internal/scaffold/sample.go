package scaffold

import (
	"encoding/json"
	"math"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
)

type schema = apiextensionsv1.JSONSchemaProps

// maxFilled bounds the items and letters that a schema's minimums can ask for.
const maxFilled = 64

// sampleOf returns an object with a value in each field that the schema requires.
func sampleOf(apiVersion, kind string, root *schema) map[string]any {
	sample := objectOf(root)
	if spec, ok := root.Properties["spec"]; ok {
		sample["spec"] = valueOf("spec", &spec)
	}
	sample["apiVersion"], sample["kind"], sample["metadata"] = apiVersion, kind, map[string]any{"name": "sample"}
	return sample
}

func objectOf(s *schema) map[string]any {
	object := map[string]any{}
	for _, name := range s.Required {
		field := s.Properties[name]
		object[name] = valueOf(name, &field)
	}
	// Schemas leave these optional, and no pod can do without them.
	for name, field := range s.Properties {
		if name == "image" && field.Type == "string" || leadsToContainers(&field) {
			object[name] = valueOf(name, &field)
		}
	}
	return object
}

func leadsToContainers(s *schema) bool {
	_, isPodSpec := s.Properties["containers"]
	_, isTemplate := s.Properties["spec"].Properties["containers"]
	return isPodSpec || isTemplate
}

func valueOf(name string, s *schema) any {
	switch {
	case s.Default != nil && s.Type != "object":
		return json.RawMessage(s.Default.Raw)
	case len(s.Enum) > 0:
		return json.RawMessage(s.Enum[0].Raw)
	case s.XIntOrString:
		return 1
	}
	switch s.Type {
	case "string":
		return textOf(name, s)
	case "integer", "number":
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

func numberOf(s *schema) float64 {
	number := 1.0
	if s.Minimum != nil && *s.Minimum >= number {
		if number = math.Ceil(*s.Minimum); s.ExclusiveMinimum {
			number++
		}
	}
	return min(number, ptr.Deref(s.Maximum, number))
}

func textOf(name string, s *schema) string {
	byFormat := map[string]string{
		"date-time": "2030-01-01T00:00:00Z", "date": "2030-01-01", "duration": "1m", "byte": "c2FtcGxl", "uri": "https://example.com",
	}
	if text, ok := byFormat[s.Format]; ok {
		return text
	}
	if name == "image" {
		return "example.com/app:1"
	}
	text := "sample"
	text += strings.Repeat("x", max(0, int(min(ptr.Deref(s.MinLength, 0), maxFilled))-len(text)))
	return text[:max(0, min(int64(len(text)), ptr.Deref(s.MaxLength, maxFilled)))]
}

// phasesOf returns the values of status.phase, if the schema lists them.
func phasesOf(root *schema) []string {
	var phases []string
	for _, value := range root.Properties["status"].Properties["phase"].Enum {
		if phase := strings.Trim(string(value.Raw), `"`); phase != "" {
			phases = append(phases, phase)
		}
	}
	return phases
}
