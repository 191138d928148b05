package cli_test

import (
	"os"
	"strings"
	"testing"
)

const bundle = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: discs.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Disc, plural: discs}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: converter}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: discs}
webhooks:
  - name: discs.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: a, name: checker}}
    rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [discs]}]
`

// writeHere writes a file in the working folder.
func writeHere(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestInitStripsTheWebhooksOfABundle(t *testing.T) {
	t.Chdir(t.TempDir())
	writeHere(t, "bundle.yaml", bundle)
	contains(t, podsim(t, 0, "init", "bundle.yaml"), `the Service "converter"`, `the Service "checker"`)
	contains(t, readFile(t, "podsim", "target.yaml"), "\nwebhooks: strip\n")
	contains(t, podsim(t, 2, "run", "podsim"), "has no controller", "Disc/sample created", "Disc/sample gone")
}

func TestLintFindsWhatAnAPIServerWouldRefuse(t *testing.T) {
	t.Chdir(t.TempDir())
	const target = "apiVersion: podsim/v1\nkind: Target\ncrds: ['b*.yaml']\n" +
		"sample:\n  apiVersion: example.com/v1\n  kind: Disc\n  metadata: {name: a}\n"
	writeHere(t, "bundle.yaml", bundle)
	writeHere(t, "t.yaml", target+"  spec: {}\nprocesses: [{name: a, exec: [a, '${port.p}']}]\nwebhooks: {converter: p}\n")
	if got, want := podsim(t, 2, "lint", "t.yaml"), `t.yaml:3: bundle.yaml:12: the ValidatingWebhookConfiguration "discs" calls `+
		"the Service \"checker\"; give that a port under \"webhooks\", or say `webhooks: strip`\n"+
		"t.yaml:8: the sample is invalid: unknown field \"spec\"\n"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	writeHere(t, "t.yaml", target+"webhooks: strip\n")
	contains(t, podsim(t, 0, "lint", "t.yaml"), "no mistakes")
	writeHere(t, "bundle.yaml", strings.Replace(bundle, "plural: discs", "plural: disks", 1))
	contains(t, podsim(t, 2, "lint", "t.yaml"), `t.yaml:3: bundle.yaml:2: the CRD "discs.example.com" is invalid: metadata.name`)
}

func TestExploreTakesTheTargetThatInitWrote(t *testing.T) {
	t.Chdir(t.TempDir())
	contains(t, podsim(t, 2, "explore"), `required flag(s) "target" not set`)
	writeHere(t, "bundle.yaml", bundle)
	contains(t, podsim(t, 0, "init", "bundle.yaml", "--dir", "b c"), "podsim run 'b c'\n podsim explore --target 'b c/target.yaml'\n")
	contains(t, podsim(t, 0, "init", "bundle.yaml"), "podsim run podsim\n podsim explore\n")
	writeHere(t, "podsim/target.yaml", "apiVersion: podsim/v1\nkind: Target\nnodes: many\n")
	contains(t, podsim(t, 2, "explore"), "podsim/target.yaml:3")
	contains(t, podsim(t, 2, "explore", "--target", "other.yaml"), "other.yaml: no such file")
}

func TestInitWritesNothingIfAnyFileIsThere(t *testing.T) {
	t.Chdir(t.TempDir())
	writeHere(t, "bundle.yaml", bundle)
	writeHere(t, "setup.yaml", "mine")
	contains(t, podsim(t, 2, "init", "bundle.yaml", "--dir", "."), "setup.yaml: it is there already")
	if entries, _ := os.ReadDir("."); len(entries) != 2 || readFile(t, "setup.yaml") != "mine" {
		t.Errorf("the folder holds %v", entries)
	}
}
