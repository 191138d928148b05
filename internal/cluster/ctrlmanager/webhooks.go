package ctrlmanager

import (
	"context"
	"errors"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// A webhookServer is controller-runtime's own, but for its socket, which would be on every interface.
type webhookServer struct {
	webhook.Server
	mux *http.ServeMux
	// alive ends when the manager is told to stop. The context of Start ends only after its controllers have.
	alive   context.Context
	serve   func(alive context.Context, handler http.Handler)
	started chan struct{}
}

func newWebhookServer(alive context.Context, serve func(context.Context, http.Handler)) *webhookServer {
	mux := http.NewServeMux()
	inner := webhook.NewServer(webhook.Options{WebhookMux: mux})
	return &webhookServer{Server: inner, mux: mux, alive: alive, serve: serve, started: make(chan struct{})}
}

func (s *webhookServer) Start(ctx context.Context) error {
	s.serve(s.alive, s.mux)
	close(s.started)
	<-ctx.Done()
	return nil
}

func (s *webhookServer) StartedChecker() healthz.Checker {
	return func(*http.Request) error {
		select {
		case <-s.started:
			return nil
		default:
			return errors.New("the webhook server has not started")
		}
	}
}

func (s *webhookServer) WebhookMux() *http.ServeMux { return s.mux }
