package bubble

import (
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/sim/trace"
)

const (
	watchInterval = 250 * time.Millisecond
	// blockedChecks in a row must find nothing able to run: a file or a lock may just be slow.
	blockedChecks = 8
	// spinLimit is processor time, so that a busy machine is not taken for a spin.
	spinLimit = 4 * time.Second
)

// A watchdog lives on the real clock, outside the bubble.
type watchdog struct {
	bubble   *Bubble
	progress uint64
	cpuThen  time.Duration
	blocked  int
}

func (d *watchdog) check() *trace.Defect {
	if progress := d.bubble.progress.Load(); progress != d.progress || d.cpuThen == 0 {
		d.progress, d.cpuThen, d.blocked = progress, cpuTime(), 0
		return nil
	}
	stoppers := slices.DeleteFunc(d.bubble.goroutines(), goroutine.durablyBlocked)
	running := slices.DeleteFunc(slices.Clone(stoppers), goroutine.waiting)
	if len(running) > 0 || len(stoppers) == 0 {
		d.blocked = 0
		if len(running) == 0 || cpuTime()-d.cpuThen < spinLimit {
			return nil
		}
		return &trace.Defect{Kind: trace.Hang, Summary: "a goroutine spins in " + culprit(running).place(), Evidence: describe(running)}
	}
	if d.blocked++; d.blocked < blockedChecks {
		return nil
	}
	stopper := culprit(stoppers)
	advice := "Virtual time cannot pass while it waits for something outside the simulation, such as a socket or a channel made at start-up."
	if strings.Contains(stopper.state, "Mutex") {
		advice = "If the controller holds that lock across an API call, set WholeReconciles on its sim.Controller."
	}
	return &trace.Defect{
		Kind:     trace.Hang,
		Summary:  "a goroutine is stuck on " + stopper.state + " in " + stopper.place() + ". " + advice,
		Evidence: describe(stoppers),
	}
}
