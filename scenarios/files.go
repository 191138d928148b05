package scenarios

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// files reads a file system: the operating system's, if FS is nil.
type files struct{ fs.FS }

// osFiles takes any path that the operating system does, unlike [os.DirFS].
type osFiles struct{}

func (osFiles) Open(name string) (fs.File, error) { return os.Open(name) } //nolint:gosec // the user names the files

func (osFiles) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (f files) system() fs.FS {
	if f.FS == nil {
		return osFiles{}
	}
	return f.FS
}

func (f files) parse(name string) ([]*yaml.Node, error) {
	file, err := f.system().Open(name)
	if err != nil {
		return nil, f.explain(name, err)
	}
	defer file.Close()
	return yamlfile.Parse(name, file)
}

// list returns name if it is a file, else the files below it that have one of
// the extensions, in order. It leaves out hidden ones.
func (f files) list(name string, extensions ...string) (names []string, isFolder bool, err error) {
	name = cleanPath(name)
	err = fs.WalkDir(f.system(), name, func(found string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return f.explain(found, err)
		case found == name && !entry.IsDir():
			names = append(names, found)
		case found == name:
			isFolder = true
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), ".") || entry.IsDir():
		case slices.Contains(extensions, strings.ToLower(path.Ext(found))):
			names = append(names, found)
		}
		return nil
	})
	return names, isFolder, err
}

// explain words a failure to open a file, and suggests a neighbour for a missing one.
func (f files) explain(name string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return &yamlfile.Error{File: name, Cause: err.Error()}
	}
	entries, _ := fs.ReadDir(f.system(), path.Dir(name)) // no folder, no suggestion
	var neighbours []string
	for _, entry := range entries {
		neighbours = append(neighbours, entry.Name())
	}
	cause := "no such file or folder"
	if nearest, ok := spell.Nearest(path.Base(name), neighbours); ok {
		cause += "; did you mean " + spell.Quote(nearest) + "?"
	}
	return &yamlfile.Error{File: name, Cause: cause}
}

func cleanPath(name string) string { return path.Clean(filepath.ToSlash(name)) }

// beside resolves a path that a file gives.
func beside(file, name string) string {
	if filepath.IsAbs(name) {
		return cleanPath(name)
	}
	return path.Join(path.Dir(file), filepath.ToSlash(name))
}

// stem returns a file's name without its folder and extension.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// joinErrors returns the errors of one document in the order of their lines.
func joinErrors(found []*yamlfile.Error) error {
	slices.SortStableFunc(found, func(a, b *yamlfile.Error) int { return a.Line - b.Line })
	all := make([]error, len(found))
	for i, err := range found {
		all[i] = err
	}
	return errors.Join(all...)
}
