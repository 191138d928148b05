package manifest

import (
	"errors"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Read reads the API objects in files and folders of fsys, or of the
// operating system if that is nil. It opens Lists and passes over kustomize's own files.
func Read(fsys fs.FS, paths []string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	var errs []error
	for _, name := range paths {
		names, _, err := inputfs.Files{FS: fsys}.List(name)
		errs = append(errs, err)
		for _, file := range names {
			found, err := readFile(inputfs.Files{FS: fsys}, file)
			objects, errs = append(objects, found...), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return objects, nil
}

func readFile(f inputfs.Files, file string) ([]*unstructured.Unstructured, error) {
	if name := strings.ToLower(inputfs.Stem(file)); name == "kustomization" || name == "kustomizeconfig" {
		return nil, nil
	}
	roots, err := f.Parse(file)
	errs := []error{err}
	var objects []*unstructured.Unstructured
	for _, root := range roots {
		d := &yamlfile.Decoder{File: file}
		for _, object := range Decode(d, root, "") {
			objects = append(objects, &unstructured.Unstructured{Object: object})
		}
		errs = append(errs, d.Err())
	}
	return objects, errors.Join(errs...)
}

// Decode decodes a whole object, a List, or a sequence of either.
func Decode(d *yamlfile.Decoder, n *yaml.Node, at yamlfile.Path) []Fields {
	if items := yamlfile.Lookup(n, "items"); items != nil && strings.HasSuffix(yamlfile.Text(n, "kind"), "List") {
		if yamlfile.IsNull(items) {
			return nil
		}
		n, at = items, at.To("items")
	}
	if n.Kind == yaml.SequenceNode {
		var objects []Fields
		for i, item := range n.Content {
			objects = append(objects, Decode(d, item, at.At(i))...)
		}
		return objects
	}
	object := Fields(d.Object(n, at))
	if lacking := Lacks(object); lacking != "" && !d.Failed(at) {
		d.Fail(at, "the object has no %s", lacking)
	}
	return []Fields{object}
}
