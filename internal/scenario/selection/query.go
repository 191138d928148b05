package selection

import (
	"cmp"
	"path"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/upkeep"
	"github.com/podsim/podsim/sim/trace"
)

// A Query is a selector with its defaults filled in, for one run.
type Query struct {
	Selector
	// UID, if set, is the one object that it picks.
	UID types.UID

	group string
	// home is the run's own namespace.
	home string
}

func (q Query) String() string { return q.Selector.String() }

// Selects reports whether an object has the query's name, namespace, group and labels.
// What every cluster has from the start is selected only by its own name.
func (q Query) Selects(o *trace.Object) bool {
	metadata := o.Meta()
	named, _ := path.Match(cmp.Or(q.Name, "*"), metadata.Name) // validation has checked the glob
	return named && (q.Name == metadata.Name || !upkeep.IsFixture(o)) &&
		(metadata.Namespace == "" || metadata.Namespace == cmp.Or(q.Namespace, q.home)) &&
		(q.group == "" || q.group == o.GroupKind().Group) &&
		labels.ValidatedSetSelector(q.Labels).Matches(labels.Set(metadata.Labels))
}

// How far an object is towards its end.
const (
	live = iota
	beingDeleted
	ended
)

func nearnessToEnd(o *trace.Object) int {
	switch pod := o.Pod(); {
	case pod != nil && podfacts.Ended(pod):
		return ended
	case o.Meta().DeletionTimestamp != nil:
		return beingDeleted
	}
	return live
}

// LiveFirst orders live objects before those that are being deleted, and those before pods that have ended.
func LiveFirst(a, b *trace.Object) int { return nearnessToEnd(a) - nearnessToEnd(b) }
