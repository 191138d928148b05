package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Fields is an API object, or a part of one, as decoded JSON.
type Fields map[string]any

// Decoded returns a copy in the types of decoded JSON. Fields written in Go may hold any type that encodes.
func Decoded(f Fields) (whole map[string]any, err error) {
	text, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(text, &whole)
	return whole, err
}

// Lacks names what keeps f from being a whole object, if anything does.
func Lacks(f Fields) string {
	switch {
	case Text(f, "apiVersion") == "":
		return `"apiVersion"`
	case Text(f, "kind") == "":
		return `"kind"`
	case Text(f, "metadata", "name") == "" && Text(f, "metadata", "generateName") == "":
		return `"metadata.name"`
	}
	return ""
}

// KindOf returns an object's kind, which is empty for nil.
func KindOf(f Fields) schema.GroupKind {
	return schema.FromAPIVersionAndKind(Text(f, "apiVersion"), Text(f, "kind")).GroupKind()
}

// Text returns the string at a path of keys, or "".
func Text(f Fields, keys ...string) string {
	if len(keys) == 1 {
		text, _ := f[keys[0]].(string)
		return text
	}
	switch inner := f[keys[0]].(type) {
	case Fields:
		return Text(inner, keys[1:]...)
	case map[string]any:
		return Text(inner, keys[1:]...)
	case map[string]string:
		return inner[keys[1]]
	}
	return ""
}

// Named returns a copy of f with another name.
func Named(f Fields, name string) Fields {
	named, metadata := Fields{}, map[string]any{}
	maps.Copy(named, f)
	switch given := f["metadata"].(type) {
	case Fields:
		maps.Copy(metadata, given)
	case map[string]any:
		maps.Copy(metadata, given)
	}
	metadata["name"], named["metadata"] = name, metadata
	return named
}

// JSON returns a value as one line of JSON, with no character escaped for HTML.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
