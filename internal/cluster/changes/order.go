package changes

import (
	"cmp"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/sim/trace"
)

const (
	// unknownVersionWait is how long a change waits for earlier versions that may not exist: the API server
	// also uses etcd for things that no watch shows.
	unknownVersionWait = 500 * time.Millisecond
	// knownWriteWait is how long it waits for something that is known to be on its way.
	knownWriteWait = 20 * time.Second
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
	broken  int        // resources that are between watches

	inGap  bool   // subscribers have been told of a gap
	gapEnd uint64 // the version at which it closes
}

func (q *queue) push(a *arrival) {
	i, _ := slices.BinarySearchFunc(q.pending, a.version+1, func(p *arrival, v uint64) int { return cmp.Compare(p.version, v) })
	q.pending = slices.Insert(q.pending, i, a)
}

// release reports the changes whose turn has come, and says whether any still wait.
func (c *Watcher) release() (waiting bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.progressed()
	for len(c.pending) > 0 && c.mayRelease(c.pending[0]) {
		next := c.pending[0]
		c.pending[0], c.pending = nil, c.pending[1:]
		if c.broken > 0 && next.version > c.last+1 {
			c.openGap(next.version)
		}
		c.last = max(c.last, next.version)
		c.report(next)
	}
	if c.inGap && c.broken == 0 && (len(c.pending) == 0 || c.pending[0].version > c.gapEnd) {
		c.inGap, c.last = false, max(c.last, c.gapEnd)
		c.publish(trace.Change{Type: trace.Resynced})
	}
	return len(c.pending) > 0
}

func (c *Watcher) mayRelease(a *arrival) bool {
	switch waited := time.Since(a.at); {
	case waited > knownWriteWait:
		return true
	case c.writeLog.mayBeWriting(a):
		return false
	case a.version <= max(c.last+1, c.gapEnd):
		return true
	default:
		return waited > unknownVersionWait && c.broken == 0 && !c.writeLog.expectsBetween(c.last, a)
	}
}

func (c *Watcher) openGap(until uint64) {
	c.gapEnd = max(c.gapEnd, until)
	if !c.inGap {
		c.inGap = true
		c.publish(trace.Change{Type: trace.Gap})
	}
}

func (c *Watcher) report(a *arrival) {
	id := a.identity()
	stored, exists := c.objects[id]
	if exists && stored.Meta().UID != a.object.Meta().UID { // Its deletion fell into a gap.
		c.publish(trace.Change{Type: trace.Deleted, Actor: unknownActor, Object: stored.Object, Previous: stored.Object})
		stored, exists = Stored{}, false
	}
	change := trace.Change{Type: trace.Modified, Object: a.object, Previous: stored.Object}
	actor, ours := c.writeLog.author(a, stored)
	change.Actor = actor
	if !exists {
		change.Type, stored = trace.Added, Stored{Resource: a.resource, Ours: ours, firstVersion: a.version}
	}
	stored.Object, stored.lastActor = a.object, actor
	c.objects[id] = stored
	if a.gone {
		change.Type = trace.Deleted
		delete(c.objects, id)
	}
	c.publish(change)
	if a.object.GroupKind() == apiextensionsv1.Kind("CustomResourceDefinition") && !a.gone {
		c.followDefinition(trace.As[apiextensionsv1.CustomResourceDefinition](a.object))
	}
}

func (c *Watcher) publish(change trace.Change) {
	for receive := range c.subscribers {
		(*receive)(change)
	}
}
