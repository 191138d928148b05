package verbs

import (
	"context"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

func init() {
	define(verb[Container]{
		name: "oomKill", help: "The kernel kills a container: 137, OOMKilled.",
		container: func(c *Container) *Container { return c },
		play: func(ctx context.Context, r *Run, c *Container) error {
			return r.strike(ctx, strike{at: *c, cause: kubeletfake.OOMKill{}, fault: trace.Fault{Kind: "oomKill"}})
		},
		faults: func(*Knowledge) []Fault {
			return []Fault{
				{Name: "oomKill", Weight: 2, SoakWeight: 25, Aim: AtContainer, Draw: always(Step{OOMKill: &Container{}})},
			}
		},
	})
}
