package cluster

import (
	"context"

	"github.com/podsim/podsim/sim/trace"
)

// findDeadlock is for the end of a run of programs under virtual time. If one of their goroutines waits for a lock, only
// time can tell whether that is for good. So the cluster runs on, unjudged and with no faults, until the wait is over.
func (c *Cluster) findDeadlock(ctx context.Context) *trace.Defect {
	programs := c.parts.Programs
	if programs == nil || ctx.Err() != nil {
		return nil
	}
	patience, verdict := programs.Suspects()
	if patience == 0 {
		return nil
	}
	c.driver.muted.Store(true)
	Controls{c}.Calm()
	_ = c.driver.runUntil(ctx, c.Now()+patience, func() bool { return verdict() != nil }) // What goes wrong now is no part of the run.
	return verdict()
}
