package faults

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// A watchRule is what the watch faults that give one resource name have set.
type watchRule struct {
	lag    time.Duration
	held   bool
	exempt []string // resources released from a wider hold
	// These fire when an event is first delayed, or withheld.
	unfiredLags, unfiredHolds []*Armed
}

// staleness says when watch events may be delivered. Its users hold its mutex, which also guards the streams' buffers.
type staleness struct {
	journal *journal.Journal

	mu      sync.Mutex
	rules   map[string]*watchRule // by the name that the fault gives its resource; "" is all
	watched []schema.GroupResource
	pauses  int // nothing is delivered while there are any
}

// add puts a lag or a hold in force.
func (s *staleness) add(fault runspec.WatchFault, armed *Armed) {
	if s.rules[fault.Resource] == nil {
		s.rules[fault.Resource] = &watchRule{}
	}
	if rule := s.rules[fault.Resource]; fault.Hold {
		rule.held, rule.exempt, rule.unfiredHolds = true, nil, append(rule.unfiredHolds, armed)
	} else {
		rule.lag, rule.unfiredLags = fault.Lag, append(rule.unfiredLags, armed)
	}
}

// inForce reports whether some lag or hold is in force.
func (s *staleness) inForce() bool {
	for _, rule := range s.rules {
		if rule.held || rule.lag > 0 {
			return true
		}
	}
	return false
}

// release ends the holds on a resource, or on all, and reports whether there was one.
func (s *staleness) release(name string) bool {
	released := false
	for key, rule := range s.rules {
		if !rule.held {
			continue
		}
		holds := func(resource schema.GroupResource) bool { return namesResource(key, resource) && rule.holds(resource) }
		ends := name == key || namesResource(name, schema.ParseGroupResource(key))
		if !ends { // the hold may be wider than the release
			frees := slices.ContainsFunc(s.watched, func(r schema.GroupResource) bool { return holds(r) && namesResource(name, r) })
			rule.exempt, released = append(rule.exempt, name), released || frees
			ends = frees && key != "" && !slices.ContainsFunc(s.watched, holds)
		}
		if ends {
			rule.held, rule.unfiredHolds, released = false, nil, true
		}
	}
	return released
}

// delay returns how far behind a resource's watches run.
func (s *staleness) delay(resource schema.GroupResource) (lag time.Duration, held bool) {
	for key, rule := range s.rules {
		if namesResource(key, resource) {
			lag, held = max(lag, rule.lag), held || rule.holds(resource)
		}
	}
	return lag, held
}

func (rule *watchRule) holds(resource schema.GroupResource) bool {
	return rule.held && !slices.ContainsFunc(rule.exempt, func(name string) bool { return namesResource(name, resource) })
}

// noteDelayed records the faults that have just kept an event of a resource back.
func (s *staleness) noteDelayed(resource schema.GroupResource) {
	for key, rule := range s.rules {
		if !namesResource(key, resource) {
			continue
		}
		for _, armed := range rule.unfiredLags {
			armed.fired.Store(true)
			s.journal.AddFaultOutOfTurn(trace.Fault{Kind: "watch/lag", Object: key, Detail: rule.lag.String()})
		}
		rule.unfiredLags = nil
		if !rule.holds(resource) {
			continue
		}
		for _, armed := range rule.unfiredHolds {
			armed.fired.Store(true)
			s.journal.AddFaultOutOfTurn(trace.Fault{Kind: "watch/hold", Object: key})
		}
		rule.unfiredHolds = nil
	}
}
