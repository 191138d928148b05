package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

func TestAKubebuilderProject(t *testing.T) {
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS("../../../../docs/examples/backup-operator")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	target, said := draft(t, scaffold.Request{})
	says(t, said, "config/default (kustomize)", "the condition Succeeded", "left out Deployment backup-operator-controller-manager")
	equal(t, target.CRDs, []string{"config/crd/bases"})
	equal(t, target.Controller.ServiceAccount, "backup-operator-system/backup-operator-controller-manager")
	equal(t, manifest.JSON(target.Sample["spec"]), `{"size":"1Gi"}`)
	process := target.Controller.Processes[0]
	equal(t, []string{process.Go, process.Dir, process.Ready.TCP}, []string{"../cmd", project, "health"})
	equal(t, process.Args, []string{
		"--metrics-bind-address=127.0.0.1:${port.metrics}", "--leader-elect=${inPod}",
		"--health-probe-bind-address=127.0.0.1:${port.health}",
	})
	says(t, strings.Join(setupOf(t, target), "\n"), "Namespace/backup-operator-system", "ClusterRoleBinding/backup-operator-manager-role")
}

func TestTheMainPackageIsFound(t *testing.T) {
	const tool = "package main\nfunc main() {}\n"
	for want, files := range map[string][]string{
		"..":                {"main.go", program(""), "cmd/submit/main.go", program(""), "hack/gen/main.go", program("")},
		"../cmd/controller": {"cmd/controller/a.go", program(""), "cmd/webhook/a.go", program(""), "cmd/events/a.go", program("")},
		"../cmd/b":          {"cmd/a/a.go", program(""), "cmd/b/b.go", program(""), "Dockerfile", "RUN go build \\\n -o x cmd/b/b.go\n"},
		"../cmd/discs": {
			"cmd/manager/a.go", tool, "cmd/other/a.go", program(""),
			"inner/a.go", strings.Replace(program("b.For(&v1.Disc{})"), "main", "inner", 1),
			"cmd/discs/a.go", "package main\nimport _ \"example.com/operator/inner\"\n",
		},
		"../own": {
			"own/a.go", program(""), "nested/go.mod", goMod, "nested/a.go", program(""), "a.go", "//go:build ignore\n\n" + program(""),
		},
	} {
		inProject(t, append(files, "go.mod", goMod, "config/crd.yaml", crd("Disc", ""))...)
		target, _ := draft(t, scaffold.Request{})
		equal(t, target.Controller.Processes[0].Go, want)
	}
}

func TestMainSettlesADoubt(t *testing.T) {
	inProject(t, "go.mod", goMod, "config/crd.yaml", crd("Disc", ""), "cmd/a/a.go", program(""), "cmd/b/b.go", program(""))
	refused(t, scaffold.Request{}, "any of ./cmd/a, ./cmd/b; choose one with --main")
	refused(t, scaffold.Request{Main: "config"}, "--main: config holds no main package")
	for name, want := range map[string]string{
		"cmd/b": "../cmd/b", "./cmd/a/a.go": "../cmd/a", "example.com/operator/cmd/b": "../cmd/b", "example.org/x/cmd": "example.org/x/cmd",
	} {
		target, _ := draft(t, scaffold.Request{Main: name})
		equal(t, target.Controller.Processes[0].Go, want)
	}
	target, said := draft(t, scaffold.Request{Manifests: []string{"config"}})
	equal(t, len(target.Controller.Processes), 0)
	says(t, said, "choose one with --main")
}

func TestACommandRunsWhereItWasTyped(t *testing.T) {
	inProject(t, "crd.yaml", crd("Disc", ""))
	command := []string{"bin/manager", "--config", "conf/a.yaml", "yes", "1.10", "a: b #c", "--port=${port.health}"}
	target, _ := draft(t, scaffold.Request{Manifests: []string{"crd.yaml"}, Command: command})
	here, _ := filepath.Abs(".")
	process := target.Controller.Processes[0]
	equal(t, process.Exec, command)
	equal(t, []string{process.Dir, process.Ready.TCP}, []string{here, "health"})
}

func TestTheSubjectAmongSeveralKinds(t *testing.T) {
	inProject(t, "config/crds.yaml", crd("Class", "")+crd("Disc", "")+crd("Tape", ""))
	refused(t, scaffold.Request{}, "config: choose one of Class, Disc, Tape with --kind")
	refused(t, scaffold.Request{Kind: "Reel"}, "choose one of Class, Disc, Tape")
	write(t, "examples/tape.yaml", `{apiVersion: example.com/v1, kind: Tape, metadata: {name: a}}`)
	subject := func(r scaffold.Request) string {
		target, _ := draft(t, r)
		return target.Kind().Kind
	}
	equal(t, subject(scaffold.Request{}), "Tape")
	write(t, "go.mod", goMod)
	write(t, "main.go", program("b.For(&v1.Disc{})\n// b.For(&v1.Tape{})"))
	equal(t, subject(scaffold.Request{}), "Disc")
	equal(t, subject(scaffold.Request{Sample: "examples/tape.yaml"}), "Tape")
	_, said := draft(t, scaffold.Request{Kind: "class"})
	says(t, said, "Class; --kind also offers Disc, Tape", "none for Class was seen")
}

func TestCRDsAreCopiedUnlessTheProjectHasThemAsTheyAre(t *testing.T) {
	const patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: discs.example.com"
	inProject(t, "crd/bases/disc.yaml", crd("Disc", ""), "crd/patch.yaml", patch+", annotations: {a: b}}\n",
		"crd/kustomization.yaml", "resources: [bases/disc.yaml]\npatches: [{path: patch.yaml}]\n")
	crds := func(r scaffold.Request) []string {
		target, _ := draft(t, r)
		return target.CRDs
	}
	equal(t, crds(scaffold.Request{}), []string{"crd/bases"})
	equal(t, crds(scaffold.Request{Manifests: []string{"crd/*"}}), []string{"crd/bases"})
	equal(t, crds(scaffold.Request{Manifests: []string{"-"}, Stdin: strings.NewReader(crd("Disc", ""))}), []string{"podsim/crds.yaml"})
	write(t, "crd/patch.yaml", patch+"}\nspec: {scope: Cluster}\n")
	equal(t, crds(scaffold.Request{}), []string{"podsim/crds.yaml"})
}

func TestBadManifestsAreRefused(t *testing.T) {
	inProject(t, "charts/op/Chart.yaml", "name: op\n", "bad.yaml", "# a\n"+strings.Replace(crd("Disc", ""), "Namespaced", "Wide", 1))
	refused(t, scaffold.Request{}, "no CustomResourceDefinition was found", "helm template --include-crds charts/op | podsim init -")
	refused(t, scaffold.Request{Manifests: []string{"charts/op"}}, "does not run Helm")
	refused(t, scaffold.Request{Manifests: []string{"bad.yaml"}}, `bad.yaml:3: the CRD "discs.example.com" is invalid: spec.scope`)
	refused(t, scaffold.Request{Manifests: []string{"-"}, Stdin: strings.NewReader("")}, "standard input: no Custom", "--include-crds")
	refused(t, scaffold.Request{Manifests: []string{"-"}, Stdin: strings.NewReader("a: b\n\tc")}, "standard input:2: not valid YAML")
}
