package format

import (
	"encoding/json"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// ScenarioSchema returns a JSON Schema of scenario files, for editors.
func ScenarioSchema() []byte { return fileSchema("Scenario", reflect.TypeFor[scenarioFile]()) }

// TargetSchema returns a JSON Schema of Target files, for editors.
func TargetSchema() []byte { return fileSchema("Target", reflect.TypeFor[targetFile]()) }

// A jsonSchema is the part of JSON Schema that the formats need.
type jsonSchema struct {
	Schema        string                 `json:"$schema,omitempty"`
	Title         string                 `json:"title,omitempty"`
	Description   string                 `json:"description,omitempty"`
	Type          []string               `json:"type,omitempty"`
	Enum          []any                  `json:"enum,omitempty"`
	Pattern       string                 `json:"pattern,omitempty"`
	Minimum       *int                   `json:"minimum,omitempty"`
	Items         *jsonSchema            `json:"items,omitempty"`
	Properties    map[string]*jsonSchema `json:"properties,omitempty"`
	Required      []string               `json:"required,omitempty"`
	MaxProperties int                    `json:"maxProperties,omitempty"`
	// Others is false, or the schema of the values of keys that Properties does not list.
	Others any           `json:"additionalProperties,omitempty"`
	AnyOf  []*jsonSchema `json:"anyOf,omitempty"`
}

func fileSchema(kind string, file reflect.Type) []byte {
	s := schemaOf(file)
	s.Schema, s.Title = "http://json-schema.org/draft-07/schema#", "podsim "+kind
	s.Properties["apiVersion"], s.Properties["kind"] = enumSchema(model.APIVersion), enumSchema(kind)
	text, _ := json.MarshalIndent(s, "", "  ") // it holds nothing that JSON lacks
	return append(text, '\n')
}

func enumSchema(values ...string) *jsonSchema {
	s := &jsonSchema{}
	for _, value := range values {
		s.Enum = append(s.Enum, value)
	}
	return s
}

func typeSchema(types ...string) *jsonSchema { return &jsonSchema{Type: types} }

func eitherSchema(forms ...*jsonSchema) *jsonSchema { return &jsonSchema{AnyOf: forms} }

func schemaOf(t reflect.Type) *jsonSchema {
	if t.Kind() == reflect.Pointer {
		return schemaOf(t.Elem())
	}
	if s := specialSchema(t); s != nil {
		return s
	}
	switch t.Kind() {
	case reflect.Struct:
		return structSchema(t)
	case reflect.Map:
		return &jsonSchema{Type: []string{"object"}, Others: schemaOf(t.Elem())}
	case reflect.Slice:
		return &jsonSchema{Type: []string{"array"}, Items: schemaOf(t.Elem())}
	case reflect.String:
		return typeSchema("string", "number", "boolean")
	case reflect.Bool:
		return typeSchema("boolean")
	default:
		return &jsonSchema{Type: []string{"integer"}, Minimum: new(0)}
	}
}

func specialSchema(t reflect.Type) *jsonSchema {
	if t == yamlfile.DurationType {
		return &jsonSchema{Type: []string{"string", "integer"}, Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$`}
	}
	switch value := reflect.Zero(t).Interface().(type) {
	case yamlfile.ClosedSet:
		return enumSchema(value.Values()...)
	case metav1.ConditionStatus:
		return &jsonSchema{Enum: []any{"True", "False", "Unknown", true, false}}
	case verbs.Fields:
		return typeSchema("object")
	case verbs.Selector:
		return eitherSchema(typeSchema("string"), structSchema(t))
	case webhookPorts:
		return eitherSchema(enumSchema("strip"), schemaOf(reflect.TypeOf(value.ports)))
	case actionEntry:
		return eitherSchema(schemaOf(reflect.TypeOf(value.Steps)), structSchema(t))
	case verbs.Step:
		return stepSchema()
	}
	return nil
}

func structSchema(t reflect.Type) *jsonSchema {
	s := &jsonSchema{Type: []string{"object"}, Properties: map[string]*jsonSchema{}, Others: false}
	for _, field := range yamlfile.FieldsOf(t) {
		s.Properties[field.Name] = schemaOf(field.Type)
		s.Properties[field.Name].Description = fieldHelp[t.Name()][field.Name]
		if !field.Optional && field.Type.Kind() != reflect.Int32 { // an exit code may be left at zero
			s.Required = append(s.Required, field.Name)
		}
	}
	return s
}

func stepSchema() *jsonSchema {
	step := &jsonSchema{Type: []string{"object"}, Properties: map[string]*jsonSchema{}, Others: false, MaxProperties: 1}
	var bare []string // the verbs that may stand alone
	for _, v := range verbs.All() {
		s := argsSchema(v)
		switch {
		case v.Word != "":
			s = &jsonSchema{Description: v.Help, AnyOf: []*jsonSchema{s, s.Properties[v.Word]}}
		case !v.NeedsArgs && s.Required == nil:
			s.Type, bare = append(s.Type, "null"), append(bare, v.Name)
		}
		step.Properties[v.Name] = s
	}
	return eitherSchema(step, enumSchema(bare...))
}

func argsSchema(v *verbs.Verb) *jsonSchema {
	s := schemaOf(v.Args)
	if v.JSONTypes != nil {
		s = typeSchema(slices.Clone(v.JSONTypes)...)
	}
	if v.OpenKeys {
		s.Others = schemaOf(reflect.TypeFor[string]())
	}
	for field, help := range v.FieldHelp {
		s.Properties[field].Description = help
	}
	s.Description = v.Help
	return s
}
