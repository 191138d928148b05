package lockstep

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/podsim/podsim/internal/cluster/bubble"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/ordering"
)

const (
	// mostRounds is how many turns programs may take at one instant. Then the clock moves on by pause.
	mostRounds = 16
	pause      = 100 * time.Microsecond
)

// Options connect a [Group] to its run.
type Options struct {
	Seed    uint64
	Journal *journal.Journal
	Bubble  *bubble.Bubble
	Gate    *ordering.Gate
}

// A Group holds the programs of one run.
type Group struct {
	o Options

	// mu guards the group, its processes and their connections. Nobody waits for a program or for the bubble with it held.
	mu      sync.Mutex
	running []*Process // in the order of their starts
	starts  map[string]int
	refused map[string]bool
	reached map[uint32]bool // blocks of code
}

// New returns a group with no programs.
func New(o Options) *Group {
	o.Gate.TrustArrivals()
	return &Group{o: o, starts: map[string]int{}, refused: map[string]bool{}, reached: map[uint32]bool{}}
}

func (g *Group) processes() []*Process {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.running)
}

// CatchUp lets the programs do all that they have to do at the present time.
func (g *Group) CatchUp() {
	var last *Process
	for range mostRounds {
		last = nil
		for _, p := range g.processes() {
			if at, alive := p.due(); alive && !at.After(time.Now()) {
				if p.held == nil {
					p.held = p.takeTurn(time.Now(), time.Now())
				}
				p.applyHeld()
				last = p
			}
		}
		if last == nil {
			return
		}
	}
	g.o.Gate.Count(ordering.Operation{Name: fmt.Sprintf("a burst of %d messages from %s with no pause", mostRounds, last.name)})
}

// RunAhead is told how long the driver has nothing to do, and returns how long the programs have nothing to say.
// To learn that, it lets the one whose timer is first run on alone. Most timers lead to nothing that another could see,
// and a turn for each would take most of a run.
func (g *Group) RunAhead(idle time.Duration) time.Duration {
	now := time.Now()
	var first *Process
	firstAt, horizon := now.Add(idle), now.Add(idle)
	for _, p := range g.processes() {
		switch at, alive := p.due(); {
		case alive && at.Before(firstAt):
			first, firstAt, horizon = p, at, firstAt
		case alive && at.Before(horizon):
			horizon = at
		}
	}
	switch {
	case first == nil:
		return idle
	case !firstAt.After(now):
		return min(idle, pause)
	case first.held == nil && !g.o.Gate.HasTimers():
		first.held = first.takeTurn(firstAt, horizon)
		firstAt = first.held.at
	}
	return min(idle, firstAt.Sub(now))
}
