package format

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A document decodes one scenario or target, and knows the forms that json tags cannot express.
type document struct{ verbs.Decoder }

func newDocument(files inputfs.Files, file string) *document {
	d := &document{}
	d.File, d.Files = file, files
	d.Special, d.Lenient = d.special, func(at yamlfile.Path) bool { return mayBeEmpty.MatchString(string(at)) }
	return d
}

// mayBeEmpty matches where an empty value means what it seems to: in the sample,
// which is pasted from a manifest, in a description, and after a phase that nothing follows.
var mayBeEmpty = regexp.MustCompile(`^sample\.|^description$|^transitions\.[^.]*$`)

// A selfDecoding type has a form that json tags cannot express.
type selfDecoding interface {
	decode(d *document, n *yaml.Node, at yamlfile.Path)
}

func (d *document) special(n *yaml.Node, at yamlfile.Path, into any) bool {
	switch into := into.(type) {
	case *[]verbs.Step:
		tooMany := len(n.Content) > validate.MaxSteps
		if tooMany {
			d.Fail(at, "%d steps are over the limit of %d", len(n.Content), validate.MaxSteps)
		}
		return tooMany
	case *metav1.ConditionStatus:
		*into = metav1.ConditionStatus(yamlfile.ConditionStatus(n.Value))
		return n.Kind == yaml.ScalarNode
	case selfDecoding:
		into.decode(d, n, at)
		return true
	}
	return d.DecodeStepPart(n, at, into)
}

// report adds the problems that the checks found, but for those that follow from a decoding error nearby.
func (d *document) report(problems []validate.Problem) {
	problems = slices.DeleteFunc(problems, func(p validate.Problem) bool {
		return d.Failed(p.At) || p.Lacking && (p.At == "steps" && len(d.Errors) > 0 || d.Failed(p.At.Parent()))
	})
	for _, p := range problems {
		d.Fail(p.At, "%s", p.Cause)
	}
}
