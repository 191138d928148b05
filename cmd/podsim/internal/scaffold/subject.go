package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/install"
	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/sample"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/manifest/definition"
)

func (d *drafting) readExamples() (err error) {
	if d.Sample != "" {
		d.examples, err = manifest.Find(nil, []string{d.Sample})
		return err
	}
	examples, notesOn := install.Examples()
	d.examples = examples
	for _, crd := range d.offered() {
		for _, note := range notesOn(crd.Spec.Group) {
			d.notef("%s", note)
		}
	}
	for _, o := range d.manifests.Objects {
		if !slices.ContainsFunc(examples, func(other manifest.Object) bool { return other.File == o.File }) {
			d.examples = append(d.examples, o)
		}
	}
	return nil
}

// offered returns the CRDs that --kind leaves to choose from.
func (d *drafting) offered() []*definition.CRD {
	return slices.DeleteFunc(slices.Clone(d.crds), func(crd *definition.CRD) bool {
		return d.Kind != "" && !strings.EqualFold(d.Kind, crd.Spec.Names.Kind) && !strings.EqualFold(d.Kind, crd.GroupKind().String())
	})
}

// kindNames returns what to give --kind for each CRD: its kind, with the group if another has that kind too.
func (d *drafting) kindNames(crds []*definition.CRD) string {
	var names []string
	for _, crd := range crds {
		name := crd.Spec.Names.Kind
		if slices.ContainsFunc(d.crds, func(other *definition.CRD) bool { return other != crd && other.Spec.Names.Kind == name }) {
			name = crd.GroupKind().String()
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func (d *drafting) chooseSubject() error {
	// Higher is better. A kind that nothing reconciles, such as a template for others, makes no subject.
	evidence := map[*definition.CRD][]int{}
	offered := d.offered()
	for _, crd := range offered {
		examples := len(sample.OfKind(crd, d.examples))
		evidence[crd] = []int{oneIf(d.Sample != "" && examples > 0), oneIf(d.program.Reconciles(crd.Spec.Names.Kind)), examples}
	}
	slices.SortStableFunc(offered, func(a, b *definition.CRD) int {
		return cmp.Or(slices.Compare(evidence[b], evidence[a]), oneIf(hasStatus(b))-oneIf(hasStatus(a)))
	})
	if len(offered) == 0 || len(offered) > 1 && slices.Max(evidence[offered[0]]) == 0 {
		return fmt.Errorf("%s: choose one of %s with --kind", d.source(), d.kindNames(d.crds))
	}
	d.subject = offered[0]
	if kind := d.subject.Spec.Names.Kind; d.program.ReconcilesAny() && !d.program.Reconciles(kind) {
		d.notef("%s has controllers, but none for %s was seen; check --main and --kind", relativeTo(".", d.program.Folder), kind)
	}
	if others := slices.DeleteFunc(slices.Clone(d.crds), func(crd *definition.CRD) bool { return crd == d.subject }); len(others) > 0 {
		d.found("kind", "%s; --kind also offers %s", d.kindNames(offered[:1]), d.kindNames(others))
	} else {
		d.found("kind", "%s", d.kindNames(offered))
	}
	return nil
}

func hasStatus(crd *definition.CRD) bool {
	return slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Subresources != nil && v.Subresources.Status != nil
	})
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (d *drafting) chooseSample() error {
	if d.Sample != "" {
		given := sample.OfKind(d.subject, d.examples)
		if len(given) == 0 {
			return fmt.Errorf("%s: no %s is there", d.Sample, d.subject.Spec.Names.Kind)
		}
		d.sample = sample.From(d.subject, given[0])
	} else if d.sample = sample.Best(d.subject, d.examples); d.sample == nil {
		d.sample = sample.Generate(d.subject)
	} else if len(d.sample.Problems) > 0 {
		if made := sample.Generate(d.subject); len(made.Problems) == 0 {
			d.notef("passed over the sample in %s, which is invalid: %s", d.sample.File, strings.Join(d.sample.Problems, "; "))
			d.sample = made
		}
	}
	switch s := d.sample; {
	case s.File == "":
		d.found("sample", "made from the schema; --sample names a file")
	case len(s.Filled) > 0:
		d.found("sample", "%s, with %s made from the schema", s.File, strings.Join(s.Filled, ", "))
	default:
		d.found("sample", "%s", s.File)
	}
	if blank := sample.Blank(d.sample.Object); blank != "" {
		d.notef("the sample has %q, which looks like a blank to fill in", blank)
	}
	d.SampleProblems = d.sample.Problems
	d.phase = phaseOf(d.sample.Version, d.program)
	d.found("phase", "%s", cmp.Or(d.phase.Source, `none was found; "phase" in the target can name one`))
	return nil
}
