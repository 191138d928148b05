package verbs

import (
	"strings"

	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/selection"
)

// A Hider takes the values of Secrets out of steps. The zero value knows only what a step itself shows to be a Secret.
type Hider struct {
	// Values, if set, learns what is hidden.
	secrets.Values
	// SampleIsSecret says that the create verb makes a Secret.
	SampleIsSecret bool
	// SubjectKind is the kind that a nil selector picks.
	SubjectKind string
	// Scope, if set, resolves bound names.
	Scope *selection.Scope
}

func (h Hider) picksSecret(selector *Selector) bool {
	switch {
	case selector == nil:
		return h.SubjectKind == secrets.Kind
	case selector.Bound != "" && h.Scope != nil:
		return secrets.IsSecret(h.Scope.BoundTo(selector.Bound))
	}
	return strings.TrimSuffix(selector.Kind, ".") == secrets.Kind
}
