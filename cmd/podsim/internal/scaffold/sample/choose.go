package sample

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/manifest/definition"
)

// A Sample is an object to start from.
type Sample struct {
	*unstructured.Unstructured
	// File is where it was found, or "" if it was made from the schema.
	File string
	// Version is the CRD's that it is of.
	Version *apiextensionsv1.CustomResourceDefinitionVersion
	// Filled are the fields of an example that were given a value.
	Filled []string
	// Problems say why an API server would refuse it.
	Problems []string
}

// OfKind returns the objects of a CRD's kind.
func OfKind(crd *definition.CRD, objects []manifest.Object) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return manifest.KindOf(o.Object) != crd.GroupKind() })
}

// Best returns the simplest valid example of a CRD's kind, else the simplest, or nil if there is none.
func Best(crd *definition.CRD, examples []manifest.Object) *Sample {
	perFile := map[string]int{}
	for _, o := range examples {
		perFile[o.File]++
	}
	stored := crd.Spec.Group + "/" + defaultVersion(crd).Name
	// Lower is better. Other versions may need a conversion webhook, and references need what they refer to.
	rank := func(o manifest.Object) []int {
		spec := manifest.JSON(o.Object["spec"])
		return []int{
			oneUnless(Blank(o.Object) == ""), oneUnless(o.GetAPIVersion() == stored),
			oneUnless(basicName.MatchString(inputfs.Stem(o.File))),
			len(reference.FindAllString(spec, -1)), perFile[o.File], len(spec),
		}
	}
	candidates := OfKind(crd, examples)
	slices.SortStableFunc(candidates, func(a, b manifest.Object) int { return slices.Compare(rank(a), rank(b)) })
	var first *Sample
	for _, o := range candidates {
		s := From(crd, o)
		if len(s.Problems) == 0 {
			return s
		}
		first = cmp.Or(first, s)
	}
	return first
}

var (
	basicName = regexp.MustCompile(`(?i)^([a-z0-9-]+[._-])?(sample|basic|simple|minimal|hello(-?world)?|quickstart)$|_v\d\w*_[a-z0-9]+$`)
	reference = regexp.MustCompile(`(Refs?|[sS]ecretName|[cC]laimName|[sS]erviceAccountName|onfigMap|ClassName|nodeSelector)":`)
	blank     = regexp.MustCompile(`"(?:image|\w*[nN]ame)":"([^"]*(?:\$\{?\w|\{\{|<\w)[^"]*)"`)
)

// Blank returns an image or a name that an example leaves for its reader to fill in, such as ${IMAGE}, or "".
func Blank(object manifest.Fields) string {
	if parts := blank.FindStringSubmatch(manifest.JSON(object)); parts != nil {
		return parts[1]
	}
	return ""
}

func oneUnless(holds bool) int {
	if holds {
		return 0
	}
	return 1
}

// From returns an example without what belongs to one cluster, and with the required fields that it lacks.
func From(crd *definition.CRD, example manifest.Object) *Sample {
	s := &Sample{Unstructured: example.DeepCopy(), File: example.File, Version: defaultVersion(crd)}
	for i, version := range crd.Spec.Versions {
		if version.Name == s.GroupVersionKind().Version {
			s.Version = &crd.Spec.Versions[i]
		}
	}
	name := cmp.Or(s.GetName(), strings.TrimRight(s.GetGenerateName(), "-."))
	labels, annotations := s.GetLabels(), s.GetAnnotations()
	delete(s.Object, "status")
	delete(s.Object, "metadata")
	s.SetName(name)
	s.SetLabels(labels)
	s.SetAnnotations(annotations)
	s.complete(crd)
	return s
}

// Generate makes a sample from the schema alone.
func Generate(crd *definition.CRD) *Sample {
	s := &Sample{Unstructured: &unstructured.Unstructured{}, Version: defaultVersion(crd)}
	s.SetGroupVersionKind(crd.GroupKind().WithVersion(s.Version.Name))
	s.SetName("sample")
	s.complete(crd)
	s.Filled = nil
	return s
}

func (s *Sample) complete(crd *definition.CRD) {
	root := s.Version.Schema.OpenAPIV3Schema
	specSchema, hasSpec := root.Properties["spec"]
	if s.Object["spec"] == nil { // as in kubebuilder's stock sample
		if delete(s.Object, "spec"); hasSpec {
			s.Object["spec"], s.Filled = valueOf("spec", &specSchema), []string{"spec"}
		}
	}
	s.Filled = append(s.Filled, fillRequired(s.Object, root)...)
	s.Problems = crd.Problems(s.Object)
	// Rules such as "one of a and b" ask for a field that is not marked as required.
	spec, _ := s.Object["spec"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(specSchema.Properties)) {
		if _, given := spec[name]; given || spec == nil || len(s.Problems) == 0 {
			continue
		}
		spec[name] = valueOf(name, new(specSchema.Properties[name]))
		if problems := crd.Problems(s.Object); isProgress(s.Problems, problems) {
			s.Problems, s.Filled = problems, append(s.Filled, "spec."+name)
		} else {
			delete(spec, name)
		}
	}
}

// isProgress wants no new problem, since one may keep others from being looked for.
func isProgress(before, after []string) bool {
	return len(after) < len(before) && !slices.ContainsFunc(after, func(problem string) bool { return !slices.Contains(before, problem) })
}

// defaultVersion returns the stored version if that is served, else the first that is.
func defaultVersion(crd *definition.CRD) *apiextensionsv1.CustomResourceDefinitionVersion {
	chosen := &crd.Spec.Versions[0]
	for i, version := range crd.Spec.Versions {
		if version.Served && (version.Storage || !chosen.Served) {
			chosen = &crd.Spec.Versions[i]
		}
	}
	return chosen
}
