package faults

import (
	"slices"
	"sync"

	"github.com/podsim/podsim/internal/runspec"
)

// A trigger sets a fault going once a request has succeeded.
type trigger struct {
	after runspec.Request
	seen  int
	// onController is set if the fault stops or starts the controller.
	onController bool
	do           func()
}

func (t *trigger) awaits(c call) bool { return c.matches(t.after.Verb, t.after.Resource) }

// triggers holds the faults that wait for their After.
type triggers struct {
	mu      sync.Mutex
	waiting []*trigger
}

// arm calls do now, or once the request after has succeeded.
func (ts *triggers) arm(after *runspec.Request, onController bool, do func(*Armed)) *Armed {
	armed := &Armed{}
	if after == nil {
		do(armed)
		return armed
	}
	armed.explain(`the request that "after" waits for never succeeded`)
	if after.Nth > 1 {
		armed.explain(`fewer than %d of the requests that "after" waits for succeeded`, after.Nth)
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.waiting = append(ts.waiting, &trigger{after: *after, onController: onController, do: func() {
		armed.whyUnfired.Store(nil)
		do(armed)
	}})
	return armed
}

// mayAwait reports whether a call that is yet to be sent could count towards a trigger.
func (ts *triggers) mayAwait(c call) bool {
	c.creates = c.applies || c.verb == runspec.Update // Only the answer will tell.
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.ContainsFunc(ts.waiting, func(t *trigger) bool { return t.awaits(c) })
}

// noteSuccess sets off the triggers whose request this was.
func (ts *triggers) noteSuccess(c call) {
	var due []*trigger
	ts.mu.Lock()
	ts.waiting = slices.DeleteFunc(ts.waiting, func(t *trigger) bool {
		if !t.awaits(c) {
			return false
		}
		if t.seen++; t.seen >= t.after.Nth {
			due = append(due, t)
		}
		return t.seen >= t.after.Nth
	})
	ts.mu.Unlock()
	for _, t := range due {
		t.do()
	}
}

func (ts *triggers) clear(controllerToo bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.waiting = slices.DeleteFunc(ts.waiting, func(t *trigger) bool { return controllerToo || !t.onController })
}
