package cluster

import (
	"context"

	"github.com/podsim/podsim/internal/cluster/lockstep"
	"github.com/podsim/podsim/sim/trace"
)

// findDeadlock is for the end of a run of programs under virtual time. If one of their goroutines may be hanging, the
// cluster runs on, unjudged and with no faults, until that is certain. A hot loop would make that take very long.
func (c *Cluster) findDeadlock(ctx context.Context) *trace.Defect {
	loops := func() bool { return c.parts.Gate.HotLoop() != "" }
	if c.parts.Programs == nil || ctx.Err() != nil || loops() {
		return nil
	}
	verdict := c.parts.Programs.Inspect()
	if verdict == nil {
		return nil
	}
	c.driver.muted.Store(true)
	Controls{c}.Calm()
	// What goes wrong now is no part of the run.
	_ = c.driver.runUntil(ctx, c.Now()+lockstep.Patience, func() bool { return verdict() != nil || loops() })
	return verdict()
}
