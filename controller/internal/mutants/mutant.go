package mutants

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/yaml"
)

// A Mutant is one mistake in one controller.
type Mutant struct {
	// Controller is the name of the controller's folder, and of its target.
	Controller string `json:"-"`
	Name       string `json:"name"`
	Mistake    string `json:"mistake"`
	// Invariant is the guarantee that the mistake goes against. Exploration may break another first.
	Invariant string `json:"invariant"`
	// Scenario names a scenario of the controller's catalog that must fail.
	Scenario string `json:"scenario"`
	Edits    []Edit `json:"edits"`
}

// An Edit replaces text that occurs exactly once in a file of the controller's package.
type Edit struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// ID is controller/name.
func (m Mutant) ID() string { return m.Controller + "/" + m.Name }

// Load reads the mutants whose ID begins with prefix. module is the root of the repository.
func Load(module fs.FS, prefix string) ([]Mutant, error) {
	files, err := fs.Glob(module, "controller/*/testdata/mutants.yaml")
	if err != nil {
		return nil, err
	}
	var all []Mutant
	for _, file := range files {
		text, err := fs.ReadFile(module, file)
		if err != nil {
			return nil, err
		}
		var listed []Mutant
		if err := yaml.UnmarshalStrict(text, &listed); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, m := range listed {
			if m.Name == "" || len(m.Edits) == 0 || m.Invariant+m.Scenario == "" {
				return nil, fmt.Errorf("%s: mutant %q needs a name, edits, and an invariant or a scenario", file, m.Name)
			}
			if m.Controller = strings.Split(file, "/")[1]; strings.HasPrefix(m.ID(), prefix) {
				all = append(all, m)
			}
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no mutant's name begins with %q", prefix)
	}
	return all, nil
}

// apply makes the mutant's edits in files, which is keyed by paths within the controller's folder.
func (m Mutant) apply(files map[string]string) error {
	var errs []error
	for _, edit := range m.Edits {
		if n := strings.Count(files[edit.File], edit.Old); n != 1 {
			errs = append(errs, fmt.Errorf("mutant %s: %q occurs %d times in %s, and must occur once",
				m.ID(), edit.Old, n, path.Join("controller", m.Controller, edit.File)))
			continue
		}
		files[edit.File] = strings.Replace(files[edit.File], edit.Old, edit.New, 1)
	}
	return errors.Join(errs...)
}
