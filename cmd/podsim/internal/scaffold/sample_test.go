package scaffold_test

import (
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

func TestAMadeSampleFitsItsSchema(t *testing.T) {
	for field, want := range map[string]string{
		`{type: string, pattern: '^[0-9]+(Mi|Gi)$'}`:                                   `"1Gi"`,
		`{type: string, pattern: '^[A-Z]{3}-\d+$', minLength: 6}`:                      `"AAA-11"`,
		`{type: string, maxLength: 3}`:                                                 `"sam"`,
		`{type: string, enum: ["yes", "no"]}`:                                          `"yes"`,
		`{type: integer, minimum: 10, exclusiveMinimum: true, multipleOf: 5}`:          `15`,
		`{type: integer, maximum: 0, exclusiveMaximum: true}`:                          `-1`,
		`{type: array, minItems: 2, items: {type: boolean}}`:                           `[false,false]`,
		`{type: object, minProperties: 1, additionalProperties: {type: integer}}`:      `{"sample":1}`,
		`{type: object, required: [interval], properties: {interval: {type: string}}}`: `{"interval":"1m"}`,
	} {
		inProject(t, "config/crd.yaml", crd("Disc", "spec: {type: object, required: [a], properties: {a: "+field+"}}"))
		target, said := draft(t, scaffold.Request{})
		equal(t, manifest.JSON(target.Sample["spec"]), `{"a":`+want+`}`)
		says(t, said, "[] []") // no note and no problem
	}
}

func TestRulesAreMetOrNamed(t *testing.T) {
	const spec = "spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, x-kubernetes-validations: [{rule: "
	inProject(t, "config/crd.yaml", crd("Disc", spec+"'has(self.a) != has(self.b)'}]}"))
	target, _ := draft(t, scaffold.Request{})
	equal(t, manifest.JSON(target.Sample["spec"]), `{"a":1}`)

	inProject(t, "config/crd.yaml", crd("Disc", spec+"'has(self.a) && self.a == 7', message: must be seven, fieldPath: .a}]}"))
	_, said := draft(t, scaffold.Request{})
	says(t, said, "spec.a: ", "must be seven")
}

func TestTheSimplestValidExampleIsTaken(t *testing.T) {
	example := func(name, spec string) string {
		return "---\n{apiVersion: example.com/v1, kind: Disc, metadata: {generateName: " + name + "-, namespace: x}, spec: " + spec + "}\n"
	}
	inProject(t, "config/crd.yaml", crd("Disc", "spec: {type: object, properties: {image: {type: string}}}"),
		"examples/a.yaml", example("invalid", "{b: 1}"), "examples/b.yaml", example("blank", `{image: "${I}"}`),
		"examples/c.yaml", example("good", "{image: registry.example.com/a}")+
			"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: x}}",
		"examples/broken.yaml", "apiVersion: example.com/v1\n\tkind: Disc", "examples/values.yaml", "replicas: 1")
	target, said := draft(t, scaffold.Request{})
	equal(t, manifest.JSON(target.Sample["metadata"]), `{"name":"good"}`)
	equal(t, setupOf(t, target), []string{"ConfigMap/b"})
	says(t, said, "passed over examples/broken.yaml:2")

	_, said = draft(t, scaffold.Request{Sample: "examples/a.yaml"})
	says(t, said, `unknown field "spec.b"`)
}
