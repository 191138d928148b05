package scenarios

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// LoadTarget reads and checks a Target file.
func LoadTarget(path string) (*Target, error) {
	l := Loader{}.begin()
	target := l.targetFile(cleanPath(path))
	return target, errors.Join(l.errs...)
}

// Target returns the target of that name, or else reads the Target file at that path.
func (l Loader) Target(name string) (*Target, error) {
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

// target resolves a name or a path that a file gives. It returns neither a
// target nor an error for a Target file whose own errors it has recorded.
func (l *loading) target(name, from string) (*Target, error) {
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
	file := l.files.beside(from, name)
	switch info, err := fs.Stat(l.files.system(), file); {
	case (err != nil || info.IsDir()) && path.Ext(name) == "" && !strings.Contains(name, "/"):
		if len(known) == 0 {
			return nil, errors.New("unknown target " + spell.Quote(name) + "; give the path of a Target file")
		}
		return nil, errors.New(spell.Unknown("target", name, known))
	case err != nil:
		return nil, l.files.explain(file, err)
	}
	return l.targetFile(file), nil
}

// targetFile reads a Target file once. It records its errors, and returns nil if it has any.
func (l *loading) targetFile(file string) *Target {
	if target, seen := l.targets[file]; seen {
		return target
	}
	target, err := readTarget(l.files, file)
	l.targets[file], l.errs = target, append(l.errs, err)
	return target
}

func readTarget(f files, file string) (*Target, error) {
	roots, err := f.parse(file)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(roots, isTargetDocument) {
		roots = slices.DeleteFunc(roots, func(root *yaml.Node) bool { return !isTargetDocument(root) })
	}
	switch {
	case len(roots) == 0:
		return nil, &yamlfile.Error{File: file, Line: 1, Cause: "the file is empty"}
	case yamlfile.Text(roots[0], "kind") == "Scenario":
		return nil, &yamlfile.Error{File: file, Line: roots[0].Line, Cause: "this is a Scenario, not a Target"}
	case len(roots) > 1:
		return nil, &yamlfile.Error{File: file, Line: roots[1].Line, Cause: "a file holds one Target at most"}
	}
	d := newDocument(f, file)
	var parsed targetFile
	d.Decode(roots[0], "", &parsed)
	parsed.check(&d.Decoder, "Target")
	target := parsed.target(d)
	c := checker{target: target, respelt: d.Respelt}
	// A caller may go on to change the target, so this is not kept. Its error comes when the target is used.
	if prepared, err := target.load(); err == nil {
		c.names.shapes = prepared.shapes
	}
	c.wholeTarget()
	if d.report(c.problems); len(d.Errors) > 0 {
		return nil, joinErrors(d.Errors)
	}
	return target, nil
}

// apiNames prepares a target, which may be nil, and records its errors once.
func (l *loading) apiNames(target *Target) apiNames {
	names, seen := l.names[target]
	if !seen {
		prepared, err := target.prepare()
		if l.errs = append(l.errs, err); err == nil {
			names = prepared.apiNames()
		}
		l.names[target] = names
	}
	return names
}
