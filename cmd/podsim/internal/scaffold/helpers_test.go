package scaffold_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold"
	"github.com/podsim/podsim/scenarios"
)

// crd returns the CRD of a kind whose root schema has these properties, which are flow YAML.
func crd(kind, properties string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {%[3]s}}}}
`, kind, strings.ToLower(kind), properties)
}

// program returns a main package on controller-runtime. It is only ever read.
func program(body string) string {
	return "package main\nimport _ \"sigs.k8s.io/controller-runtime\"\nfunc main() {\n" + body + "\n}\n"
}

const goMod = "module example.com/operator\n"

// inProject makes a working folder with files, each given as its name and its text.
func inProject(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		write(t, file[0], file[1])
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// draft writes a draft in the folder podsim, and returns its target and all that it says.
func draft(t *testing.T, r scaffold.Request) (target *scenarios.Target, said string) {
	t.Helper()
	r.Folder = "podsim"
	d, err := scaffold.New(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range d.Files {
		write(t, file.Path, string(file.Content))
	}
	if _, _, err := (scenarios.Loader{}).Lint("podsim"); (err == nil) != (len(d.SampleProblems) == 0) {
		t.Fatalf("lint says %v, and the draft %q", err, d.SampleProblems)
	}
	if target, err = scenarios.LoadTarget("podsim/target.yaml"); err != nil {
		t.Fatal(err)
	}
	return target, fmt.Sprint(d.Found, d.Notes, d.SampleProblems)
}

func refused(t *testing.T, r scaffold.Request, parts ...string) {
	t.Helper()
	_, err := scaffold.New(r)
	says(t, fmt.Sprint(err), parts...)
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// setupOf returns the namespace, kind and name of each object that a target sets up.
func setupOf(t *testing.T, target *scenarios.Target) (names []string) {
	t.Helper()
	objects, err := scenarios.Loader{}.Manifests(target.Setup...)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range objects {
		names = append(names, strings.TrimSpace(o.GetNamespace()+" "+o.GetKind()+"/"+o.GetName()))
	}
	return names
}
