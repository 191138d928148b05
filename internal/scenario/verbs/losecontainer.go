package verbs

import (
	"context"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

func init() {
	define(verb[Container]{
		name: "loseContainer", help: "The runtime forgets a container: 137, ContainerStatusUnknown.",
		container: func(c *Container) *Container { return c },
		play: func(ctx context.Context, r *Run, c *Container) error {
			return r.strike(ctx, strike{at: *c, cause: kubeletfake.LoseContainer{}, fault: trace.Fault{Kind: "loseContainer"}})
		},
		faults: func(*Knowledge) []Fault {
			return []Fault{
				{Name: "loseContainer", Weight: 1, SoakWeight: 10, Aim: AtContainer, Draw: always(Step{LoseContainer: &Container{}})},
			}
		},
	})
}
