package verbs

import (
	"context"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

type apiFault = runspec.APIFault

// fewFailures is how many failed requests are left to run out by themselves.
const fewFailures = 3

func init() {
	define(verb[apiFault]{
		name: "api", help: "Fails the controller's next matching requests.",
		removesNothing: true, onController: true,
		check: func(c Checker, at yamlfile.Path, f *apiFault) {
			c.Resource(at, f.Resource)
			reads := f.Verb == runspec.Get || f.Verb == runspec.List || f.Verb == runspec.Watch
			c.Conflict(reads && f.Fault == runspec.Conflict, at, "verb: "+string(f.Verb), "fault: conflict")
			checkRequests(c, at, f.After)
		},
		play: func(_ context.Context, r *Run, f *apiFault) error {
			return r.arm(Armed{Armed: r.Cluster.FaultAPI(*f), Idle: noMatchingRequest, NeedsRequest: true})
		},
		faults: apiFaults,
		undo: func(f *apiFault) []Step {
			if f.Times <= fewFailures {
				return nil
			}
			return []Step{{Clear: &Clear{}}}
		},
		simpler: func(f apiFault) []apiFault {
			return []apiFault{
				with(f, func(f *apiFault) { f.After = nil }),
				with(f, func(f *apiFault) { f.Times = 0 }),
				with(f, func(f *apiFault) { f.Fault = runspec.Error }),
			}
		},
		effect: func(f trace.Fault) Effect {
			verb, _, _ := strings.Cut(f.Detail, " ")
			return Effect{FailsRequest: true, FailsRead: verb == string(runspec.List) || verb == string(runspec.Watch)}
		},
	})
}

func apiFaults(k *Knowledge) []Fault {
	of := func(failure runspec.Failure, weight int) Fault {
		return Fault{Name: "api/" + string(failure), Weight: weight, SoakWeight: 8, Early: true, Draw: drawing(func(d Dice) Step {
			request := Choose(d, "request", k.requestsFor(failure)...)
			f := apiFault{Verb: request.Verb, Resource: request.Resource, Fault: failure}
			if !k.Brief {
				f.Times = Choose(d, "times", 0, 0, 0, 2, 3, 12)
			}
			f.After = k.drawAfter(d, 3)
			return Step{API: &f}
		})}
	}
	return []Fault{
		of(runspec.Error, 2), of(runspec.Conflict, 2), of(runspec.LostResponse, 2), of(runspec.Throttle, 1), of(runspec.Timeout, 1),
	}
}

// requestsFor returns the requests that are worth failing in some way, each as often as it is to be drawn.
func (k *Knowledge) requestsFor(failure runspec.Failure) []runspec.Request {
	writes := append([]runspec.Request{anyWrite}, k.Writes...)
	switch failure {
	case runspec.Conflict:
		anyUpdate := runspec.Request{Verb: runspec.Update}
		var requests []runspec.Request
		for _, write := range k.Writes {
			switch {
			case write.Verb == runspec.Create: // nobody else would create the controller's own objects
			case slices.Contains(k.Conflictable, write):
				requests = append(requests, write)
			default: // it carries no version, so another update is failed in its place
				requests = append(requests, anyUpdate)
			}
		}
		return append(requests, anyUpdate)
	case runspec.LostResponse: // a read that is lost has no effect, and so adds nothing to an error
		return writes
	default:
		return slices.Concat(writes, k.Writes, k.Reads)
	}
}
