package scenarios_test

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/scenario/format"
)

func TestSchemasTakeGoodFilesAndRefuseBadOnes(t *testing.T) {
	for file, c := range map[string]struct {
		schema   []byte
		mistakes map[string]string
	}{
		everyVerb: {format.ScenarioSchema(), map[string]string{
			"oomKill\n": "oomkill\n", "by: kubelet": "by: kublet", "wait: 30s": "wait: 30x", "nth: 2": "nht: 2", "steps:": "step:",
		}},
		"testdata/format/target.yaml": {format.TargetSchema(), map[string]string{
			"always:": "allways:", "type: integer": "type: int", "kind: Target": "kind: Scenario",
			"suspend: [": "suspend: {when: 'true'}\n  other: [",
		}},
	} {
		var schema spec.Schema
		if err := json.Unmarshal(c.schema, &schema); err != nil {
			t.Fatal(err)
		}
		check := func(text string) error {
			var document any
			if err := yaml.Unmarshal([]byte(text), &document); err != nil {
				t.Fatal(err)
			}
			return validate.AgainstSchema(&schema, document, strfmt.Default)
		}
		// Editors should steer people away from a boolean in quotes.
		good := strings.Replace(readText(t, file), `sandbox: "True"`, "sandbox: true", 1)
		good = strings.Replace(good, "actions:\n", "actions:\n  limited: {when: 'true', steps: [clear]}\n", 1)
		if err := check(good); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		for right, wrong := range c.mistakes {
			if check(strings.Replace(good, right, wrong, 1)) == nil {
				t.Errorf("%s: the schema takes %q", file, wrong)
			}
		}
	}
}
