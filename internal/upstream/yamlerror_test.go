package upstream_test

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/upstream"
)

func TestSplitYAMLError(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: c: d\n": "mapping values are not allowed in this context",
		"a: 1\na: 2\n":    `mapping key "a" already defined at line 1`,
	} {
		err := yaml.Unmarshal([]byte(text), new(map[string]any))
		if err == nil {
			t.Fatalf("%q was accepted", text)
		}
		if line, cause := upstream.SplitYAMLError(err); line != 2 || cause != want {
			t.Errorf("%q: got line %d, %q; want line 2, %q", err, line, cause, want)
		}
	}
}
