package faults

import (
	"net/http"
	"slices"

	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// Options connect an [Injector] to its run.
type Options struct {
	Journal *journal.Journal
	// Gate is nil on a real clock.
	Gate *ordering.Gate
	// WholeReconciles lets all requests but watches pass the gate.
	WholeReconciles bool
	// AsController reaches the API server with the controller's credentials, and AsAdmin with an administrator's.
	AsController, AsAdmin http.RoundTripper
	// User is the controller's, and Namespace the scenario's.
	User, Namespace string
}

// An Injector holds the faults that are armed against the controller. It outlives the controller's restarts.
type Injector struct {
	gate            *ordering.Gate
	wholeReconciles bool
	server          http.RoundTripper // as the controller

	triggers   triggers
	api        apiFaults
	watches    watches
	competitor competitor
	denials    *denials
}

// New returns an injector with nothing armed.
func New(o Options) *Injector {
	denied := &denials{next: o.AsController, journal: o.Journal, account: o.User, namespace: o.Namespace}
	return &Injector{
		gate: o.Gate, wholeReconciles: o.WholeReconciles, server: clients.AsActor(trace.ActorController, denied), denials: denied,
		api:     apiFaults{journal: o.Journal, seen: map[runspec.Request]bool{}},
		watches: watches{staleness: staleness{journal: o.Journal, rules: map[string]*watchRule{}}, gate: o.Gate},
		competitor: competitor{
			asAdmin: clients.AsActor(trace.ActorRival, o.AsAdmin), asController: clients.AsActor(trace.ActorRival, o.AsController),
		},
	}
}

// ArmAPI arms a fault on the controller's requests.
func (f *Injector) ArmAPI(fault runspec.APIFault) *Armed {
	return f.triggers.arm(fault.After, false, func(armed *Armed) { f.api.add(fault, armed) })
}

// ArmWatch makes the controller's cache stale, or ends a hold.
func (f *Injector) ArmWatch(fault runspec.WatchFault) *Armed {
	return f.triggers.arm(fault.After, false, func(armed *Armed) { f.watches.apply(fault, armed) })
}

// ArmController calls act now, or once the request after has succeeded. act reports whether it had anything to do.
func (f *Injector) ArmController(after *runspec.Request, act func() bool) *Armed {
	return f.triggers.arm(after, true, func(armed *Armed) { armed.fired.Store(act()) })
}

// Clear lifts the API and watch faults.
func (f *Injector) Clear() { f.clear(false) }

// ClearAll also drops the stops and starts of the controller that still wait for a request.
func (f *Injector) ClearAll() { f.clear(true) }

func (f *Injector) clear(controllerToo bool) {
	f.triggers.clear(controllerToo)
	f.api.clear()
	f.watches.clear()
}

// SetControllerDown says whether the controller is stopped, which the trace records as it does a stale cache.
func (f *Injector) SetControllerDown(down bool) {
	if down {
		f.denials.forgetSingle()
	}
	f.watches.setControllerDown(down)
}

// SetCallHangs says whether a fault holds one of the controller's calls to a pod or a host, which the trace records likewise.
func (f *Injector) SetCallHangs(hangs bool) { f.watches.update(func() { f.watches.callHangs = hangs }) }

// Requests returns each verb and resource that the controller has asked for so far, sorted.
func (f *Injector) Requests() []runspec.Request { return f.api.requests(false) }

// Writes returns the controller's first writes that have succeeded, in order. Events and Leases are left out.
func (f *Injector) Writes() []runspec.Request {
	f.api.mu.Lock()
	defer f.api.mu.Unlock()
	return slices.Clone(f.api.writes)
}

// ConflictableRequests returns those of the requests that a conflict could have failed.
func (f *Injector) ConflictableRequests() []runspec.Request { return f.api.requests(true) }
