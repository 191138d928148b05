package scaffold

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/gosource"
	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/install"
	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/manager"
	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/sample"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/manifest/definition"
)

// A Request says what to draft. Its paths are relative to the working folder.
type Request struct {
	// Manifests are files, folders, globs, or "-" for Stdin. With none, they are looked for.
	Manifests []string
	Stdin     io.Reader
	// Kind picks among several CRDs.
	Kind string
	// Sample, if set, is a file with an object of that kind.
	Sample string
	// Command runs the controller, or Main is its main package. With neither, that is looked for.
	Command []string
	Main    string
	// Folder is where the files will be.
	Folder string
}

// A Draft is what to write, and what to tell its reader.
type Draft struct {
	// Files begin with the Target file.
	Files []File
	// Found says what was chosen, and Notes what was passed over or may need an edit.
	Found []Fact
	Notes []string
	// Runs says how the target starts its controller.
	Runs Launch
	// SampleProblems say why an API server would refuse the sample.
	SampleProblems []string
}

// A File is one to write.
type File struct {
	Path    string
	Content []byte
}

// A Fact is one choice that was made.
type Fact struct{ Topic, Text string }

// A Launch is how a controller is started.
type Launch int

// The launches.
const (
	Nothing Launch = iota
	GoPackage
	Command
)

// drafting is the state of one call to [New]. Each of its steps fills in the fields that follow from those before.
type drafting struct {
	Request
	Draft
	manifests  *install.Manifests
	crds       []*definition.CRD
	containers []*manager.Container
	program    *gosource.Program
	examples   []manifest.Object
	subject    *definition.CRD
	sample     *sample.Sample
	setup      []manifest.Object
	companions []manifest.Object // those in setup that the sample refers to
	container  *manager.Container
	settings   manager.Settings
	process    *process
	phase      phase
}

// New drafts the files, and writes none.
func New(r Request) (*Draft, error) {
	d := &drafting{Request: r}
	for _, step := range []func() error{
		d.readManifests, d.findProgram, d.readExamples, d.chooseSubject, d.chooseSample, d.chooseSetup, d.liftProcess, d.render,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &d.Draft, nil
}

func (d *drafting) found(topic, format string, args ...any) {
	d.Found = append(d.Found, Fact{topic, fmt.Sprintf(format, args...)})
}

func (d *drafting) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

func (d *drafting) readManifests() (err error) {
	if len(d.Manifests) == 0 {
		d.manifests, err = install.Discover()
	} else {
		d.manifests, err = install.Read(d.Manifests, d.Stdin)
	}
	if err != nil {
		return err
	}
	d.found("manifests", "%s", d.source())
	d.Notes = append(d.Notes, d.manifests.Notes...)
	if len(d.manifests.CRDs()) == 0 {
		hint := ""
		if slices.Contains(d.Manifests, "-") {
			hint = "; Helm leaves them out without --include-crds"
		}
		return fmt.Errorf("%s: no CustomResourceDefinition is there%s", d.source(), hint)
	}
	var errs []error
	for _, o := range d.manifests.CRDs() {
		crd, err := definition.Compile(o)
		d.crds, errs = append(d.crds, crd), append(errs, err)
	}
	d.containers, err = manager.Containers(d.manifests.Objects)
	d.fillNamespaces()
	return errors.Join(append(errs, err)...)
}

func (d *drafting) source() string { return strings.Join(d.manifests.From, ", ") }
