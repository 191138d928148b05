package kustomize

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/podsim/podsim/internal/scenario/manifest"
)

// Render returns what "kustomize build" gives for a folder, and the files that went into it.
func Render(folder string) (objects []manifest.Object, inputs []string, err error) {
	absolute, err := filepath.Abs(folder) // kustomize may take a relative path for a repository's
	if err != nil {
		return nil, nil, err
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // many projects build so
	files := &checkedFiles{FileSystem: filesys.MakeFsOnDisk()}
	resources, err := krusty.MakeKustomizer(options).Run(files, absolute)
	if files.refusal != nil { // kustomize words it as a missing file
		return nil, nil, files.refusal
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: kustomize: %w", folder, err)
	}
	text, err := resources.AsYaml()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: kustomize: %w", folder, err)
	}
	objects, err = manifest.Parse(folder+" (rendered)", bytes.NewReader(text))
	return objects, files.read, err
}

// checkedFiles lets kustomize read no kustomization that would make it fetch or run anything.
// The library has no switch that turns off its HTTP client or its use of git.
type checkedFiles struct {
	filesys.FileSystem
	read    []string
	refusal error
}

func (f *checkedFiles) ReadFile(name string) ([]byte, error) {
	data, err := f.FileSystem.ReadFile(name)
	if err != nil {
		return nil, err
	}
	name = fromWorkingFolder(name)
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name)) {
		f.read = append(f.read, name)
		return data, nil
	}
	if f.refusal == nil {
		f.refusal = checkLocal(name, data)
	}
	if f.refusal != nil {
		return nil, f.refusal
	}
	return data, nil
}

// fromWorkingFolder shortens a path in which kustomize has resolved the links.
func fromWorkingFolder(name string) string {
	here, _ := os.Getwd() // without one, Rel fails
	here, _ = filepath.EvalSymlinks(here)
	if relative, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return name
}
