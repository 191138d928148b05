package lockstep

import (
	"fmt"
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

	// Timers that wake a program this often are a hot loop. The tickers of an idle manager make a few hundred.
	mostWakeUps  = 10_000
	wakeUpWindow = 30 * time.Second

	// mostLogged bounds the waits that one inspection logs. Many goroutines may queue for one lock.
	mostLogged = 3

	spinsIn = "a goroutine spins in "
)

// symptoms are what a process has shown of loops and hangs that let time pass.
type symptoms struct {
	windowBegan time.Time
	wakeUps     int
	loops       bool

	dump   []upstream.Goroutine // the last one sent
	logged int                  // how many of its waits
	// suspects are the goroutines that an inspection has found waiting for a lock, or polling, by number.
	suspects map[uint32]bool
	// hang is the first that has been reported, and culprit the number of its goroutine.
	hang    *trace.Defect
	culprit uint32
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
		s.dump, s.logged = upstream.ParseGoroutines(string(f.data)), 0
	case podsimlink.Deadlock:
		blocked := s.dump[1:] // The first has made the dump.
		summary := fmt.Sprintf("all goroutines of %s are stuck, one in %s", p.name, stacks.Location(stacks.Likeliest(blocked)))
		p.group.o.Journal.AddDefect(trace.Defect{Kind: trace.Hang, Summary: summary, Evidence: stacks.Describe(blocked)})
	case podsimlink.Recovered:
		value, stack, _ := strings.Cut(string(f.data), "\x00")
		p.group.o.Journal.AddPanic(value, stack)
	case podsimlink.Spins:
		p.reportHang(f.number, spinsIn+stacks.Location(s.goroutine(f.number)))
	case podsimlink.Polls:
		s.suspects[f.number] = true
	case podsimlink.Stuck:
		g, waited := s.goroutine(f.number), time.Since(timeIn(f.data)).Round(time.Second)
		summary := fmt.Sprintf("a goroutine of %s has been stuck on %s in %s for %s", p.name, g.State, stacks.Location(g), waited)
		if waited >= longestWait {
			p.reportHang(f.number, summary)
			return
		}
		if s.logged++; s.logged <= mostLogged {
			p.command.Log(summary)
		}
		if g.OnMutex() {
			s.suspects[f.number] = true
		}
	}
}

func (p *Process) reportHang(goroutine uint32, summary string) {
	if s := &p.symptoms; s.hang == nil {
		s.hang, s.culprit = &trace.Defect{Kind: trace.Hang, Summary: summary, Evidence: s.goroutine(goroutine).Stack}, goroutine
		p.group.o.Journal.AddDefect(*s.hang)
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
