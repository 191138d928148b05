package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// An Object is an API object and where it was read.
type Object struct {
	*unstructured.Unstructured
	File string
	// Line is that of its document.
	Line int
}

// Errorf returns an error that begins with the object's place.
func (o Object) Errorf(format string, args ...any) error {
	return &yamlfile.Error{File: o.File, Line: o.Line, Cause: fmt.Sprintf(format, args...)}
}

// IsCRD reports whether an object is a CustomResourceDefinition.
func IsCRD(o *unstructured.Unstructured) bool { return o.GetKind() == "CustomResourceDefinition" }

// Read reads the API objects in files, folders and globs of fsys, or of the
// operating system if that is nil. It opens Lists and passes over kustomize's own files.
func Read(fsys fs.FS, paths []string) ([]*unstructured.Unstructured, error) {
	found, err := Find(fsys, paths)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, o := range found {
		objects = append(objects, o.Unstructured)
	}
	return objects, nil
}

// Find is [Read] with each object's place. Beside an error, it returns the objects of the files that have none.
func Find(fsys fs.FS, paths []string) ([]Object, error) {
	files := inputfs.Files{FS: fsys}
	kustomize := newKustomizations(files)
	var objects []Object
	var errs []error
	for _, name := range paths {
		names, searched, err := list(files, name)
		errs = append(errs, err)
		for _, file := range names {
			if hasKustomizeName(file) || searched && kustomize.names(file) {
				continue
			}
			roots, err := files.Parse(file)
			if searched && kustomize.isUnusedPatch(file, roots) {
				continue
			}
			found, decodeErr := decodeAll(file, roots)
			objects, errs = append(objects, found...), append(errs, err, decodeErr)
		}
	}
	return objects, errors.Join(errs...)
}

// Parse reads the API objects in a stream, which errors call by that name.
func Parse(name string, r io.Reader) ([]Object, error) {
	roots, err := yamlfile.Parse(name, r)
	if err != nil {
		return nil, err
	}
	return decodeAll(name, roots)
}

// list returns the files that a path stands for, and whether they were searched for, not named.
func list(files inputfs.Files, name string) (names []string, searched bool, err error) {
	if !files.IsGlob(name) {
		return files.List(name)
	}
	matches, err := files.Glob(name)
	for _, match := range matches {
		found, _, listErr := files.List(match)
		names, err = append(names, found...), errors.Join(err, listErr)
	}
	return names, true, err
}

func decodeAll(file string, roots []*yaml.Node) ([]Object, error) {
	var objects []Object
	var errs []error
	for _, root := range roots {
		d := &yamlfile.Decoder{File: file}
		for _, object := range Decode(d, root, "") {
			objects = append(objects, Object{&unstructured.Unstructured{Object: object}, file, root.Line})
		}
		errs = append(errs, d.Err())
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return objects, nil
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
