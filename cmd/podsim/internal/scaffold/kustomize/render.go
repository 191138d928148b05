package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

// Render returns what "kustomize build" gives for a folder, and the files that went into it.
func Render(folder string) (objects []manifest.Object, inputs []string, err error) {
	absolute, err := filepath.Abs(folder) // kustomize may take a relative path for a repository's
	if err != nil {
		return nil, nil, err
	}
	files := &checkedFiles{FileSystem: filesys.MakeFsOnDisk()}
	text, err := build(files, absolute)
	if files.refusal != nil { // kustomize words it as a missing file
		return nil, nil, files.refusal
	}
	if err != nil {
		return nil, nil, cmp.Or(files.lastSyntaxError(), fmt.Errorf("%s: kustomize: %w", folder, err))
	}
	objects, err = manifest.Parse(folder+" (rendered)", bytes.NewReader(text))
	return objects, files.read, err
}

func build(files filesys.FileSystem, folder string) (text []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil { // as it does on some bad names
			err = fmt.Errorf("%v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // many projects build so
	resources, err := krusty.MakeKustomizer(options).Run(files, folder)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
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

// lastSyntaxError gives the file and line of what kustomize buries in a long message, if the last file read is no YAML.
func (f *checkedFiles) lastSyntaxError() error {
	if len(f.read) == 0 || !inputfs.IsInput(f.read[len(f.read)-1]) {
		return nil
	}
	_, err := inputfs.Files{}.Parse(f.read[len(f.read)-1])
	return err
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
