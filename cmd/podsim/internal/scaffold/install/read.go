package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"reflect"
	"slices"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/kustomize"
	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

// Manifests are what installs a controller.
type Manifests struct {
	// Objects has each object once.
	Objects []manifest.Object
	// From are the paths that they came from.
	From []string
	// Files are those on disk that went into them.
	Files []string
	// Notes say what was passed over.
	Notes []string
}

// Read reads files, folders, globs and kustomizations. "-" stands for stdin.
func Read(paths []string, stdin io.Reader) (*Manifests, error) {
	m := &Manifests{}
	var errs []error
	for _, name := range paths {
		if name != "-" {
			errs = append(errs, m.addPath(name))
			continue
		}
		objects, err := manifest.Parse("standard input", stdin)
		m.add("standard input", objects)
		errs = append(errs, err)
	}
	return m, errors.Join(errs...)
}

func (m *Manifests) addPath(name string) error {
	if folder := kustomizationOf(inputfs.Clean(name)); folder != "" {
		return m.addRendered(folder)
	}
	if isChart(name) {
		return fmt.Errorf("%s: podsim does not run Helm; use: helm template --include-crds %[1]s | podsim init -", name)
	}
	objects, err := manifest.Find(nil, []string{name})
	m.addPlain(name, objects)
	return err
}

// kustomizationOf returns the folder to render for a path, or "" if it holds plain manifests.
func kustomizationOf(name string) string {
	if name == manifest.KustomizationIn(inputfs.Files{}, path.Dir(name)) {
		return path.Dir(name)
	}
	for _, below := range []string{".", "default", "overlays/default", "base"} {
		if folder := path.Join(name, below); manifest.KustomizationIn(inputfs.Files{}, folder) != "" {
			return folder
		}
	}
	return ""
}

func isChart(folder string) bool {
	_, err := os.Stat(path.Join(folder, "Chart.yaml"))
	return err == nil
}

func (m *Manifests) addRendered(folder string) error {
	objects, inputs, err := kustomize.Render(folder)
	m.add(folder+" (kustomize)", objects)
	m.Files = append(m.Files, inputs...)
	return err
}

func (m *Manifests) addPlain(from string, objects []manifest.Object) {
	m.add(from, objects)
	for _, o := range objects {
		if !slices.Contains(m.Files, o.File) {
			m.Files = append(m.Files, o.File)
		}
	}
}

func (m *Manifests) add(from string, objects []manifest.Object) {
	m.From = append(m.From, from)
	for _, o := range objects {
		at := slices.IndexFunc(m.Objects, func(other manifest.Object) bool {
			return o.GetName() != "" && o.GetName() == other.GetName() && o.GetNamespace() == other.GetNamespace() &&
				manifest.KindOf(o.Object) == manifest.KindOf(other.Object)
		})
		switch {
		case at < 0 || IsExample(o):
			m.Objects = append(m.Objects, o)
		case !reflect.DeepEqual(o.Object, m.Objects[at].Object):
			m.Notes = append(m.Notes,
				o.Errorf("passed over a second %s %q; the first is in %s", o.GetKind(), o.GetName(), m.Objects[at].File).Error())
		}
	}
}

// CRDs returns the CustomResourceDefinitions among them.
func (m *Manifests) CRDs() []manifest.Object {
	return slices.DeleteFunc(slices.Clone(m.Objects), func(o manifest.Object) bool { return !manifest.IsCRD(o.Unstructured) })
}
