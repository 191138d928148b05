package checks

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/sim/trace"
)

// A snapshot is a run at one moment.
type snapshot struct {
	at      time.Duration
	entries int
	// quiet is for how long nothing that it shows had changed.
	quiet    time.Duration
	subjects []*subject

	pods      []placedPod
	struck    []types.UID
	faults    faultTimes
	lastOrder time.Duration
}

// A subject is a life up to a snapshot, with its aspects then.
type subject struct {
	*life
	aspects aspects
	// podsMade counts those that never started too.
	podsMade int
	// children names all that it has had.
	children []string
}

// hasChildWith reports whether an aspect is a field of something that the subject has had.
func (s *subject) hasChildWith(at aspect) bool {
	return slices.ContainsFunc(s.children, func(name string) bool { return strings.HasPrefix(at.what, name+" ") })
}

func (h *history) snapshot(entries []trace.Entry, now time.Duration) *snapshot {
	h.read(entries)
	s := &snapshot{at: now, entries: len(entries), quiet: now - h.lastChange, faults: h.faults, lastOrder: h.lastOrder}
	s.pods, s.struck = h.pods, h.struck
	mask := h.newMask()
	for i, l := range h.lives {
		owned := h.unscheduled(h.world.EverOwned(l.object.Meta().UID))
		for _, uid := range h.loose {
			if o, _ := h.world.Last(uid); i == 0 && len(h.world.Owners(uid)) == 0 {
				owned = append(owned, o)
			}
		}
		sofar := *l
		sofar.states = slices.Clone(l.states)
		var children []string
		for _, o := range owned {
			children = append(children, o.String())
		}
		s.subjects = append(s.subjects, &subject{&sofar, h.aspectsOf(l, owned, mask), countPods(owned).all(), children})
	}
	return s
}

// counterpart returns nil if the run has no subject of that name.
func (s *snapshot) counterpart(of *subject) *subject {
	if i := slices.IndexFunc(s.subjects, func(other *subject) bool { return other.name == of.name }); i >= 0 {
		return s.subjects[i]
	}
	return nil
}

// lasting returns the subjects that exist and are not being deleted.
func (s *snapshot) lasting() []*subject {
	goes := func(o *subject) bool { return !o.exists || o.object.Meta().DeletionTimestamp != nil }
	return slices.DeleteFunc(slices.Clone(s.subjects), goes)
}

// restAfter is how long a run must have stood still to be at rest.
const restAfter = 2 * time.Minute
