package soak

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

type step = verbs.Step

// A roundStep is a step, with what it concerns and when it was played.
type roundStep struct {
	step scenarios.Step
	// subject names the object that it concerns, and nthPod which of that one's pods. A step on
	// the controller or on a node has no subject.
	subject string
	nthPod  int
	// node is the one that it acts on, if any.
	node string
	// amongAll selects that pod in a run with all the subjects.
	amongAll  *scenarios.Selector
	at, ended time.Duration

	// undo is played once it has lasted that long, or when the storm ends.
	undo  *roundStep
	lasts time.Duration
	// pod is the one that it acts on, if any. If that has ended, there is nothing to undo.
	pod types.UID
}

// A round is all that is remembered. It begins with no subject, so its entries can be judged alone.
type round struct {
	entries    []trace.Entry
	steps      []roundStep
	lastChange time.Duration
	// fixtures are objects that belong to no subject, and so may outlive all of them: those that
	// an action made, and those that were there before the first subject.
	fixtures      []types.UID
	hasHadSubject bool
	// passedOver are the known violations that the round went on after.
	passedOver []*properties.Violation
}

func (r *round) add(entry trace.Entry, isSubject bool) {
	r.entries = append(r.entries, entry)
	r.hasHadSubject = r.hasHadSubject || isSubject
	if entry.Object == nil || entry.Object.IsChatter() {
		return
	}
	r.lastChange = entry.At
	if entry.Type == trace.Added && (!r.hasHadSubject || !isSubject && entry.Actor == trace.ActorScenario) {
		r.fixtures = append(r.fixtures, entry.Object.Meta().UID)
	}
}

// next returns a round that begins with the addition of each object that exists.
func (r *round) next() round {
	next := round{hasHadSubject: r.hasHadSubject}
	seen := map[types.UID]bool{}
	for _, entry := range slices.Backward(r.entries) {
		if entry.Object == nil || seen[entry.Object.Meta().UID] {
			continue
		}
		seen[entry.Object.Meta().UID] = true
		if entry.Type != trace.Deleted {
			entry.Type, entry.Previous = trace.Added, nil
			next.entries = append(next.entries, entry)
			if uid := entry.Object.Meta().UID; slices.Contains(r.fixtures, uid) {
				next.fixtures = append(next.fixtures, uid)
			}
		}
	}
	slices.Reverse(next.entries)
	return next
}

// leftIn lists what a new round finds in the namespace besides its fixtures.
func (r *round) leftIn(namespace string) (left []string) {
	for _, entry := range r.entries {
		o := entry.Object
		// The control plane adds these to a new namespace, perhaps after the first subject.
		given := o.String() == "ServiceAccount/default" || o.String() == "ConfigMap/kube-root-ca.crt"
		if o.Meta().Namespace == namespace && !o.IsChatter() && !given && !slices.Contains(r.fixtures, o.Meta().UID) {
			left = append(left, o.String())
		}
	}
	return left
}
