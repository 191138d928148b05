//go:build linux || darwin

package lockstep

import (
	"bytes"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/podsim/podsim/internal/cluster/stacks"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
	"github.com/podsim/podsim/sim/trace"
)

const (
	watchInterval = 250 * time.Millisecond
	// spinLimit is processor time, so that a busy machine is not taken for a spin. It leaves room to make RSA keys.
	spinLimit = 5 * time.Second
	// A program is blocked if blockedChecks in a row find that it has used less than idleUse. A disk may just be slow.
	blockedChecks = 40
	idleUse       = time.Millisecond
	// dumpChecks is how long a program has to print its stacks.
	dumpChecks = 20
)

type finding int

const (
	none finding = iota
	spins
	blocked
)

type advice int

const (
	goOn advice = iota
	askForStacks
	giveUp
)

// A watchdog follows one turn of a program, on the real clock. It costs nothing until the turn has taken long.
type watchdog struct {
	pid       int
	lastCheck time.Duration
	checks    int // since the last change of state
	// usedAtFirst and usedAtLast are the program's processor time at those checks.
	usedAtFirst, usedAtLast time.Duration
	finding                 finding
}

func newWatchdog(pid int) *watchdog { return &watchdog{pid: pid, lastCheck: realClock()} }

// realClock is for a goroutine of the bubble, whose time.Now is virtual.
func realClock() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // It fails only on bad arguments.
	return time.Duration(now.Nano())
}

// noteProgress starts the count of processor time again.
func (d *watchdog) noteProgress() { d.usedAtFirst = 0 }

func (d *watchdog) check() advice {
	now := realClock()
	if now-d.lastCheck < watchInterval {
		return goOn
	}
	d.lastCheck = now
	if d.checks++; d.finding != none {
		if d.checks > dumpChecks {
			return giveUp
		}
		return goOn
	}
	used := processorTime(d.pid)
	if d.usedAtFirst == 0 {
		d.usedAtFirst = used
	}
	if used-d.usedAtLast >= idleUse {
		d.checks = 0
	}
	switch d.usedAtLast = used; {
	case used-d.usedAtFirst >= spinLimit:
		d.finding = spins
	case d.checks >= blockedChecks:
		d.finding = blocked
	default:
		return goOn
	}
	d.checks = 0
	return askForStacks
}

// diagnose takes the runtime's dump off the end of what a program that has ended printed, if podsim is why it ended.
func diagnose(found finding, printed []byte) (own []byte, hang *trace.Defect) {
	marker, symptom := quitMarker, spinsIn
	switch outOfMemory := fatalMarker + podsimlink.HeapMessage + "\n"; {
	case bytes.Contains(printed, []byte(outOfMemory)):
		marker, symptom = outOfMemory, "its memory passed 1 GiB in "
	case found == blocked:
		symptom = "a goroutine is stuck outside the simulation, where virtual time cannot pass, in "
	case found == none:
		return printed, nil
	}
	own, dump, _ := bytes.Cut(printed, []byte(marker))
	// Number 0 is the scheduler's own stack.
	active := slices.DeleteFunc(upstream.ParseGoroutines(string(dump)), func(g upstream.Goroutine) bool {
		return g.ID == "0" || g.State != "running" && g.State != "runnable"
	})
	// Others may only be waiting for their turn.
	if i := slices.IndexFunc(active, func(g upstream.Goroutine) bool { return g.State == "running" }); i >= 0 {
		active = active[i : i+1]
	}
	summary := symptom + stacks.Location(stacks.Likeliest(active))
	return own, &trace.Defect{Kind: trace.Hang, Summary: summary, Evidence: stacks.Describe(active)}
}
