package lockstep

import (
	"slices"
	"time"

	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// slowWait is how long a goroutine must have waited for an inspection to name it.
	slowWait = time.Second
	// inspectionTime is enough for a program's answer.
	inspectionTime = time.Millisecond
	// Patience is longer than any suspect takes to be reported, if it does hang.
	Patience = longestWait + time.Minute
)

func (p *Process) inspect() { p.send(podsimlink.Inspect, uint32(slowWait/time.Second), nil) }

// Inspect is for the end of a run. It logs the goroutines that are in the middle of a long wait. Only time can tell whether
// one that waits for a lock, or polls, does so for good. If there is such a suspect, verdict returns its defect from when
// that is certain. Otherwise verdict is nil.
func (g *Group) Inspect() (verdict func() *trace.Defect) {
	// One that has been reported already is not again, or waiving that would not help.
	all := slices.DeleteFunc(g.processes(), func(p *Process) bool { return p.symptoms.hang != nil || p.symptoms.loops })
	for _, p := range all {
		p.inspect()
	}
	g.o.Bubble.Settle()
	g.CatchUp()
	for _, p := range all {
		if s := &p.symptoms; s.hang != nil { // It was just about to be.
			s.suspects[s.culprit] = true
		}
	}
	if !slices.ContainsFunc(all, func(p *Process) bool { return len(p.symptoms.suspects) > 0 }) {
		return nil
	}
	return func() *trace.Defect {
		for _, p := range all {
			if s := &p.symptoms; s.hang != nil && s.suspects[s.culprit] { // What begins later is no part of the run.
				return s.hang
			}
		}
		return nil
	}
}
