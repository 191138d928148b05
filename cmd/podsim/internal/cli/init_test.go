package cli_test

import (
	"os"
	"testing"
)

func TestInitStripsTheWebhooksOfABundle(t *testing.T) {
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
	t.Chdir(t.TempDir())
	if err := os.WriteFile("bundle.yaml", []byte(bundle), 0o600); err != nil {
		t.Fatal(err)
	}
	contains(t, podsim(t, 0, "init", "bundle.yaml"), `the Service "converter"`, `the Service "checker"`)
	contains(t, readFile(t, "podsim", "target.yaml"), "\nwebhooks: strip\n")
	contains(t, podsim(t, 2, "run", "podsim"), "has no controller", "Disc/sample created", "Disc/sample gone")
}
