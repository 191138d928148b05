package soak

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/sim/trace"
)

// A round is all that is remembered. It begins with no subject, so its entries can be judged alone.
type round struct {
	entries    []trace.Entry
	moves      []move
	lastChange time.Duration
	// furniture is what an action made, or what was there before the first subject, which sets furnished.
	furniture []types.UID
	furnished bool
}

func (r *round) add(entry trace.Entry, isSubject bool) {
	r.entries = append(r.entries, entry)
	r.furnished = r.furnished || isSubject
	if entry.Object == nil || entry.Object.IsChatter() {
		return
	}
	r.lastChange = entry.At
	if entry.Type == trace.Added && (!r.furnished || !isSubject && entry.Actor == trace.ActorScenario) {
		r.furniture = append(r.furniture, entry.Object.Meta().UID)
	}
}

// next returns a round that begins with the addition of each object that exists.
func (r *round) next() round {
	next := round{furnished: r.furnished}
	seen := map[types.UID]bool{}
	for _, entry := range slices.Backward(r.entries) {
		if entry.Object == nil || seen[entry.Object.Meta().UID] {
			continue
		}
		seen[entry.Object.Meta().UID] = true
		if entry.Type != trace.Deleted {
			entry.Type, entry.Previous = trace.Added, nil
			next.entries = append(next.entries, entry)
			if uid := entry.Object.Meta().UID; slices.Contains(r.furniture, uid) {
				next.furniture = append(next.furniture, uid)
			}
		}
	}
	slices.Reverse(next.entries)
	return next
}

// leftIn lists what a new round finds in the namespace besides its furniture.
func (r *round) leftIn(namespace string) (left []string) {
	for _, entry := range r.entries {
		o := entry.Object
		// The control plane furnishes a new namespace in its own time.
		given := o.String() == "ServiceAccount/default" || o.String() == "ConfigMap/kube-root-ca.crt"
		if o.Meta().Namespace == namespace && !o.IsChatter() && !given && !slices.Contains(r.furniture, o.Meta().UID) {
			left = append(left, o.String())
		}
	}
	return left
}
