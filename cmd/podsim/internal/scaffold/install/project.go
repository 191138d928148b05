package install

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

// Where projects keep things, with the likeliest first.
var (
	installFolders = []string{"config", "deploy", "manifests", "install", "deployment", "deployments", "kustomize", "k8s", "dist"}
	crdFolders     = []string{"config/crd", "config/crds", "crd", "crds", "*/crds", "*/crd", "*/*/crds", "*/*/*/crds", "artifacts"}
	exampleFolders = []string{"config/sample*", "config/example*", "sample*", "example*", "*/sample*", "*/example*", "deploy/crds"}
	chartFiles     = []string{"*/Chart.yaml", "*/*/Chart.yaml", "*/*/*/Chart.yaml"}
)

// foreign matches what belongs to other projects, or to this one's tests.
var foreign = regexp.MustCompile(`(^|/)(vendor|node_modules|third_party|testdata|tests?|hack)(/|$)`)

// Discover reads the manifests of the project in the working folder.
func Discover() (*Manifests, error) {
	m := &Manifests{}
	for _, folder := range existing(installFolders) {
		if err := m.addFound(folder); err != nil {
			return nil, err
		}
		if len(m.Objects) > 0 {
			break
		}
		m.From = nil
	}
	for _, folder := range existing(crdFolders) {
		if len(m.CRDs()) > 0 {
			break
		}
		found := &Manifests{}
		if err := found.addFound(folder); err != nil {
			return nil, err
		}
		if m.Notes = append(m.Notes, found.Notes...); len(found.CRDs()) > 0 {
			m.add(found.From[0], found.CRDs())
			m.Files = append(m.Files, found.Files...)
		}
	}
	advice := `name its manifests, as in "podsim init FILE", or pipe them to "podsim init -"`
	if charts := existing(chartFiles); len(charts) > 0 {
		advice = fmt.Sprintf("for the chart, use: helm template --include-crds %s | podsim init -", path.Dir(charts[0]))
		if !slices.ContainsFunc(m.Objects, func(o manifest.Object) bool { return o.GetKind() == "Deployment" }) {
			m.Notes = append(m.Notes, "podsim does not run Helm; "+advice)
		}
	}
	if len(m.CRDs()) == 0 {
		return nil, errors.New(strings.Join(append(m.Notes,
			"no CustomResourceDefinition was found in this project; run init in its root, or "+advice), "\n"))
	}
	return m, nil
}

// addFound reads a folder that nobody named, which may well hold other files than manifests.
func (m *Manifests) addFound(folder string) error {
	if rendered := kustomizationOf(folder); rendered != "" {
		return m.addRendered(rendered)
	}
	if isChart(folder) {
		return nil
	}
	objects, err := manifest.Find(nil, []string{folder})
	m.addPlain(folder, slices.DeleteFunc(objects, func(o manifest.Object) bool { return inChartTemplates(o.File) }))
	m.Notes = append(m.Notes, unread(err, "")...)
	return nil
}

func inChartTemplates(file string) bool {
	chart, _, isTemplate := strings.Cut(file, "/templates/")
	return isTemplate && isChart(chart)
}

// unread gives the first error of each of the first few files that have a word in them, and could not be read.
func unread(err error, word string) (notes []string) {
	if err == nil {
		return nil
	}
	const mostListed = 3
	var files []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if file, _, _ := strings.Cut(line, ":"); !slices.Contains(files, file) && mayHold(file, word) {
			if files = append(files, file); len(files) <= mostListed {
				notes = append(notes, "passed over "+line)
			}
		}
	}
	if len(files) > mostListed {
		notes = append(notes, fmt.Sprintf("passed over %d more files that are not manifests", len(files)-mostListed))
	}
	return notes
}

func mayHold(file, word string) bool {
	text, err := os.ReadFile(file) //nolint:gosec // the user's project
	return err != nil || strings.Contains(string(text), word)
}

// existing returns the project's own paths that match the patterns.
func existing(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := inputfs.Files{}.Glob(pattern) // most match nothing
		for _, match := range matches {
			if !slices.Contains(paths, match) && !foreign.MatchString(match) {
				paths = append(paths, match)
			}
		}
	}
	return paths
}

// Examples returns the objects in the project's samples and examples.
// notesOn tells of the files there that could not be read, and may have been of an API group.
func Examples() (objects []manifest.Object, notesOn func(group string) []string) {
	objects, err := manifest.Find(nil, existing(exampleFolders))
	return objects, func(group string) []string { return unread(err, group+"/") }
}

var exampleFile = regexp.MustCompile(`(?i)(^|/)(samples?|examples?)/[^/]*$|(^|[/_.-])(sample|example|cr)\.[a-z]+$`)

// IsExample reports whether an object's file shows how to use a controller, and is no part of installing it.
func IsExample(o manifest.Object) bool { return exampleFile.MatchString(o.File) }
