package mutants

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"
)

const (
	modulePath = "github.com/podsim/podsim"
	// registry is the file, in the overlay alone, that tells the command hunt of the copies.
	registry = "controller/internal/mutants/hunt/copies.go"
)

// Overlay returns the files, by their paths in the module, that add a copy of a controller and of its
// test package for each mutant.
func Overlay(module fs.FS, mutants []Mutant) (map[string]string, error) {
	overlay := map[string]string{}
	var imports, entries strings.Builder
	var errs []error
	for i, m := range mutants {
		files, err := m.copy(module)
		errs = append(errs, err)
		maps.Copy(overlay, files)
		fmt.Fprintf(&imports, "import m%d %q\n", i, path.Join(modulePath, m.folder(), m.Controller+"test"))
		fmt.Fprintf(&entries, "\tmutated[%q] = m%d.Target\n", m.ID(), i)
	}
	overlay[registry] = fmt.Sprintf("package main\n\n%s\nfunc init() {\n%s}\n", &imports, &entries)
	return overlay, errors.Join(errs...)
}

// folder is where the copy stands: beside the original, where it may import the same internal packages.
func (m Mutant) folder() string { return path.Join("controller", m.Controller+"-"+m.Name) }

func (m Mutant) copy(module fs.FS) (map[string]string, error) {
	original := path.Join("controller", m.Controller)
	files, err := sources(module, original)
	if err == nil {
		err = m.apply(files)
	}
	if err != nil {
		return nil, err
	}
	ownImport := regexp.MustCompile(regexp.QuoteMeta(path.Join(modulePath, original)) + `(["/])`)
	copied := map[string]string{}
	for name, text := range files {
		copied[path.Join(m.folder(), name)] = ownImport.ReplaceAllString(text, path.Join(modulePath, m.folder())+"$1")
	}
	return copied, nil
}

// sources reads all that a build of the packages in a folder may need, embedded files included.
func sources(module fs.FS, folder string) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(module, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(module, name)
		files[strings.TrimPrefix(name, folder+"/")] = string(text)
		return err
	})
}
