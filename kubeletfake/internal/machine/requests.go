package machine

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
)

// Requests is what a pod needs of the API. Each is asked for until the driver says that it was done.
type Requests struct {
	// Status is to be written over that of [Pod.API]; then call [Pod.Stored].
	Status *corev1.PodStatus
	// Delete is to be done with no grace; then call [Pod.Deleted].
	Delete bool
	// Sources are to be read; then call [Pod.Found].
	Sources []Source
}

// None reports whether nothing is asked for.
func (r Requests) None() bool { return r.Status == nil && !r.Delete && r.Sources == nil }

type outbox struct {
	deleted bool
	sources []Source
	onFound func(Contents)
	events  eventLog
}

// Requests returns what the pod needs of the API now.
func (p *Pod) Requests() Requests {
	a := p.agent
	if a == nil {
		return Requests{}
	}
	r := Requests{Sources: a.sources}
	if p.removed {
		return r
	}
	if a.unwritten {
		if r.Status = a.merged(); equality.Semantic.DeepEqual(r.Status, &p.api.Status) {
			r.Status, a.unwritten, a.stored = nil, false, &p.api.Status
		}
	}
	graceful := p.api.DeletionTimestamp != nil && ptr.Deref(p.api.DeletionGracePeriodSeconds, 1) > 0
	r.Delete = graceful && a.state == finished && !a.unwritten && !a.deleted
	return r
}

// Stored says what the API made of a status that was asked for. Pass the same version to Update
// too, unless a newer one was seen.
func (p *Pod) Stored(status *corev1.PodStatus) {
	if a := p.agent; a != nil && a.status != nil {
		a.stored, a.unwritten = status, false
		a.watchDrift()
	}
}

// Deleted says that the pod was deleted as asked.
func (p *Pod) Deleted() {
	if a := p.agent; a != nil {
		a.deleted = true
	}
}

// Found answers a request for Sources.
func (p *Pod) Found(now time.Time, contents Contents) {
	p.setClock(now)
	if a := p.agent; a != nil && a.onFound != nil {
		then := a.onFound
		a.sources, a.onFound = nil, nil
		a.after(0, func() { then(contents) })
	}
}

func (a *agent) lookUp(all needs, then func(Contents)) {
	if len(all) == 0 {
		then(nil)
		return
	}
	a.sources, a.onFound = nil, then
	for _, n := range all {
		if !slices.Contains(a.sources, n.Source) {
			a.sources = append(a.sources, n.Source)
		}
	}
}
