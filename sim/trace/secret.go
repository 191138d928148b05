package trace

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// shortestCopy is the least length at which a Secret's value in its own annotation is taken for a copy, and not for chance.
const shortestCopy = 8

// withoutSecrets returns an object's JSON less the data of every Secret in it: itself, a list's items, or a manifest that it embeds.
func withoutSecrets(encoded []byte) ([]byte, error) {
	if !bytes.Contains(encoded, []byte(`"Secret`)) {
		return encoded, nil
	}
	var fields map[string]any
	if err := utiljson.Unmarshal(encoded, &fields); err != nil {
		return nil, err
	}
	if !stripSecrets(fields) {
		return encoded, nil
	}
	return json.Marshal(fields)
}

// stripSecrets reports whether it removed anything from a decoded JSON value.
func stripSecrets(value any) (stripped bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			stripped = stripSecrets(item) || stripped
		}
	case map[string]any:
		switch isCore := value["apiVersion"] == "v1" || value["apiVersion"] == nil; {
		case isCore && value["kind"] == "Secret":
			stripped = stripSecret(value)
		case isCore && value["kind"] == "SecretList": // its items need not say what they are
			items, _ := value["items"].([]any)
			for _, item := range items {
				secret, _ := item.(map[string]any)
				stripped = stripSecret(secret) || stripped
			}
		}
		for key, part := range value {
			// Tools keep a copy of what they applied in a string, as kubectl does in an annotation.
			if copied := decodedObject(part); stripSecrets(copied) {
				text, _ := json.Marshal(copied) // it has just been decoded
				value[key], stripped = string(text), true
			}
			stripped = stripSecrets(part) || stripped
		}
	}
	return stripped
}

// decodedObject returns the JSON object that a string holds, or nil.
func decodedObject(value any) (fields map[string]any) {
	if text, _ := value.(string); !strings.HasPrefix(strings.TrimSpace(text), "{") || utiljson.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

func stripSecret(secret map[string]any) (stripped bool) {
	values := secretValues(secret)
	metadata, _ := secret["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	before := len(secret) + len(annotations)
	maps.DeleteFunc(annotations, func(key string, value any) bool {
		text, _ := value.(string)
		return key == corev1.LastAppliedConfigAnnotation || len(secretValues(decodedObject(value))) > 0 ||
			slices.ContainsFunc(values, func(v string) bool { return len(v) >= shortestCopy && strings.Contains(text, v) })
	})
	delete(secret, "data")
	delete(secret, "stringData")
	return len(secret)+len(annotations) < before
}

// secretValues returns a Secret's values as they are written, and decoded.
func secretValues(secret map[string]any) (values []string) {
	for _, field := range []string{"data", "stringData"} {
		entries, _ := secret[field].(map[string]any)
		for _, value := range entries {
			text, _ := value.(string)
			values = append(values, text)
			if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
				values = append(values, string(plain))
			}
		}
	}
	return values
}
