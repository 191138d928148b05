package bubble

import (
	"slices"
	"time"

	"github.com/podsim/podsim/internal/cluster/stacks"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/sim/trace"
)

const (
	watchInterval = 250 * time.Millisecond
	// blockedChecks in a row must find nothing able to run: a file or a lock may just be slow.
	blockedChecks = 8
	// spinLimit is processor time, so that a busy machine is not taken for a spin.
	spinLimit = 4 * time.Second
)

// A watchdog finds the goroutine that keeps virtual time from passing. It runs on the real clock, outside the bubble.
type watchdog struct {
	bubble        *Bubble
	progress      uint64
	cpuAtProgress time.Duration
	blocked       int
}

func (d *watchdog) check() *trace.Defect {
	if progress := d.bubble.progress.Load(); progress != d.progress || d.cpuAtProgress == 0 {
		d.progress, d.cpuAtProgress, d.blocked = progress, cpuTime(), 0
		return nil
	}
	all := d.bubble.goroutines()
	holdingClock := slices.DeleteFunc(slices.Clone(all), upstream.Goroutine.DurablyBlocked)
	running := slices.DeleteFunc(slices.Clone(holdingClock), upstream.Goroutine.Waiting)
	if len(running) > 0 || len(holdingClock) == 0 {
		d.blocked = 0
		if len(running) == 0 || cpuTime()-d.cpuAtProgress < spinLimit {
			return nil
		}
		summary := "a goroutine spins in " + stacks.Location(stacks.Likeliest(running))
		return &trace.Defect{Kind: trace.Hang, Summary: summary, Evidence: stacks.Describe(running)}
	}
	if d.blocked++; d.blocked < blockedChecks {
		return nil
	}
	stuck := stacks.Likeliest(holdingClock)
	advice := "Virtual time cannot pass while it waits for something outside the simulation, " +
		"such as a socket or a channel made at start-up."
	switch {
	case stuck.OnMutex() && slices.ContainsFunc(all, upstream.Goroutine.StuckInQueueShutdown):
		advice = "The priority queue of controller-runtime v0.24 has deadlocked as it shut down. " +
			"Upgrade it, or register the controller through Manager, where podsim prevents that."
	case stuck.OnMutex():
		advice = "If the controller holds that lock across an API call, set WholeReconciles on its sim.Controller."
	}
	return &trace.Defect{
		Kind:     trace.Hang,
		Summary:  "a goroutine is stuck on " + stuck.State + " in " + stacks.Location(stuck) + ". " + advice,
		Evidence: stacks.Describe(holdingClock),
	}
}
