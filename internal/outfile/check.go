package outfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// mostLinks ends a loop of symbolic links.
const mostLinks = 40

// Check fails if writing the files would replace anything but reports of their kinds, or if one is in the way of another.
// It changes nothing.
func Check(files ...File) error {
	var errs []error
	taken := map[string]File{}
	for _, f := range files {
		if err := f.check(); err != nil {
			errs = append(errs, err)
			continue
		}
		if f.IsStream() {
			continue
		}
		place := resolve(f.Path, mostLinks)
		if other, clash := taken[place]; clash {
			errs = append(errs, fmt.Errorf("%s: it cannot be both %s and %s", f.Path, other.Kind.name, f.Kind.name))
		}
		taken[place] = f
	}
	for place, f := range taken {
		for folder := filepath.Dir(place); folder != place; place, folder = folder, filepath.Dir(folder) {
			if other, clash := taken[folder]; clash {
				return fmt.Errorf("%s: it cannot be both %s and the folder of %s", other.Path, other.Kind.name, f.Kind.name)
			}
		}
	}
	return errors.Join(errs...)
}

// resolve is [filepath.EvalSymlinks] for a path, or a link's end, that need not exist yet.
func resolve(path string, links int) string {
	path, _ = filepath.Abs(path) // without a working folder, writing fails too
	if filepath.Dir(path) == path {
		return path
	}
	folder := resolve(filepath.Dir(path), links)
	path = filepath.Join(folder, filepath.Base(path))
	end, err := os.Readlink(path)
	if err != nil || links == 0 {
		return path
	}
	if !filepath.IsAbs(end) {
		end = filepath.Join(folder, end)
	}
	return resolve(end, links-1)
}
