package verbs

import (
	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Predicate describes a version of an object. All that it gives must hold;
// if it gives nothing, the object must exist.
type Predicate struct {
	Object *Selector `json:"object,omitempty"`
	Phase  string    `json:"phase,omitempty"`
	// Phases is the whole history of phases, with repeats folded.
	Phases []string `json:"phases,omitempty"`
	// Conditions maps a condition's type to its status: True, False or Unknown.
	Conditions map[string]metav1.ConditionStatus `json:"conditions,omitempty"`
	// Match is a part of the object. A list item matches by its name or type, and any item if it has neither.
	Match  Fields `json:"match,omitempty"`
	CEL    string `json:"cel,omitempty"`
	Absent bool   `json:"absent,omitempty"`
}

// AsksMore reports whether a predicate asks for more than that its object exists.
func AsksMore(p *Predicate) bool {
	return p.Phase != "" || p.Phases != nil || len(p.Conditions) > 0 || len(p.Match) > 0 || p.CEL != "" || p.Absent
}

// decode fails the parts that are written, and yet would ask for nothing.
func (*Predicate) decode(d *Decoder, n *yaml.Node, at yamlfile.Path) bool {
	for _, key := range []string{"phase", "conditions", "match", "cel"} {
		part := yamlfile.Lookup(n, key)
		if part != nil && !yamlfile.IsNull(part) && part.Style&yaml.TaggedStyle == 0 && part.Value == "" && len(part.Content) == 0 {
			d.Fail(at.To(key), "%q is empty, and so checks nothing", key)
		}
	}
	return false
}

func hidePredicate(h Hider, p *Predicate) {
	if h.picksSecret(p.Object) {
		p.Match, p.CEL = h.HideIn(p.Match, true), h.HideInCEL(p.CEL)
	} else {
		p.CEL = secrets.HideOwnedInCEL(p.CEL)
	}
}
