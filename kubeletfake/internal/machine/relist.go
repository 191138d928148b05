package machine

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
)

// snapshot is the runtime as it was at one instant.
type snapshot struct {
	// containers has the newest first.
	containers []container
	sandbox    int
	sandboxUp  bool
	ip         string
}

// look takes a snapshot. A stopped sandbox has no address, but the kubelet remembers the last one.
func (a *agent) look() snapshot {
	r := &a.runtime
	s := snapshot{sandbox: r.sandbox, sandboxUp: r.sandboxUp, ip: a.seen.ip}
	if r.sandboxUp {
		s.ip = r.ip
	}
	for _, proc := range r.processes {
		s.containers = append(s.containers, proc.container)
	}
	return s
}

func (s snapshot) find(match func(*container) bool) *container {
	for i := range s.containers {
		if match(&s.containers[i]) {
			return &s.containers[i]
		}
	}
	return nil
}

func (s snapshot) latest(name string) *container {
	return s.find(func(c *container) bool { return c.name == name })
}

func (s snapshot) latestExited(name string) *container {
	return s.find(func(c *container) bool { return c.name == name && c.exited })
}

func (s snapshot) byID(id string) *container {
	return s.find(func(c *container) bool { return c.id == id })
}

// changes are what a relist finds, counted in the events that a real one sends.
type changes struct {
	// died names the containers that ended.
	died    []string
	others  int
	removed bool
}

func changesSince(old, s snapshot) changes {
	var n changes
	for _, c := range s.containers {
		switch was := old.byID(c.id); {
		case c.exited && (was == nil || !was.exited):
			n.died = append(n.died, c.name)
		case was == nil || !equality.Semantic.DeepEqual(&was.resources, &c.resources):
			n.others++
		}
	}
	for _, was := range old.containers {
		if s.byID(was.id) == nil {
			n.removed = true
			if !was.exited {
				n.others++
			}
		}
	}
	if s.sandbox != old.sandbox || s.sandboxUp != old.sandboxUp {
		n.others++
	}
	return n
}

// syncs is how many syncs the events ask for. Events that come together fold into one, except that
// a death takes long enough to handle for the worker to set off before the next event arrives.
func (n changes) syncs() int { return min(len(n.died)+n.others, 1+min(len(n.died), 1)) }

func (a *agent) tickAfter(t time.Time) time.Time {
	return tickAfter(t, a.firstTick, a.scaled(relistPeriod))
}

// needRelist schedules the next relist. Those that would find nothing are left out, so that an idle
// pod costs nothing.
func (a *agent) needRelist() {
	if a.begun && a.state != finished && !a.isSet(a.relistTimer) {
		a.relistTimer = a.at(a.tickAfter(a.now), a.relist)
	}
}

func (a *agent) relistSoon() {
	a.after(a.latency(relistTakes), func() {
		if a.state != finished {
			a.relistedAt = a.now
			a.relist()
		}
	})
}

// relistedSince reports whether the last snapshot is as good as one taken after t.
func (a *agent) relistedSince(t time.Time) bool {
	overdue := a.isSet(a.relistTimer) && !a.relistTimer.at.After(a.now)
	return !overdue && !a.tickAfter(t).After(a.now) || a.relistedAt.After(t)
}

func (a *agent) relist() {
	old := a.seen
	a.seen = a.look()
	n := changesSince(old, a.seen)
	a.pruneDead(n.died)
	if len(n.died) > 0 && a.sometimes(collectorOdds) {
		a.seen = a.look()
	}
	if len(n.died) > 0 {
		a.collectEvicted()
	}
	a.unsynced = a.unsynced || n.removed
	a.needResync()
	if work := a.awaitingRelist; work != nil {
		a.awaitingRelist, a.pending = nil, a.pending || n.syncs() > 0
		work()
		return
	}
	if n.syncs() > 0 {
		a.requestSync()
	}
	if n.syncs() > 1 && !a.sometimes(foldOdds) || n.syncs() == 1 && n.others > 1 && a.sometimes(unfoldOdds) {
		a.requestSync()
	}
}

// pruneDead keeps only the newest dead container of each name. That is why lastState can vanish.
func (a *agent) pruneDead(names []string) {
	a.forget(func(proc *process) bool {
		return proc.exited && slices.Contains(names, proc.name) && a.seen.latestExited(proc.name).id != proc.id
	})
}
