package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/turns"
	"github.com/podsim/podsim/sim/trace"
)

// Armed is a fault that has been set.
type Armed struct {
	fired atomic.Bool
	// missed says why it has not fired, if more is known than that no request matched.
	missed atomic.Pointer[string]
}

// Fired reports whether the fault has had an effect.
func (a *Armed) Fired() bool { return a.fired.Load() }

// WhyUnfired says what kept the fault from firing: its After has not come, or the requests
// that matched could not fail in that way. It is "" if the fault fired, or if nothing matched.
func (a *Armed) WhyUnfired() string {
	if why := a.missed.Load(); why != nil && !a.Fired() {
		return *why
	}
	return ""
}

// faults is what is set against the controller. It outlives the controller's restarts.
type faults struct {
	journal *journal
	gate    *turns.Gate
	// asController carries the controller's requests, and asRival a competing writer's.
	asController, asRival http.RoundTripper
	// asTwin is a competing writer that may do only what the controller may.
	asTwin http.RoundTripper

	mu       sync.Mutex
	triggers []*trigger
	api      []*apiFault
	rivalry  int // competing writes so far
	// made holds each sort of request so far, and whether one of them could have met a conflict.
	made    map[Request]bool
	watched []schema.GroupResource

	stale   map[string]*staleness // by the name that the fault gives its resource; "" is all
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

func (t *trigger) awaits(c call) bool { return c.matches(t.after.Verb, t.after.Resource) }

func newFaults(b backing) *faults {
	return &faults{
		journal: b.journal, gate: b.gate, stale: map[string]*staleness{}, made: map[Request]bool{},
		asController: asActor{trace.ActorController, b.asController},
		asRival:      asActor{trace.ActorRival, b.clients.transport},
		asTwin:       asActor{trace.ActorRival, b.asController},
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
	armed.missed.Store(new(`the request that "after" waits for never succeeded`))
	if after.Nth > 1 {
		armed.missed.Store(new(fmt.Sprintf(`fewer than %d of the requests that "after" waits for succeeded`, after.Nth)))
	}
	f.triggers = append(f.triggers, &trigger{after: *after, onController: onController, do: func() {
		armed.missed.Store(nil)
		do(armed)
	}})
	return armed
}

// beginCall returns what to call with the outcome, to set off the triggers that wait for it.
func (f *faults) beginCall(sent call) func(answered call, succeeded bool) {
	sent.creates = sent.applies || sent.verb == Update // only the answer will tell
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.ContainsFunc(f.triggers, func(t *trigger) bool { return t.awaits(sent) }) {
		return func(call, bool) {}
	}
	f.deciding++
	return func(answered call, succeeded bool) {
		var due []*trigger
		f.mu.Lock()
		f.triggers = slices.DeleteFunc(f.triggers, func(t *trigger) bool {
			if !succeeded || !t.awaits(answered) {
				return false
			}
			if t.seen++; t.seen >= t.after.Nth {
				due = append(due, t)
			}
			return t.seen >= t.after.Nth
		})
		f.mu.Unlock()
		for _, t := range due {
			t.do()
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.deciding--
		f.changed()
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
