package feed

import (
	"cmp"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/sim/trace"
)

const (
	// patience is how long a change waits for earlier versions that may not exist: the API server
	// also uses etcd for things that no watch shows.
	patience = 500 * time.Millisecond
	// longPatience is how long it waits for something that is known to be on its way.
	longPatience = 20 * time.Second
)

// An arrival is a change that has yet to take its place in the order.
type arrival struct {
	resource schema.GroupVersionResource
	object   *trace.Object
	gone     bool
	version  uint64
	at       time.Time
}

func (a *arrival) identity() identity { return identity{a.resource.GroupResource(), a.object.Key()} }

// queue is the changes that have arrived and not been reported.
type queue struct {
	pending []*arrival // by version
	last    uint64     // the latest version reported
	broken  int        // streams that are between watches

	blind      bool   // subscribers have been told of a gap
	blindUntil uint64 // the version at which it closes
}

func (q *queue) push(a *arrival) {
	i, _ := slices.BinarySearchFunc(q.pending, a.version+1, func(p *arrival, v uint64) int { return cmp.Compare(p.version, v) })
	q.pending = slices.Insert(q.pending, i, a)
}

// release reports the changes whose turn has come, and says whether any still wait.
func (f *Feed) release() (waiting bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.progressed()
	for len(f.pending) > 0 && f.mayRelease(f.pending[0]) {
		next := f.pending[0]
		f.pending[0], f.pending = nil, f.pending[1:]
		if f.broken > 0 && next.version > f.last+1 {
			f.openGap(next.version)
		}
		f.last = max(f.last, next.version)
		f.report(next)
	}
	if f.blind && f.broken == 0 && (len(f.pending) == 0 || f.pending[0].version > f.blindUntil) {
		f.blind, f.last = false, max(f.last, f.blindUntil)
		f.tell(trace.Change{Type: trace.Resynced})
	}
	return len(f.pending) > 0
}

func (f *Feed) mayRelease(a *arrival) bool {
	switch waited := time.Since(a.at); {
	case waited > longPatience:
		return true
	case f.ledger.mayBeWriting(a):
		return false
	case a.version <= max(f.last+1, f.blindUntil):
		return true
	default:
		return waited > patience && f.broken == 0 && !f.ledger.owes(f.last, a)
	}
}

func (f *Feed) openGap(until uint64) {
	f.blindUntil = max(f.blindUntil, until)
	if !f.blind {
		f.blind = true
		f.tell(trace.Change{Type: trace.Gap})
	}
}

func (f *Feed) report(a *arrival) {
	id := a.identity()
	stored, exists := f.objects[id]
	if exists && stored.Meta().UID != a.object.Meta().UID { // Its deletion fell into a gap.
		f.tell(trace.Change{Type: trace.Deleted, Actor: unknownActor, Object: stored.Object, Previous: stored.Object})
		stored, exists = Stored{}, false
	}
	change := trace.Change{Type: trace.Modified, Object: a.object, Previous: stored.Object}
	actor, ours := f.ledger.author(a, stored)
	change.Actor = actor
	if !exists {
		change.Type, stored = trace.Added, Stored{Resource: a.resource, Ours: ours, born: a.version}
	}
	stored.Object, stored.lastActor = a.object, actor
	f.objects[id] = stored
	if a.gone {
		change.Type = trace.Deleted
		delete(f.objects, id)
	}
	f.tell(change)
	if a.object.GroupKind() == apiextensionsv1.Kind("CustomResourceDefinition") && !a.gone {
		f.followDefinition(trace.As[apiextensionsv1.CustomResourceDefinition](a.object))
	}
}

func (f *Feed) tell(change trace.Change) {
	for receive := range f.subscribers {
		(*receive)(change)
	}
}
