package lockstep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/cluster/stacks"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// longestWait is how long a goroutine may wait for a lock, or within a reconcile, before it counts as hung.
	longestWait = podsimlink.StuckSeconds * time.Second
	// slowWait is how long it must have waited at the end of a run to be looked into.
	slowWait = time.Second
	// lookOverTime is longer than a program takes to notice a wait that has lasted too long.
	lookOverTime = time.Minute

	// Timers that wake a program this often are a hot loop. The tickers of an idle manager make a few hundred.
	mostWakeUps  = 10_000
	wakeUpWindow = 30 * time.Second

	spinsIn = "a goroutine spins in "
)

// symptoms are what a process has shown of loops and hangs that let time pass.
type symptoms struct {
	windowBegan time.Time
	wakeUps     int
	loops       bool

	dump []upstream.Goroutine // the last one sent
	// slow are the waits that the last Inspect found.
	slow []wait
	// stuck is the first wait to have lasted too long.
	stuck *wait
}

type wait struct {
	upstream.Goroutine
	since time.Time
}

func (w wait) describe(name string) string {
	length := time.Since(w.since).Round(time.Second)
	return fmt.Sprintf("a goroutine of %s has been stuck on %s in %s for %s", name, w.State, stacks.Location(w.Goroutine), length)
}

func (p *Process) countWakeUps(count int) {
	s := &p.symptoms
	if time.Since(s.windowBegan) > wakeUpWindow {
		s.windowBegan, s.wakeUps = time.Now(), 0
	}
	if s.wakeUps += count; s.wakeUps >= mostWakeUps && !s.loops {
		s.loops = true
		summary := fmt.Sprintf("timers woke %s %d times in %s", p.name, s.wakeUps, time.Since(s.windowBegan).Round(time.Millisecond))
		p.group.o.Journal.AddDefect(trace.Defect{Kind: trace.HotLoop, Summary: summary})
	}
}

func (p *Process) noteSymptom(f frame) {
	s := &p.symptoms
	switch f.kind {
	case podsimlink.Stacks:
		s.dump = upstream.ParseGoroutines(string(f.data))
	case podsimlink.Deadlock:
		blocked := s.dump[1:] // The first has made the dump.
		summary := fmt.Sprintf("all goroutines of %s are stuck, one in %s", p.name, stacks.Location(stacks.Likeliest(blocked)))
		p.group.o.Journal.AddDefect(trace.Defect{Kind: trace.Hang, Summary: summary, Evidence: stacks.Describe(blocked)})
	case podsimlink.Recovered:
		value, stack, _ := strings.Cut(string(f.data), "\x00")
		p.group.o.Journal.AddPanic(value, stack)
	case podsimlink.Spins:
		spinner := s.goroutine(f.number)
		p.group.o.Journal.AddDefect(trace.Defect{Kind: trace.Hang, Summary: spinsIn + stacks.Location(spinner), Evidence: spinner.Stack})
	case podsimlink.Stuck:
		w := wait{s.goroutine(f.number), timeIn(f.data)}
		// The program's clock is a little ahead.
		if time.Since(w.since) < longestWait-slowWait {
			s.slow = append(s.slow, w)
		} else if s.stuck == nil {
			s.stuck = &w
			p.group.o.Journal.AddDefect(*p.hang())
		}
	}
}

// goroutine returns an empty one if the last dump was cut short before it.
func (s *symptoms) goroutine(number uint32) upstream.Goroutine {
	for _, g := range s.dump {
		if g.ID == strconv.Itoa(int(number)) {
			return g
		}
	}
	return upstream.Goroutine{}
}

func (p *Process) hang() *trace.Defect {
	w := p.symptoms.stuck
	return &trace.Defect{Kind: trace.Hang, Summary: w.describe(p.name), Evidence: w.Stack}
}

// Suspects logs the goroutines that are in the middle of a long wait. If one waits for a lock, it returns how much longer
// the cluster must run to tell whether that is a deadlock. From when that is certain, verdict returns the defect.
func (g *Group) Suspects() (patience time.Duration, verdict func() *trace.Defect) {
	all := slices.DeleteFunc(g.processes(), func(p *Process) bool { return p.symptoms.stuck != nil })
	for _, p := range all {
		p.send(podsimlink.Inspect, uint32(slowWait/time.Second), nil)
	}
	g.o.Bubble.Settle()
	g.CatchUp()
	for _, p := range all {
		if len(p.symptoms.slow) > 0 {
			p.command.Log(p.symptoms.slow[0].describe(p.name))
		}
		if slices.ContainsFunc(p.symptoms.slow, wait.OnMutex) {
			patience = longestWait + lookOverTime
		}
	}
	return patience, func() *trace.Defect {
		for _, p := range all {
			// A wait that began later is no part of the run.
			stuck := p.symptoms.stuck
			if stuck != nil && slices.ContainsFunc(p.symptoms.slow, func(w wait) bool { return w.since.Equal(stuck.since) }) {
				return p.hang()
			}
		}
		return nil
	}
}
