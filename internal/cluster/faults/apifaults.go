package faults

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// An apiFault is an [runspec.APIFault] with uses left, which requests claim.
type apiFault struct {
	runspec.APIFault
	left  int
	armed *Armed
}

func (a *apiFault) awaits(c call) bool { return a.left > 0 && c.matches(a.Verb, a.Resource) }

// noteOtherGroup explains a call that has the right resource in the wrong group. The list of requests shows no groups.
func (a *apiFault) noteOtherGroup(c call) {
	name, _, _ := strings.Cut(a.Resource, "/")
	if named := schema.ParseGroupResource(name); named.Resource == c.resource && !namesResource(name, c.groupResource()) {
		a.armed.explain("the controller asked for %s, not %s", c.groupResource(), named)
	}
}

// apiFaults holds the API faults that are in force, and what the controller has asked for.
type apiFaults struct {
	journal *journal.Journal

	mu     sync.Mutex
	active []*apiFault
	// seen holds each sort of request so far, and whether one of them could have met a conflict.
	seen   map[runspec.Request]bool
	writes []runspec.Request
}

// keptWrites bounds the memory of a long run.
const keptWrites = 1000

func (f *apiFaults) noteWrite(c call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.writes) < keptWrites {
		f.writes = append(f.writes, runspec.Request{Verb: c.verb, Resource: c.fullResource()})
	}
}

func (f *apiFaults) add(fault runspec.APIFault, armed *Armed) {
	fault.Fault = cmp.Or(fault.Fault, runspec.Error)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.active = append(f.active, &apiFault{APIFault: fault, left: max(1, fault.Times), armed: armed})
}

func (f *apiFaults) clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.active = nil
}

// claim takes one use of the first fault that matches a call and can fail it, if any does.
func (f *apiFaults) claim(c call) *apiFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	request := runspec.Request{Verb: c.verb, Resource: c.fullResource()}
	f.seen[request] = f.seen[request] || c.whyNoConflict() == ""
	for _, fault := range f.active {
		if !fault.awaits(c) {
			fault.noteOtherGroup(c)
			continue
		}
		if fault.Fault == runspec.Conflict {
			if why := c.whyNoConflict(); why != "" {
				if c.isWrite() {
					fault.armed.explain("%q cannot conflict: %s", c, why)
				}
				continue
			}
		}
		fault.left--
		return fault
	}
	return nil
}

// endClaim records that the fault has fired, or else gives the use back.
func (f *apiFaults) endClaim(fault *apiFault, c call, fired bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !fired {
		fault.left++
		why := "%q did not succeed, so there was no response to lose"
		if fault.Fault == runspec.Conflict {
			why = "no competing write made the server refuse %q"
		}
		fault.armed.explain(why, c)
		return
	}
	fault.armed.fired.Store(true)
	f.journal.AddFault(trace.Fault{Kind: "api/" + string(fault.Fault), Detail: c.String()})
}

// awaitsCreation reports whether a fault would match a call only if that created its object.
func (f *apiFaults) awaitsCreation(c call) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	c.creates = true
	return slices.ContainsFunc(f.active, func(fault *apiFault) bool { return fault.Verb == runspec.Create && fault.awaits(c) })
}

// noteCreation counts a call that made its object as a create, whatever its verb.
func (f *apiFaults) noteCreation(c call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if request := (runspec.Request{Verb: runspec.Create, Resource: c.fullResource()}); !f.seen[request] {
		f.seen[request] = false
	}
}

func (f *apiFaults) requests(conflictableOnly bool) (requests []runspec.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for request, conflictable := range f.seen {
		if conflictable || !conflictableOnly {
			requests = append(requests, request)
		}
	}
	slices.SortFunc(requests, func(a, b runspec.Request) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Verb, b.Verb))
	})
	return requests
}
