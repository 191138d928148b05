package cluster

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// listeningPoll is how often a boot looks whether the controller serves its webhooks.
const listeningPoll = 100 * time.Millisecond

// awaitWebhooks runs the cluster until the controller listens for its webhooks, which it may do only once it has made
// certificates. A write before that would fail, or pass by a webhook that may be ignored.
func (c *Cluster) awaitWebhooks(ctx context.Context) error {
	if c.supervisor == nil || len(c.spec.Controller.Webhooks) == 0 {
		return nil
	}
	for deadline := c.Now() + readyLimit; c.supervisor.Ready(); { // If it has ended, that is the verdict.
		notYet := c.parts.Webhooks.CheckListening()
		if notYet != nil && c.Now() >= deadline {
			return fmt.Errorf("after %s, %w. If it waits for a certificate at a fixed path, name that under certDirs", readyLimit, notYet)
		}
		// It listens a moment before it has registered every path.
		if err := c.driver.runUntil(ctx, c.Now()+listeningPoll, func() bool { return false }); err != nil || notYet == nil {
			return err
		}
	}
	return nil
}

// A WebhookCaller carries the memory API server's calls of webhooks in the seed's order, once [Run] has been given it.
type WebhookCaller struct{ cluster *Cluster }

// Await implements [webhooks.Caller].
func (w *WebhookCaller) Await(actor string, calls func()) {
	c := w.cluster
	defer c.parts.Gate.NoteTimer()() // The end of a call's time-out closes its connection.
	// None of these is the driver.
	if actor == trace.ActorController || actor == trace.ActorRival || actor == handlerActor {
		calls()
	} else {
		c.driver.serveUntil(calls)
	}
}

// Call implements [webhooks.Caller].
func (w *WebhookCaller) Call(callee webhooks.Callee, req *http.Request) (*http.Response, error) {
	c := w.cluster
	if err := c.parts.Webhooks.Check(callee); err != nil {
		if c.spec.Controller != nil && c.spec.Controller.StripWebhooks {
			c.driver.log(fmt.Sprintf("[podsim] the API server may not call %s", callee))
		} else { // What follows would say nothing about the controller.
			c.parts.Journal.Fail(fmt.Errorf("the webhook %s: %w", req.URL.Path, err))
		}
		return nil, err
	}
	name := callee.Name() + req.URL.Path
	if err := c.awaitWebhookTurn(req.Context(), "call webhook "+name); err != nil {
		return nil, err
	}
	resp, err := c.parts.Webhooks.RoundTrip(callee, req)
	// With a turn of its own, the write may find that its object has changed meanwhile. A late turn only lets the read fail.
	_ = c.awaitWebhookTurn(req.Context(), "answer of webhook "+name)
	return resp, err
}

func (c *Cluster) awaitWebhookTurn(ctx context.Context, name string) error {
	if c.spec.Controller.WholeReconciles { // The writer may hold a mutex.
		return nil
	}
	return c.parts.Gate.Wait(ctx, ordering.Operation{Kind: ordering.Delivery, Name: name})
}
