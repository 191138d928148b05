package scenarios

import (
	"errors"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// readManifests reads the API objects in files and folders of fsys, or of the
// operating system if that is nil. It opens Lists and passes over kustomize's own files.
func readManifests(fsys fs.FS, paths []string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	var errs []error
	for _, name := range paths {
		names, _, err := files{fsys}.list(name)
		errs = append(errs, err)
		for _, file := range names {
			found, err := readManifest(files{fsys}, file)
			objects, errs = append(objects, found...), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return objects, nil
}

func readManifest(f files, file string) ([]*unstructured.Unstructured, error) {
	if name := strings.ToLower(stem(file)); name == "kustomization" || name == "kustomizeconfig" {
		return nil, nil
	}
	roots, err := f.parse(file)
	errs := []error{err}
	var objects []*unstructured.Unstructured
	for _, root := range roots {
		d := &yamlfile.Decoder{File: file}
		for _, object := range decodeObjects(d, root, "") {
			objects = append(objects, &unstructured.Unstructured{Object: object})
		}
		errs = append(errs, joinErrors(d.Errors))
	}
	return objects, errors.Join(errs...)
}

// decodeObjects decodes a whole object, a List, or a sequence of either.
func decodeObjects(d *yamlfile.Decoder, n *yaml.Node, at yamlfile.Path) []Fields {
	if items := yamlfile.Lookup(n, "items"); items != nil && strings.HasSuffix(yamlfile.Text(n, "kind"), "List") {
		if yamlfile.IsNull(items) {
			return nil
		}
		n, at = items, at.To("items")
	}
	if n.Kind == yaml.SequenceNode {
		var objects []Fields
		for i, item := range n.Content {
			objects = append(objects, decodeObjects(d, item, at.At(i))...)
		}
		return objects
	}
	object := Fields(d.Object(n, at))
	if lacking := object.lacks(); lacking != "" && !d.Failed(at) {
		d.Fail(at, "the object has no %s", lacking)
	}
	return []Fields{object}
}

// lacks names what keeps f from being a whole object, if anything does.
func (f Fields) lacks() string {
	switch {
	case f.textAt("apiVersion") == "":
		return `"apiVersion"`
	case f.textAt("kind") == "":
		return `"kind"`
	case f.textAt("metadata", "name") == "" && f.textAt("metadata", "generateName") == "":
		return `"metadata.name"`
	}
	return ""
}

// textAt returns the string at a path of keys, or "".
func (f Fields) textAt(keys ...string) string {
	if len(keys) == 1 {
		text, _ := f[keys[0]].(string)
		return text
	}
	switch inner := f[keys[0]].(type) {
	case Fields:
		return inner.textAt(keys[1:]...)
	case map[string]any:
		return Fields(inner).textAt(keys[1:]...)
	case map[string]string:
		return inner[keys[1]]
	}
	return ""
}

// Manifests reads the API objects in files and folders, as a target's CRDs and Setup are read.
func (l Loader) Manifests(paths ...string) ([]*unstructured.Unstructured, error) {
	return readManifests(l.FS, paths)
}
