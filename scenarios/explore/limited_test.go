package explore_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
)

func withImage(image string) scenarios.Fields {
	return scenarios.Fields{"spec": map[string]any{"image": image}}
}

func patching(fields scenarios.Fields) []scenarios.Step {
	return []scenarios.Step{{Patch: &scenarios.Patch{Merge: fields}}}
}

// limited returns a target with a variant that has the image "special", and with the action "mark". Nothing but actions strikes it.
func limited(when, rule string) *scenarios.Target {
	target := onepod.Target(onepod.Flaws{})
	label := scenarios.Fields{"metadata": map[string]any{"labels": map[string]any{"marked": "yes"}}}
	target.Actions = map[string]scenarios.Action{"mark": {When: when, Steps: patching(label)}}
	target.Exploration = scenarios.Exploration{
		Variants: []scenarios.Fields{withImage("special")},
		Avoid:    strings.Fields("exit kill oomKill loseContainer probe evict delete patch node api watch controller pods"),
	}
	target.Rules.Invariants = []properties.Invariant{{Name: "marks", Always: properties.MustCEL(rule)}}
	return target
}

const isSpecial = "object.?spec.?image.orValue('') == 'special'"

func TestAnActionRunsOnlyOnTheSubjectsThatItFits(t *testing.T) {
	const rule = "!has(object.metadata.labels) || " + isSpecial
	w := check(t, limited("object.spec.image == 'special'", rule), explore.Options{Runs: 20, Seed: 1})
	if mentions(t, w.logged, "do/mark"); w.failure != "" || strings.Contains(w.logged, "never ran") {
		t.Error(w.failure, w.logged)
	}
	mentions(t, check(t, limited("", rule), explore.Options{Runs: 20, Seed: 1, Out: t.TempDir()}).failure, "broke marks")
}

func TestShrinkingKeepsTheVariantThatAnActionNeeds(t *testing.T) {
	w := check(t, limited(isSpecial, "!has(object.metadata.labels)"), explore.Options{Runs: 20, Seed: 1, Out: t.TempDir()})
	mentions(t, w.failure, "broke marks", "steps:\n  - create: {spec: {image: special}}\n  - do: ")
}

func TestAnActionThatNeverFitsIsNotPassedOver(t *testing.T) {
	o := explore.Options{Runs: 5, Seed: 1}
	const other = "object.spec.image == 'other'"
	mentions(t, check(t, limited(other, "true"), o).failure, `the action "mark"`, "would never be explored")

	// Only a fault could bring this about, so it cannot be refused beforehand.
	unreached := limited("phase == 'Done'", "true")
	unreached.Actions["swap"] = scenarios.Action{Steps: patching(withImage("other"))}
	mentions(t, check(t, unreached, explore.Options{Runs: 10, Seed: 1}).logged, `never held: mark.`)

	avoided, reached := limited(other, "true"), limited(other, "true")
	avoided.Exploration.Avoid = []string{"do/mark"}
	reached.Actions["swap"] = scenarios.Action{Steps: patching(withImage("other"))}
	if w := check(t, avoided, o); w.failure != "" || strings.Contains(w.logged, "never ran") {
		t.Errorf("avoided: %s%s", w.failure, w.logged)
	}
	if w := check(t, reached, o); w.failure != "" {
		t.Errorf("after another action: %s", w.failure)
	}
}

// underPolicy has admission deny each write of a task of which the condition is false.
func underPolicy(t *testing.T, target *scenarios.Target, condition string) *scenarios.Target {
	t.Helper()
	policy := `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: a}
spec:
  matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [tasks]}]}
  validations: [{expression: "` + condition + `"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: a}
spec: {policyName: a, validationActions: [Deny]}`
	crd, err := fs.ReadFile(target.FS, "crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	target.FS, target.Setup = fstest.MapFS{"crd.yaml": {Data: crd}, "policy.yaml": {Data: []byte(policy)}}, []string{"policy.yaml"}
	return target
}

const notBanned = "object.?spec.?image.orValue('') != 'banned'"

func TestADeniedVariantDoesNotStopTheSearchForOneThatFits(t *testing.T) {
	target := underPolicy(t, limited(isSpecial, "true"), notBanned)
	target.Exploration.Variants = []scenarios.Fields{withImage("banned"), withImage("special")}
	if w := check(t, target, explore.Options{Runs: 10, Seed: 1}); w.failure != "" {
		t.Error(w.failure)
	}
	target.Sample["spec"] = withImage("banned")["spec"]
	mentions(t, check(t, target, explore.Options{Runs: 10, Seed: 1}).failure, "denied request")
}

func TestAFindingKeepsWhatAnActionDidBeforeItWasDenied(t *testing.T) {
	target := underPolicy(t, limited("", "true"), notBanned)
	target.Actions["mark"] = scenarios.Action{Steps: append(target.Actions["mark"].Steps, patching(withImage("banned"))...)}
	target.Rules.Invariants = []properties.Invariant{{Name: "unmarked", Eventually: properties.MustCEL("!has(object.metadata.labels)")}}
	failure := check(t, target, explore.Options{Runs: 10, Seed: 1, Out: t.TempDir()}).failure
	if mentions(t, failure, "broke unmarked", "  - patch: "); strings.Contains(failure, "did not recur") {
		t.Error(failure)
	}
}
