package format

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Loader reads scenario and Target files. The zero Loader reads the operating
// system's files, and knows no target by name.
type Loader struct {
	// Targets are those that a scenario can give by name.
	Targets map[string]*model.Target
	// Default is the target of a scenario that gives none. It can also be given by its name.
	Default *model.Target
	// FS is where files are read. Nil means the operating system's files.
	FS fs.FS
}

// Load reads and checks the scenarios in files, and in the .yaml, .yml and .json files
// below folders. It passes over manifests and Target files, and fails if it finds
// no scenario. The error has a line for each mistake: "file:line: cause".
func (l Loader) Load(paths ...string) ([]*model.Scenario, error) {
	loading := l.begin()
	for _, name := range paths {
		loading.readPath(name)
	}
	if err := errors.Join(loading.errs...); err != nil {
		return nil, err
	}
	if len(loading.scenarios) == 0 {
		return nil, fmt.Errorf("%s: no scenario is there", strings.Join(paths, ", "))
	}
	return loading.scenarios, nil
}

// LoadTarget reads and checks a Target file.
func LoadTarget(path string) (*model.Target, error) {
	l := Loader{}.begin()
	target := l.targetFile(inputfs.Clean(path))
	return target, errors.Join(l.errs...)
}

// Target returns the target of that name, or else reads the Target file at that path.
func (l Loader) Target(name string) (*model.Target, error) {
	loading := l.begin()
	target, err := loading.target(name, "")
	return target, errors.Join(append(loading.errs, err)...)
}

// Lint checks the scenario and Target files in files and folders, and counts them.
func (l Loader) Lint(paths ...string) (scenarios, targets int, err error) {
	loading := l.begin()
	loading.lint = true
	for _, name := range paths {
		loading.readPath(name)
	}
	if err = errors.Join(loading.errs...); err == nil && len(loading.scenarios)+len(loading.targets) == 0 {
		err = errors.New(strings.Join(paths, ", ") + ": no scenario or target is there")
	}
	return len(loading.scenarios), len(loading.targets), err
}

// Manifests reads the API objects in files, folders and globs, as a target's CRDs and Setup are read.
func (l Loader) Manifests(paths ...string) ([]*unstructured.Unstructured, error) {
	return manifest.Read(l.FS, paths)
}

// loading is the state of one call to a Loader.
type loading struct {
	Loader
	files     inputfs.Files
	read      map[string]bool
	targets   map[string]*model.Target // by file; nil for one that has errors
	names     map[*model.Target]validate.Names
	scenarios []*model.Scenario
	errs      []error
	// lint makes it read the Target files that it comes across, used or not.
	lint bool
}

func (l Loader) begin() *loading {
	return &loading{
		Loader: l, files: inputfs.Files{FS: l.FS},
		read: map[string]bool{}, targets: map[string]*model.Target{}, names: map[*model.Target]validate.Names{},
	}
}

func (l *loading) readPath(name string) {
	names, isFolder, err := l.files.List(name)
	l.errs = append(l.errs, err)
	ours := false
	for _, file := range names {
		ours = l.readFile(file, !isFolder) || ours
	}
	if isFolder && !ours {
		l.errs = append(l.errs, &yamlfile.Error{File: name, Cause: "the folder holds no scenario"})
	}
}

// readFile reports whether the file is, or may be, one of podsim's.
func (l *loading) readFile(file string, named bool) (ours bool) {
	if ours, seen := l.read[file]; seen {
		return ours
	}
	roots, err := l.files.Parse(file)
	if err != nil && !named && l.files.IsForeignJSON(file) {
		return false
	}
	if err == nil && named && len(roots) == 0 {
		err = &yamlfile.Error{File: file, Line: 1, Cause: "the file is empty"}
	}
	l.errs, ours = append(l.errs, err), err != nil
	lines := map[string]int{} // of the file's scenarios, by name
	for _, root := range roots {
		switch {
		case isTargetDocument(root):
			if ours = true; l.lint {
				l.apiNames(l.targetFile(file))
			}
		case isScenarioDocument(root) || named && yamlfile.Text(root, "apiVersion") == "":
			ours = true
			l.readScenario(file, root, lines)
		}
	}
	l.read[file] = ours
	return ours
}

// target resolves a name or a path that a file gives. It returns neither a
// target nor an error for a Target file whose own errors it has recorded.
func (l *loading) target(name, from string) (*model.Target, error) {
	known := slices.Sorted(maps.Keys(l.Targets))
	if l.Default != nil && l.Default.Name != "" {
		if name == l.Default.Name {
			return l.Default, nil
		}
		known = append(known, l.Default.Name)
	}
	if target := l.Targets[name]; target != nil {
		return target, nil
	}
	file := l.files.Beside(from, name)
	switch info, err := l.files.Stat(file); {
	case (err != nil || info.IsDir()) && path.Ext(name) == "" && !strings.Contains(name, "/"):
		if len(known) == 0 {
			return nil, errors.New("unknown target " + suggest.Quote(name) + "; give the path of a Target file")
		}
		return nil, errors.New(suggest.Unknown("target", name, known))
	case err != nil:
		return nil, l.files.Explain(file, err)
	}
	return l.targetFile(file), nil
}

// targetFile reads a Target file once. It records its errors, and returns nil if they make it unusable.
func (l *loading) targetFile(file string) *model.Target {
	if target, seen := l.targets[file]; seen {
		return target
	}
	target, err := readTarget(l.files, file, l.lint)
	l.targets[file], l.errs = target, append(l.errs, err)
	return target
}

// apiNames prepares a target, which may be nil, and records its errors once.
func (l *loading) apiNames(target *model.Target) validate.Names {
	names, seen := l.names[target]
	if !seen {
		prepared, err := model.Prepare(target)
		if l.errs = append(l.errs, err); err == nil {
			names = validate.NamesOf(prepared.Kinds, prepared.CRDs, prepared.Shapes)
		}
		l.names[target] = names
	}
	return names
}

// readScenario reads one document. lines has those of the file's scenarios so far, by name.
func (l *loading) readScenario(file string, root *yaml.Node, lines map[string]int) {
	d := newDocument(l.files, file)
	s := decodeScenario(d, root, lines)
	if s == nil {
		l.errs = append(l.errs, d.Err())
		return
	}
	if s.Target = l.Default; s.TargetName != "" {
		var err error
		if s.Target, err = l.target(s.TargetName, file); err != nil {
			d.Fail("target", "%v", err)
		}
	}
	c := model.NewChecker(s.Target)
	c.Respelt, c.TargetUnknown = d.Respelt, s.TargetName != "" && s.Target == nil
	if !c.TargetUnknown {
		c.Names = l.apiNames(s.Target)
	}
	model.CheckScenario(c, s)
	d.report(c.Found)
	l.scenarios, l.errs = append(l.scenarios, s), append(l.errs, d.Err())
}
