package gosource

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
)

// A module reads its packages as they are asked for.
type module struct {
	root, path string
	packages   map[string]*goPackage // by folder; nil for one that has no Go
}

type goPackage struct {
	*build.Package
	sources [][]byte
}

// moduleOf returns the module that holds an absolute folder, or nil.
func moduleOf(folder string) *module {
	for {
		if text, err := os.ReadFile(filepath.Join(folder, "go.mod")); err == nil { //nolint:gosec // the user's project
			return &module{root: folder, path: modfile.ModulePath(text), packages: map[string]*goPackage{}}
		}
		if filepath.Dir(folder) == folder {
			return nil
		}
		folder = filepath.Dir(folder)
	}
}

func (m *module) load(folder string) *goPackage {
	loaded, seen := m.packages[folder]
	if seen {
		return loaded
	}
	// A package with a mistake in it still says much, and the compiler will report the mistake.
	if found, _ := build.ImportDir(folder, 0); len(found.GoFiles) > 0 {
		loaded = &goPackage{Package: found}
		for _, name := range found.GoFiles {
			text, _ := os.ReadFile(filepath.Join(folder, name)) //nolint:gosec // the user's project
			if !bytes.Contains(text[:min(len(text), headerSize)], []byte("DO NOT EDIT")) {
				loaded.sources = append(loaded.sources, text)
			}
		}
	}
	m.packages[folder] = loaded
	return loaded
}

// headerSize covers a licence and the line that marks generated code. Such code, as of clients, serves every kind alike.
const headerSize = 2048

// folderOf returns the folder of an import path, if that is the module's.
func (m *module) folderOf(importPath string) (string, bool) {
	below, ok := strings.CutPrefix(importPath+"/", m.path+"/")
	return filepath.Join(m.root, below), ok
}

// program returns a main package with all that it imports from the module, or nil if the folder holds none.
func (m *module) program(folder string) *Program {
	main := m.load(folder)
	if main == nil || main.Name != "main" {
		return nil
	}
	below, _ := filepath.Rel(m.root, folder) // both are absolute
	p := &Program{
		Folder: folder, ModuleRoot: m.root, ImportPath: path.Join(m.path, filepath.ToSlash(below)),
		packages: []*goPackage{main}, imports: map[string]bool{},
	}
	for i := 0; i < len(p.packages); i++ {
		for _, importPath := range p.packages[i].Imports {
			if folder, own := m.folderOf(importPath); own && !p.imports[importPath] && m.load(folder) != nil {
				p.packages = append(p.packages, m.load(folder))
			}
			p.imports[importPath] = true
		}
	}
	return p
}

var notShipped = regexp.MustCompile(`^([._].*|vendor|node_modules|third_party|testdata|tests?|e2e|hack|tools|examples?|samples?|docs?)$`)

// programsBelow returns the module's main packages in and below a folder.
func (m *module) programsBelow(top string) (programs []*Program, err error) {
	err = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // a folder that cannot be read holds nothing to build
		}
		folder := filepath.Join(top, name)
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); name != "." && (err == nil || notShipped.MatchString(entry.Name())) {
			return fs.SkipDir
		}
		if p := m.program(folder); p != nil {
			programs = append(programs, p)
		}
		return nil
	})
	return programs, err
}

// Named returns the main package with a path or an import path. It returns
// nil for an import path outside the working folder's module, whose source is not at hand.
func Named(name string) (*Program, error) {
	here, err1 := os.Getwd()
	folder, err2 := filepath.Abs(name)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		folder = filepath.Dir(folder) // as in cmd/main.go
	} else if first, _, _ := strings.Cut(name, "/"); err != nil && !build.IsLocalImport(name) && moduleOf(here) != nil {
		if own, isOwn := moduleOf(here).folderOf(name); isOwn {
			folder = own
		} else if strings.Contains(first, ".") {
			return nil, nil
		}
	}
	m := moduleOf(folder)
	if m == nil {
		return nil, fmt.Errorf("%s is in no Go module", name)
	}
	if p := m.program(folder); p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("%s holds no main package", name)
}
