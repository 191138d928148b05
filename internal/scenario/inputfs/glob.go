package inputfs

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// IsGlob reports whether a path is a pattern. One that exists as it is written is not.
func (f Files) IsGlob(name string) bool {
	_, err := f.Stat(Clean(name))
	return err != nil && hasWildcard(name)
}

func hasWildcard(name string) bool { return strings.ContainsAny(name, "*?[") }

// Glob returns the folders and the YAML and JSON files that a pattern matches, in order. No match is an error.
func (f Files) Glob(pattern string) ([]string, error) {
	pattern = Clean(pattern)
	if strings.Contains(pattern, "**") {
		return nil, &yamlfile.Error{File: pattern, Cause: "** is not supported; name a folder, which is read with all that is below it"}
	}
	matches, err := f.expand(pattern)
	if errors.Is(err, path.ErrBadPattern) {
		return nil, &yamlfile.Error{File: pattern, Cause: "the pattern is malformed"}
	} else if err != nil {
		return nil, err
	}
	matches = slices.DeleteFunc(matches, func(name string) bool {
		info, err := f.Stat(name)
		return err == nil && !info.IsDir() && !IsInput(name)
	})
	if len(matches) == 0 {
		return nil, &yamlfile.Error{File: pattern, Cause: "no folder, YAML file or JSON file matches"}
	}
	return matches, nil
}

// expand differs from [fs.Glob] in taking a part that exists literally: the folder
// of a Target file, which is put before its patterns, may have brackets in its name.
func (f Files) expand(pattern string) ([]string, error) {
	if _, err := f.Stat(pattern); err == nil {
		return []string{pattern}, nil
	} else if !hasWildcard(pattern) {
		return nil, nil
	}
	folders, err := f.expand(path.Dir(pattern))
	if err != nil {
		return nil, err
	}
	var matches []string
	for _, folder := range folders {
		if info, err := f.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		entries, err := fs.ReadDir(f.system(), folder)
		if err != nil {
			return nil, f.Explain(folder, err)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(path.Base(pattern), ".") {
				continue
			}
			if matched, err := path.Match(path.Base(pattern), entry.Name()); err != nil {
				return nil, err
			} else if matched {
				matches = append(matches, path.Join(folder, entry.Name()))
			}
		}
	}
	return matches, nil
}
