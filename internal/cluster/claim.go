package cluster

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/sim/trace"
)

// An apiFault is an [APIFault] with uses left, which requests claim.
type apiFault struct {
	APIFault
	left  int
	armed *Armed
}

func (f *faults) armAPI(fault APIFault) *Armed {
	fault.Fault = cmp.Or(fault.Fault, Error)
	return f.arm(fault.After, false, func(armed *Armed) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.api = append(f.api, &apiFault{APIFault: fault, left: max(1, fault.Times), armed: armed})
	})
}

func (f *apiFault) awaits(c call) bool { return f.left > 0 && c.matches(f.Verb, f.Resource) }

// noteOtherGroup explains a miss that the list of requests, which shows no groups, would not.
func (f *apiFault) noteOtherGroup(c call) {
	name, _, _ := strings.Cut(f.Resource, "/")
	if named := schema.ParseGroupResource(name); named.Resource == c.resource && !namesResource(name, c.groupResource()) {
		f.armed.missed.Store(new(fmt.Sprintf("the controller asked for %s, not %s", c.groupResource(), named)))
	}
}

// claim takes one use of the first fault that matches a call and can fail it, if any does.
func (f *faults) claim(c call) *apiFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	made := Request{Verb: c.verb, Resource: c.fullResource()}
	f.made[made] = f.made[made] || c.whyNoConflict() == ""
	for _, fault := range f.api {
		if !fault.awaits(c) {
			fault.noteOtherGroup(c)
			continue
		}
		if fault.Fault == Conflict {
			if why := c.whyNoConflict(); why != "" {
				if c.isWrite() {
					fault.armed.missed.Store(new(fmt.Sprintf("%q cannot conflict: %s", c, why)))
				}
				continue
			}
		}
		fault.left--
		return fault
	}
	return nil
}

func (f *faults) settleClaim(fault *apiFault, c call, fired bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !fired {
		fault.left++
		why := "%q did not succeed, so there was no response to lose"
		if fault.Fault == Conflict {
			why = "no competing write made the server refuse %q"
		}
		fault.armed.missed.Store(new(fmt.Sprintf(why, c)))
		return
	}
	fault.armed.fired.Store(true)
	f.journal.addFault(trace.Fault{Kind: "api/" + string(fault.Fault), Detail: c.String()})
}

// awaitsCreation reports whether a fault would match a call only if that created its object.
func (f *faults) awaitsCreation(c call) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	c.creates = true
	return slices.ContainsFunc(f.api, func(fault *apiFault) bool { return fault.Verb == Create && fault.awaits(c) })
}

// isAbsent reports whether there is no object at a request's path.
func (f *faults) isAbsent(req *http.Request) bool {
	get := withBody(req.Clone(req.Context()), nil)
	get.Method, get.URL.RawQuery, get.Header = http.MethodGet, "", http.Header{}
	return statusCodeOf(f.asRival, get) == http.StatusNotFound
}

// statusCodeOf sends a request, and returns 0 if there is no answer.
func statusCodeOf(transport http.RoundTripper, req *http.Request) int {
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

// noteCreation counts a call that made its object as a create, whatever its verb.
func (f *faults) noteCreation(c call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if made := (Request{Verb: Create, Resource: c.fullResource()}); !f.made[made] {
		f.made[made] = false
	}
}

func (f *faults) requests(conflictableOnly bool) (requests []Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for request, conflictable := range f.made {
		if conflictable || !conflictableOnly {
			requests = append(requests, request)
		}
	}
	slices.SortFunc(requests, func(a, b Request) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Verb, b.Verb))
	})
	return requests
}
