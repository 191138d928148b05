package ctrlmanager

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/upstream"
)

// gatedManager is what the user's set-up sees.
type gatedManager struct {
	manager.Manager
	// alive ends when the manager is told to stop.
	alive context.Context
	gate  *ordering.Gate

	working       []<-chan struct{} // one for each controller added during set-up
	wantsWebhooks atomic.Bool
}

// Add puts a gate round the queue of each controller that is added.
func (m *gatedManager) Add(r manager.Runnable) error {
	r, working := order(m.alive, r, m.gate)
	select {
	case <-m.Elected(): // added at run time, after anybody has waited for it
	default:
		if working != nil {
			m.working = append(m.working, working)
		}
	}
	return m.Manager.Add(r)
}

// GetWebhookServer notes that the manager has webhooks.
func (m *gatedManager) GetWebhookServer() webhook.Server {
	m.wantsWebhooks.Store(true)
	return m.Manager.GetWebhookServer()
}

// order makes a controller take its turns at the gate. It returns what to run in its place, and a
// channel that is closed when its workers have started. Any other runnable comes back with no channel.
func order(alive context.Context, r manager.Runnable, gate *ordering.Gate) (manager.Runnable, <-chan struct{}) {
	c, ok := upstream.AsController(r)
	if !ok {
		if _, wrapsController := r.(interface{ GetLogger() logr.Logger }); wrapsController {
			gate.NoteUnordered(fmt.Sprintf("the queue of a controller that is wrapped in a %T", r))
		}
		return r, nil
	}
	if constructor, ok := c.QueueConstructor(); ok {
		return r, gateQueue(alive, constructor, gate, reconcile.Request.String)
	}
	typed := &typedController{own: c, alive: alive, gate: gate, working: make(chan struct{})}
	return typed, typed.working
}
