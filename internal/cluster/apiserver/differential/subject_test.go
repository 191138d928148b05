package differential

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

type object = map[string]any

// subject is a resource under test, and the material for requests about it.
type subject struct {
	Name string
	// Resource is group/version/plural.
	Resource      string
	Kind          string
	ClusterScoped bool
	// Weight is the subject's share of the sequences.
	Weight int
	Sample object
	// Edits are merge patches, by subresource. "object" holds those for the object itself.
	Edits map[string][]object
	// Fields are field selectors.
	Fields []string
	// With names a subject that shares the sequences.
	With string
	// NeverApply leaves server-side apply out.
	NeverApply bool

	companion *subject
}

func loadSubjects() []*subject {
	var file struct {
		Shared   object
		Metadata []object
		Subjects []*subject
	}
	must(0, yaml.UnmarshalStrict(must(os.ReadFile("testdata/subjects.yaml")), &file))
	for _, s := range file.Subjects {
		s.Weight = max(s.Weight, 1)
		if s.Edits == nil {
			s.Edits = map[string][]object{}
		}
		s.Edits["metadata"] = file.Metadata
		if at := slices.IndexFunc(file.Subjects, func(o *subject) bool { return o.Name == s.With }); at >= 0 {
			s.companion = file.Subjects[at]
		}
	}
	return file.Subjects
}

func (s *subject) apiVersion() string { return s.Resource[:strings.LastIndex(s.Resource, "/")] }

func (s *subject) custom() bool { return strings.HasPrefix(s.Resource, "example.com/") }

func (s *subject) collection(namespace string) string {
	path := "/apis/" + s.apiVersion()
	if s.apiVersion() == "v1" {
		path = "/api/v1"
	}
	if !s.ClusterScoped {
		path += "/namespaces/" + namespace
	}
	return path + strings.TrimPrefix(s.Resource, s.apiVersion())
}

// merged returns a copy of the object with the merge patches applied.
func merged(obj object, patches ...object) (result object) {
	data := must(json.Marshal(obj))
	for _, patch := range patches {
		if patch != nil {
			data = must(jsonpatch.MergePatch(data, must(json.Marshal(patch))))
		}
	}
	must(0, json.Unmarshal(data, &result))
	return result
}

func metadata(fields object) object { return object{"metadata": fields} }

func text(obj object, path ...string) string {
	value, _, _ := unstructured.NestedString(obj, path...)
	return value
}
