package campaign

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/scenarios"
)

// An Expectation is the scenario of a known defect.
type Expectation struct{ File, Invariant, Scenario string }

func (e Expectation) explain(err error) error { return fmt.Errorf("%s: %w", e.File, err) }

// Expectations reads the target's scenarios that expect a failure, from the folder of findings and from further paths.
// The folder need not exist, and what else it holds need not load.
func Expectations(loader scenarios.Loader, target *scenarios.Target, out string, paths []string) (all []Expectation, err error) {
	var files inputfs.Files
	given := paths
	if _, err := os.Stat(out); !errors.Is(err, fs.ErrNotExist) {
		names, _, _ := files.List(out) // Writing there will say what is wrong with it.
		paths = slices.Concat(paths, slices.DeleteFunc(names, func(name string) bool {
			roots, _ := files.Parse(name)
			return !slices.ContainsFunc(roots, func(root *yaml.Node) bool { return yamlfile.Lookup(root, "expectFailure") != nil })
		}))
	}
	if len(paths) == 0 {
		return nil, nil
	}
	loader.Default = target
	loaded, err := loader.Load(paths...)
	for _, s := range loaded {
		if s.ExpectFailure == "" || s.Target.Name != target.Name {
			continue
		}
		s.TargetName = ""
		text, err := s.YAML()
		if err != nil {
			return nil, err
		}
		all = append(all, Expectation{File: s.Pos.File, Invariant: s.ExpectFailure, Scenario: string(text)})
	}
	if err == nil && len(all) == 0 && len(given) > 0 {
		err = fmt.Errorf(`%s: no scenario of the target %q there has "expectFailure"`, strings.Join(given, ", "), target.Name)
	}
	return all, err
}
