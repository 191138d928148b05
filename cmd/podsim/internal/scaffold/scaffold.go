package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/scenarios"
)

//go:embed *.tmpl
var templates embed.FS

// A Request says what to draft. Its paths are relative to the working folder.
type Request struct {
	// CRDs is a file or a folder, and Kind picks among several.
	CRDs, Kind string
	// Sample, if set, is a file with an object of that kind.
	Sample string
	// Command runs the controller. It may be empty.
	Command []string
	// Folder is where the files will be.
	Folder string
}

// A File is one to write.
type File struct {
	Path    string
	Content []byte
	// Notes are what its reader should be told.
	Notes []string
}

// draft is what the templates are given.
type draft struct {
	Name, Kind, CRDs, Sample string
	Command, Phases          []string
	// Webhooks names the manifests that have the API server call another server.
	Webhooks []string
}

// HasHealthPort reports whether the command has a port that tells when it has started.
func (d *draft) HasHealthPort() bool {
	return strings.Contains(strings.Join(d.Command, " "), "${port.health}")
}

// Files returns the Target file and the scenario.
func Files(r Request) ([]File, error) {
	d, err := newDraft(r)
	if err != nil {
		return nil, err
	}
	parsed := template.Must(template.New("").Funcs(template.FuncMap{"flow": flow}).ParseFS(templates, "*.tmpl"))
	var files []File
	for _, name := range []string{"target.yaml", "create-and-delete.yaml"} {
		var content bytes.Buffer
		if err := parsed.ExecuteTemplate(&content, name+".tmpl", d); err != nil {
			return nil, err
		}
		files = append(files, File{Path: filepath.Join(r.Folder, name), Content: content.Bytes()})
	}
	for _, webhook := range d.Webhooks {
		files[0].Notes = append(files[0].Notes, "`webhooks: strip` turns off the calls of "+webhook)
	}
	return files, nil
}

// flow writes a value as JSON, which is YAML on one line.
func flow(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

func newDraft(r Request) (*draft, error) {
	objects, err := scenarios.Loader{}.Manifests(r.CRDs)
	if err != nil {
		return nil, err
	}
	crd, err := findCRD(objects, r.CRDs, r.Kind)
	if err != nil {
		return nil, err
	}
	kind := crd.Spec.Names.Kind
	stored := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
	if stored < 0 || crd.Spec.Versions[stored].Schema == nil || crd.Spec.Versions[stored].Schema.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("%s: the CRD of %s has no storage version with a schema", r.CRDs, kind)
	}
	version := crd.Spec.Versions[stored]
	sample := sampleOf(crd.Spec.Group+"/"+version.Name, kind, version.Schema.OpenAPIV3Schema)
	if r.Sample != "" {
		if sample, err = findSample(r.Sample, kind); err != nil {
			return nil, err
		}
	}
	text, err := yaml.Marshal(sample)
	if err != nil {
		return nil, err
	}
	d := &draft{
		Name: strings.ToLower(kind), Kind: kind, Command: slices.Clone(r.Command),
		Sample: strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", "\n  "),
		Phases: phasesOf(version.Schema.OpenAPIV3Schema), Webhooks: webhooksAmong(objects),
	}
	if len(d.Command) > 0 && filepath.Base(d.Command[0]) != d.Command[0] {
		d.Command[0] = relativeTo(r.Folder, d.Command[0])
	}
	d.CRDs = relativeTo(r.Folder, r.CRDs)
	return d, nil
}

// relativeTo returns a path as a file in folder should give it. An absolute one stays so.
func relativeTo(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	from, _ := filepath.Abs(folder) // they fail only with no working folder, and then so does Rel
	to, _ := filepath.Abs(path)
	relative, err := filepath.Rel(from, to)
	if err != nil {
		return to
	}
	if filepath.Base(relative) == relative {
		relative = "./" + relative
	}
	return filepath.ToSlash(relative)
}

// webhooksAmong describes each object that makes an API server call another server, with the Services that it names.
func webhooksAmong(objects []*unstructured.Unstructured) (found []string) {
	for _, o := range objects {
		var hooks []any
		conversion, converts, _ := unstructured.NestedMap(o.Object, "spec", "conversion", "webhook")
		switch {
		case webhooks.IsConfiguration(o):
			hooks, _, _ = unstructured.NestedSlice(o.Object, "webhooks")
		case converts && o.GetKind() == "CustomResourceDefinition":
			hooks = []any{conversion}
		case webhooks.ExtensionService(o) == "":
			continue
		}
		services := sets.New(webhooks.ExtensionService(o))
		for _, hook := range hooks {
			fields, _ := hook.(map[string]any)
			name, _, _ := unstructured.NestedString(fields, "clientConfig", "service", "name")
			services.Insert(name)
		}
		text := fmt.Sprintf("%s %q", o.GetKind(), o.GetName())
		for _, name := range sets.List(services.Delete("")) {
			text += fmt.Sprintf(", which calls the Service %q", name)
		}
		found = append(found, text)
	}
	return found
}

func findCRD(objects []*unstructured.Unstructured, path, kind string) (*apiextensionsv1.CustomResourceDefinition, error) {
	var kinds []string
	var found []*apiextensionsv1.CustomResourceDefinition
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			continue
		}
		crd := new(apiextensionsv1.CustomResourceDefinition)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
			return nil, fmt.Errorf("%s: the CRD %q: %w", path, object.GetName(), err)
		}
		if kinds = append(kinds, crd.Spec.Names.Kind); kind == "" || strings.EqualFold(kind, crd.Spec.Names.Kind) {
			found = append(found, crd)
		}
	}
	switch {
	case len(kinds) == 0:
		return nil, fmt.Errorf("%s: no CustomResourceDefinition is there", path)
	case len(found) != 1:
		return nil, fmt.Errorf("%s: choose one of %s with --kind", path, strings.Join(kinds, ", "))
	}
	return found[0], nil
}

func findSample(path, kind string) (map[string]any, error) {
	objects, err := scenarios.Loader{}.Manifests(path)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GetKind() == kind {
			object.SetNamespace("") // each scenario has its own
			return object.Object, nil
		}
	}
	return nil, fmt.Errorf("%s: no %s is there", path, kind)
}
