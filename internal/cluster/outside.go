package cluster

import (
	"context"
	"time"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// recordingTimeout bounds the wait for API writes to reach the trace. A broken watch can make them late for longer.
const recordingTimeout = 30 * time.Second

func (c *Cluster) controllerEnv(connected context.Context) runspec.Env {
	return runspec.WithNetwork(c.withOutside(connected, c.env, trace.ActorController), c.network.For(connected))
}

// withOutside gives an actor the run's outside state, for as long as lifetime lasts.
func (c *Cluster) withOutside(lifetime context.Context, env runspec.Env, actor string) runspec.Env {
	wait := func(name string, encoded []byte) error {
		c.awaitEarlierWrites(lifetime)
		if actor != trace.ActorController {
			return nil // it runs on the driver's goroutine, in a turn of its own
		}
		return c.awaitOutsideTurn(lifetime, name, encoded)
	}
	return runspec.WithOutside(env, &outside.Client{Store: c.outside, Actor: actor, Lifetime: lifetime, Wait: wait})
}

// awaitEarlierWrites keeps a change from overtaking, in the trace of a live cluster, the API writes that came before it.
func (c *Cluster) awaitEarlierWrites(ctx context.Context) {
	if c.parts.AwaitWrites == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, recordingTimeout)
	defer cancel()
	_ = c.parts.AwaitWrites(ctx) // the controller must not see a failure that no scenario asked for
}

// awaitOutsideTurn orders a change as the transport orders a request.
func (c *Cluster) awaitOutsideTurn(ctx context.Context, name string, encoded []byte) error {
	gate := c.parts.Gate
	op := ordering.Operation{
		Kind: ordering.Request, Name: "update outside " + name, Content: ordering.Hash(0, string(encoded)), Collection: true,
	}
	if gate != nil && c.spec.Controller.WholeReconciles {
		gate.Count(op)
		return nil
	}
	return gate.Wait(ctx, op)
}
