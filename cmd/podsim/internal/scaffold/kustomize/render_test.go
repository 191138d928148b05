package kustomize_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/kustomize"
)

// withBase makes a working folder whose kustomization has a base with this one.
func withBase(t *testing.T, kustomization, plugin string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"kustomization.yaml":      {Data: []byte("resources: [base]")},
		"base/kustomization.yaml": {Data: []byte("namePrefix: a-\n" + kustomization)},
		"base/plugin.yaml":        {Data: []byte(plugin)},
	}); err != nil {
		t.Fatal(err)
	}
}

func TestNothingIsFetchedOrRun(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL'}"
	for kustomization, want := range map[string]string{
		"resources: [URL]":                                "is remote",
		"Components: ['git::URL']":                        "is remote",
		"bases: ['file:///no/such/repository']":           "is remote",
		"patches: [{path: URL}]":                          "is remote",
		"openapi: {path: URL}":                            "is remote",
		"configMapGenerator: [{name: a, files: [k=URL]}]": "is remote",
		"transformers: [plugin.yaml]":                     "is remote",
		`transformers: ["` + plugin + `"]`:                "is remote",
		"transformers: [.]":                               "is a folder",
		"helmCharts: [{name: a, repo: URL}]":              "does not run Helm",
		"generators: ['{apiVersion: a/v1, kind: Exec}']":  "only kustomize's built-in plugins",
	} {
		fill := strings.NewReplacer("URL", server.URL+"/a/b.yaml").Replace
		withBase(t, fill(kustomization), fill(plugin))
		_, _, err := kustomize.Render(".")
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "base/kustomization.yaml:2: ") || !strings.Contains(text, want) {
			t.Errorf("%s: %v", kustomization, err)
		}
	}
}

func TestAURLMayBeAValue(t *testing.T) {
	withBase(t, "configMapGenerator: [{name: b, literals: [docs=https://example.com]}]\ntransformers: [plugin.yaml]",
		"{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: a, namespace: c}, fieldSpecs: [{path: metadata/namespace}]}")
	objects, _, err := kustomize.Render(".")
	if err != nil || len(objects) != 1 || !strings.HasPrefix(objects[0].GetName(), "a-b-") || objects[0].GetNamespace() != "c" {
		t.Fatal(objects, err)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	for _, c := range []struct{ kustomization, resource, want string }{
		{"resources: [plugin.yaml]", "a: b\n\tc: d", "base/plugin.yaml:2: not valid YAML"},
		{"resources: [plugin.yaml]\nnamespace: 'a, b'", object, ".: kustomize: "},
	} {
		withBase(t, c.kustomization, c.resource)
		if _, _, err := kustomize.Render("."); !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %v", c.kustomization, err)
		}
	}
}
