package verbs

import (
	"strings"
	"sync"

	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// An Outage is a set of things that are wrong with a node.
type Outage uint8

// What can be wrong with a node.
const (
	KubeletStopped Outage = 1 << iota
	RuntimeStopped
	Cordoned
	ShortOfMemory
	ShortOfDisk
	ShortOfPIDs

	// UnderPressure is any shortage for which a kubelet evicts.
	UnderPressure = ShortOfMemory | ShortOfDisk | ShortOfPIDs
	// Frozen is what makes the statuses of a node's pods stand still.
	Frozen = KubeletStopped | RuntimeStopped
)

// An Effect is what a fault in a trace leaves in force.
type Effect struct {
	// Undoes says that it is no fault itself, but the end of one.
	Undoes bool
	// FailsRequest says that the controller has reason to back off.
	FailsRequest bool
	// FailsRead says that the request was a list or a watch, so that an informer may back off too.
	FailsRead bool
	// BeginsOutage says that more requests fail unrecorded, until the controller is back.
	BeginsOutage bool
	// Begins and Ends are outages of the fault's object, which is a node.
	Begins, Ends Outage
}

// EffectOf looks a fault up by its verb. One that this release does not know has no effect.
func EffectOf(fault trace.Fault) Effect {
	if fault.Kind == webhooks.UnreachableFault { // It follows from other faults, and has no verb.
		return Effect{FailsRequest: true, BeginsOutage: true}
	}
	name, _, _ := strings.Cut(fault.Kind, "/")
	if at, found := search(name); found && table[at].effect != nil {
		return table[at].effect(fault)
	}
	return Effect{}
}

// Outages follows what is wrong with each node. The zero value is ready, and safe for concurrent use.
type Outages struct {
	mu       sync.Mutex
	byObject map[string]Outage
}

// Observe takes in a fault that has fired.
func (o *Outages) Observe(fault trace.Fault) {
	effect := EffectOf(fault)
	if effect.Begins|effect.Ends == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byObject == nil {
		o.byObject = map[string]Outage{}
	}
	o.byObject[fault.Object] = o.byObject[fault.Object]&^effect.Ends | effect.Begins
}

// Has reports whether a node has any of some outages.
func (o *Outages) Has(node string, outages Outage) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byObject[nodeInTrace(node)]&outages != 0
}

func nodeInTrace(name string) string { return "Node/" + name }
