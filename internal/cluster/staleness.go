package cluster

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/sim/trace"
)

// staleness is what the watch faults on one name of a resource have set.
type staleness struct {
	lag         time.Duration
	held        bool
	exempt      []string // resources released from a wider hold
	lagged, hid []*Armed // marked when an event is first delayed, or withheld
}

func (f *faults) armWatch(fault WatchFault) *Armed {
	return f.arm(fault.After, false, func(armed *Armed) {
		f.mu.Lock()
		defer f.mu.Unlock()
		defer f.changed()
		if fault.Release != "" {
			armed.fired.Store(f.release(fault.Resource, fault.Release))
			return
		}
		if f.stale[fault.Resource] == nil {
			f.stale[fault.Resource] = &staleness{}
		}
		if s := f.stale[fault.Resource]; fault.Hold {
			s.held, s.exempt, s.hid = true, nil, append(s.hid, armed)
		} else {
			s.lag, s.lagged = fault.Lag, append(s.lagged, armed)
		}
	})
}

// release ends the holds on a resource, or on all, and reports whether there was one.
func (f *faults) release(name string, how Release) bool {
	var held []*stream
	for _, s := range f.streams {
		if s.held() && namesResource(name, s.resource) {
			held = append(held, s)
		}
	}
	released := false
	for key, s := range f.stale {
		if !s.held {
			continue
		}
		holds := func(resource schema.GroupResource) bool { return namesResource(key, resource) && s.holds(resource) }
		ends := name == key || namesResource(name, schema.ParseGroupResource(key))
		if !ends { // the hold may be wider than the release
			frees := slices.ContainsFunc(f.watched, func(r schema.GroupResource) bool { return holds(r) && namesResource(name, r) })
			s.exempt, released = append(s.exempt, name), released || frees
			ends = frees && key != "" && !slices.ContainsFunc(f.watched, holds)
		}
		if ends {
			s.held, s.hid, released = false, nil, true
		}
	}
	if !released {
		return false
	}
	f.journal.addFault(trace.Fault{Kind: "watch/release", Object: name, Detail: string(how)})
	for _, s := range held {
		if how == ReleaseLatest {
			s.expire()
		}
	}
	return true
}

// delay returns how far behind a resource's watches run.
func (f *faults) delay(resource schema.GroupResource) (lag time.Duration, held bool) {
	for key, s := range f.stale {
		if namesResource(key, resource) {
			lag, held = max(lag, s.lag), held || s.holds(resource)
		}
	}
	return lag, held
}

func (s *staleness) holds(resource schema.GroupResource) bool {
	return s.held && !slices.ContainsFunc(s.exempt, func(name string) bool { return namesResource(name, resource) })
}

// noteDelayed records the faults that have just kept an event of a resource back.
func (f *faults) noteDelayed(resource schema.GroupResource) {
	for key, s := range f.stale {
		if !namesResource(key, resource) {
			continue
		}
		for _, armed := range s.lagged {
			armed.fired.Store(true)
			f.journal.addFaultOutOfTurn(trace.Fault{Kind: "watch/lag", Object: key, Detail: s.lag.String()})
		}
		s.lagged = nil
		if !s.holds(resource) {
			continue
		}
		for _, armed := range s.hid {
			armed.fired.Store(true)
			f.journal.addFaultOutOfTurn(trace.Fault{Kind: "watch/hold", Object: key})
		}
		s.hid = nil
	}
}
