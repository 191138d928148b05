package sim

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/podsim/podsim/sim/internal/turns"
	"github.com/podsim/podsim/sim/trace"
)

// Armed is a fault that has been set.
type Armed struct{ fired atomic.Bool }

// Fired reports whether the fault has had an effect.
func (a *Armed) Fired() bool { return a.fired.Load() }

// faults is what is set against the controller. It outlives the controller's restarts.
type faults struct {
	journal *journal
	gate    *turns.Gate
	// asController carries the controller's requests, and asRival a competing writer's.
	asController, asRival http.RoundTripper

	mu       sync.Mutex
	triggers []*trigger
	api      []*apiFault
	rivalry  int // competing writes so far
	made     map[Request]bool

	stale   map[string]*staleness // by resource; "" is all
	streams []*stream
	// deciding counts requests in flight that may set off a trigger. Until they
	// return nothing is delivered, or the controller could see their effect first.
	deciding int

	controllerDown, impaired bool
}

// A trigger does something once a request has succeeded.
type trigger struct {
	after        Request
	seen         int
	onController bool
	do           func()
}

type apiFault struct {
	APIFault
	left  int
	armed *Armed
}

type staleness struct {
	lag         time.Duration
	held        bool
	exempt      []string // resources released from a hold on all
	lagged, hid []*Armed // marked when an event is first delayed, or withheld
}

func newFaults(b backing) *faults {
	return &faults{
		journal: b.journal, gate: b.gate, stale: map[string]*staleness{}, made: map[Request]bool{},
		asController: asActor{trace.ActorController, b.asController},
		asRival:      asActor{trace.ActorRival, b.clients.transport},
	}
}

// arm calls do now, or once the request after has succeeded.
func (f *faults) arm(after *Request, onController bool, do func(*Armed)) *Armed {
	armed := &Armed{}
	if after == nil {
		do(armed)
		return armed
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.triggers = append(f.triggers, &trigger{after: *after, onController: onController, do: func() { do(armed) }})
	return armed
}

func (f *faults) armAPI(fault APIFault) *Armed {
	fault.Fault = cmp.Or(fault.Fault, Error)
	return f.arm(fault.After, false, func(armed *Armed) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.api = append(f.api, &apiFault{APIFault: fault, left: max(1, fault.Times), armed: armed})
	})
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
func (f *faults) release(resource string, how Release) bool {
	var held []*stream
	for _, s := range f.streams {
		if _, isHeld := f.delay(s.resource); isHeld && (resource == "" || resource == s.resource) {
			held = append(held, s)
		}
	}
	released := false
	for key, s := range f.stale {
		if s.held && (resource == "" || resource == key) {
			s.held, s.hid, released = false, nil, true
		}
	}
	if all := f.stale[""]; all != nil && all.held { // one resource leaves a hold on all
		all.exempt, released = append(all.exempt, resource), true
	}
	if !released {
		return false
	}
	f.journal.addFault(trace.Fault{Kind: "watch/release", Object: resource, Detail: string(how)})
	for _, s := range held {
		if how == ReleaseLatest {
			s.expire()
		}
	}
	return true
}

// delay returns how far behind a resource's watches run.
func (f *faults) delay(resource string) (lag time.Duration, held bool) {
	for _, key := range [...]string{"", resource} {
		if s := f.stale[key]; s != nil {
			lag, held = max(lag, s.lag), held || s.holds(resource)
		}
	}
	return lag, held
}

func (s *staleness) holds(resource string) bool {
	return s.held && !slices.Contains(s.exempt, resource)
}

// noteDelayed records the faults that have just kept an event of a resource back.
func (f *faults) noteDelayed(resource string) {
	for _, key := range [...]string{"", resource} {
		s := f.stale[key]
		if s == nil {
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

func (f *faults) clear(controllerToo bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.api = nil
	clear(f.stale)
	f.triggers = slices.DeleteFunc(f.triggers, func(t *trigger) bool { return controllerToo || !t.onController })
	f.changed()
}

func (f *faults) setControllerDown(down bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.controllerDown = down
	f.changed()
}

// changed wakes the watches, and records whether the controller's view is impaired.
func (f *faults) changed() {
	for _, s := range f.streams {
		s.changed.Broadcast()
	}
	impaired := f.controllerDown
	for _, s := range f.stale {
		impaired = impaired || s.held || s.lag > 0
	}
	if impaired == f.impaired {
		return
	}
	f.impaired = impaired
	entry := trace.Entry{Change: trace.Change{Type: trace.Restored}}
	if impaired {
		entry.Type = trace.Impaired
	}
	f.journal.add(entry)
}
