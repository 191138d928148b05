package selection

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/upkeep"
	"github.com/podsim/podsim/sim/trace"
)

// An Index is the cluster at one point of the trace, with what selectors need to know of its past.
type Index struct {
	World *trace.World

	entries []trace.Entry          // up to that point
	ever    map[string][]types.UID // by kind, in order of creation
	made    map[string]bool        // the kinds that HasHad

	// histories are of the entries before indexed. They are made when the first is asked for.
	histories map[types.UID]*history
	indexed   int
}

// A history is an object's phases, with repeats folded, and the versions that are yet to be added to them.
type history struct {
	phases []string
	unread []*trace.Object
}

// History returns an object's phases so far. It reads each entry once, however often it is called.
func (x *Index) History(o *trace.Object, phaseOf func(*trace.Object) string) []string {
	if x.histories == nil {
		x.histories = map[types.UID]*history{}
	}
	of := func(o *trace.Object) *history {
		uid := o.Meta().UID
		if x.histories[uid] == nil {
			x.histories[uid] = &history{}
		}
		return x.histories[uid]
	}
	for ; x.indexed < len(x.entries); x.indexed++ {
		if version := x.entries[x.indexed].Object; version != nil {
			h := of(version)
			h.unread = append(h.unread, version)
		}
	}
	h := of(o)
	for _, version := range h.unread {
		if phase := phaseOf(version); phase != "" && (len(h.phases) == 0 || h.phases[len(h.phases)-1] != phase) {
			h.phases = append(h.phases, phase)
		}
	}
	h.unread = nil
	return h.phases
}

// NamesOf returns the names of all objects of a kind that have existed, sorted.
func (x *Index) NamesOf(kind string) []string {
	var names []string
	for _, uid := range x.ever[kind] {
		o, _ := x.World.Last(uid)
		names = append(names, o.Meta().Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Add indexes an entry that the world has already been moved past. entries are those up to it, if they are kept.
func (x *Index) Add(entry *trace.Entry, entries []trace.Entry) {
	x.entries = entries
	if entry.Type != trace.Added {
		return
	}
	if x.ever == nil {
		x.ever, x.made = map[string][]types.UID{}, map[string]bool{}
	}
	kind := entry.Object.GroupKind().Kind
	x.ever[kind] = append(x.ever[kind], entry.Object.Meta().UID)
	x.made[kind] = x.made[kind] || !upkeep.IsFixture(entry.Object)
}

// Prune forgets the objects that the world has forgotten.
func (x *Index) Prune() {
	for kind, uids := range x.ever {
		x.ever[kind] = slices.DeleteFunc(uids, func(uid types.UID) bool {
			known, _ := x.World.Last(uid)
			return known == nil
		})
	}
}

// Find returns the objects that a query selects, oldest first.
func (x *Index) Find(q Query) (existing, gone []*trace.Object) {
	for i, object := range x.matches(q) {
		switch _, exists := x.World.Last(object.Meta().UID); {
		case q.UID == "" && q.Nth > 0 && i+1 != q.Nth:
		case exists:
			existing = append(existing, object)
		default:
			gone = append(gone, object)
		}
	}
	return existing, gone
}

// matches returns the last version of each object that a query's Nth counts.
// A bare kind means the control plane's endpoints only if nobody else has made any.
func (x *Index) matches(q Query) (all []*trace.Object) {
	uids := x.ever[q.Kind]
	if q.UID != "" {
		uids = []types.UID{q.UID}
	}
	for _, uid := range uids {
		if object, _ := x.World.Last(uid); object != nil && (q.UID != "" || q.Selects(object)) {
			all = append(all, object)
		}
	}
	if q.Name == "" && q.Labels == nil && slices.ContainsFunc(all, func(o *trace.Object) bool { return !upkeep.IsEndpoints(o) }) {
		return slices.DeleteFunc(all, upkeep.IsEndpoints)
	}
	return all
}

// HasHad reports whether an object of a kind has ever existed, besides those that every cluster has.
func (x *Index) HasHad(kind string) bool { return x.made[kind] }

// Position returns the place in the trace of the last entry added, from 0.
func (x *Index) Position() int { return max(0, len(x.entries)-1) }
