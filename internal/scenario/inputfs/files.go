package inputfs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Files reads a file system: the operating system's, if FS is nil.
type Files struct{ fs.FS }

// osFiles takes any path that the operating system does, unlike [os.DirFS].
type osFiles struct{}

func (osFiles) Open(name string) (fs.File, error) { return os.Open(name) } //nolint:gosec // the user names the files

func (osFiles) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (f Files) system() fs.FS {
	if f.FS == nil {
		return osFiles{}
	}
	return f.FS
}

// Stat describes a file, and follows links.
func (f Files) Stat(name string) (fs.FileInfo, error) { return fs.Stat(f.system(), name) }

// Parse returns the documents of a YAML or JSON file.
func (f Files) Parse(name string) ([]*yaml.Node, error) {
	file, err := f.system().Open(name)
	if err != nil {
		return nil, f.Explain(name, err)
	}
	defer file.Close()
	return yamlfile.Parse(name, file)
}

var ourHeader = regexp.MustCompile(`"apiVersion"\s*:\s*"podsim|"kind"\s*:\s*"(?:Scenario|Target)"`)

// IsForeignJSON tells another program's file, which may have comments or be huge, from a broken one of podsim's.
func (f Files) IsForeignJSON(name string) bool {
	if !strings.EqualFold(path.Ext(name), ".json") {
		return false
	}
	file, err := f.system().Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := yamlfile.Read(file)
	return err == nil && !ourHeader.Match(text)
}

// IsInput reports whether a file is of those that a folder is searched for.
func IsInput(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// List returns name if it is a file, else the YAML and JSON files below it, in order.
// It leaves out hidden ones, and follows symbolic links to each folder once.
func (f Files) List(name string) (names []string, isFolder bool, err error) {
	name = Clean(name)
	info, err := fs.Stat(f.system(), name)
	if err != nil {
		return nil, false, f.Explain(name, err)
	}
	if !info.IsDir() {
		return []string{name}, false, nil
	}
	w := walk{Files: f, entered: []fs.FileInfo{info}}
	w.folder(name)
	return w.names, true, errors.Join(w.errs...)
}

type walk struct {
	Files
	names   []string
	errs    []error
	entered []fs.FileInfo // the folders so far, since links may lead to one twice
}

func (w *walk) folder(folder string) {
	entries, err := fs.ReadDir(w.system(), folder)
	if err != nil {
		w.errs = append(w.errs, w.Explain(folder, err))
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := path.Join(folder, entry.Name())
		switch info, err := fs.Stat(w.system(), name); {
		case errors.Is(err, fs.ErrNotExist): // it may have been a folder of scenarios
			w.errs = append(w.errs, &yamlfile.Error{File: name, Cause: "the link leads nowhere"})
		case err != nil:
			w.errs = append(w.errs, w.Explain(name, err))
		case info.IsDir():
			if !slices.ContainsFunc(w.entered, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				w.entered = append(w.entered, info)
				w.folder(name)
			}
		case IsInput(name):
			w.names = append(w.names, name)
		}
	}
}

// Explain words a failure to open a file, and suggests a neighbour for a missing one.
func (f Files) Explain(name string, err error) error {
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
	if nearest, ok := suggest.Nearest(path.Base(name), neighbours); ok {
		cause += "; did you mean " + suggest.Quote(nearest) + "?"
	}
	return &yamlfile.Error{File: name, Cause: cause}
}

// Clean returns the shortest form of a path, with forward slashes.
func Clean(name string) string { return path.Clean(filepath.ToSlash(name)) }

// Beside resolves a path that a file gives. From a folder that was reached through
// a link, ".." is the real folder's parent, unless the path is found only beside the link.
func (f Files) Beside(file, name string) string {
	if filepath.IsAbs(name) {
		return Clean(name)
	}
	plain := path.Join(path.Dir(file), filepath.ToSlash(name))
	if f.FS != nil || !strings.HasPrefix(Clean(name), "..") {
		return plain
	}
	folder, err := filepath.EvalSymlinks(path.Dir(file))
	if err != nil {
		return plain
	}
	linked := Clean(filepath.Join(folder, name))
	linkedInfo, err := os.Stat(linked)
	if plainInfo, _ := os.Stat(plain); err != nil || os.SameFile(linkedInfo, plainInfo) {
		return plain
	}
	return linked
}

// Stem returns a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
