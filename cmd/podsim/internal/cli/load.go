package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/catalog"
)

// catalogRoot is the path by which users name the embedded catalog.
const catalogRoot = "@catalog"

// catalogFS is the catalog under its root, so that positions in it are paths that can be run.
type catalogFS struct{}

func (catalogFS) Open(name string) (fs.File, error) {
	return catalog.FS.Open(path.Clean("." + strings.TrimPrefix(name, catalogRoot)))
}

func inCatalog(name string) bool { return strings.HasPrefix(name+"/", catalogRoot+"/") }

// loadScenarios reads the user's paths, and then those in the catalog. With none, it reads
// the catalog: all of it, or the default target's part.
func loadScenarios(paths []string, defaultTarget string) ([]*scenarios.Scenario, error) {
	loader, err := newLoader(defaultTarget)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		if defaultTarget != "" && loader.Targets[defaultTarget] == nil {
			return nil, fmt.Errorf("the catalog has no scenarios for %s; give the paths of yours", defaultTarget)
		}
		paths = []string{path.Join(catalogRoot, defaultTarget)}
	}
	var all []*scenarios.Scenario
	err = eachSource(loader, paths, func(loader scenarios.Loader, paths []string) error {
		found, err := loader.Load(paths...)
		all = append(all, found...)
		return err
	})
	return all, err
}

// eachSource calls read for the user's paths and then for the catalog's, each with a loader that finds them.
func eachSource(loader scenarios.Loader, paths []string, read func(scenarios.Loader, []string) error) error {
	var ownErr, embeddedErr error
	if paths := slices.DeleteFunc(slices.Clone(paths), inCatalog); len(paths) > 0 {
		ownErr = read(loader, paths)
	}
	if paths := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !inCatalog(name) }); len(paths) > 0 {
		embeddedErr = read(scenarios.Loader{Targets: loader.Targets, FS: catalogFS{}}, paths)
	}
	return errors.Join(ownErr, embeddedErr)
}

// pickByName keeps the scenarios that have one of the names or, for a name that none has, match it as a glob.
func pickByName(all []*scenarios.Scenario, names []string) ([]*scenarios.Scenario, error) {
	if len(names) == 0 {
		return all, nil
	}
	picked := map[*scenarios.Scenario]bool{}
	for _, name := range names {
		exact := slices.ContainsFunc(all, func(s *scenarios.Scenario) bool { return s.Name == name })
		found := false
		for _, s := range all {
			if matches, _ := path.Match(name, s.Name); s.Name == name || matches && !exact { // a bad glob matches nothing
				picked[s], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no scenario is named %q; --list shows the names, and * stands for any part of one", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *scenarios.Scenario) bool { return !picked[s] }), nil
}
