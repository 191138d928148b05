package lockstep

import (
	"fmt"
	"maps"
	"slices"
)

// CodeReached returns sorted ids of the blocks of their own code that the programs have entered, in all their starts.
// The programs do not notice it.
func (g *Group) CodeReached() []uint32 {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.running {
		p.noteReached()
	}
	return slices.Sorted(maps.Keys(g.reached))
}

// noteReached needs the group's mutex.
func (p *Process) noteReached() {
	ids, err := p.child.reached()
	if err != nil {
		p.command.Log(fmt.Sprintf("which code %s has reached is unknown: %v", p.name, err))
	}
	for _, id := range ids {
		p.group.reached[id] = true
	}
}
