package devworkspace

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"
)

const healthTimeout = 3 * time.Second

func (p *pass) checkHealth(ctx context.Context) error {
	if p.found.mainURL == "" {
		p.found.done(Ready, "The workspace is ready")
		return nil
	}
	status, err := askHealth(ctx, p.http, p.found.mainURL)
	wait := p.cfg.HealthRetry
	switch {
	case err != nil:
		// The error's text has addresses and ports in it, which would change the status on every try.
		log.FromContext(ctx).V(1).Info("The health check got no answer", "error", err)
		p.found.waiting(Ready, "Unreachable", "Waiting for the main endpoint, which does not answer")
	case isHealthy(status):
		wait = p.cfg.HealthInterval
		p.found.done(Ready, "The workspace is ready")
	default:
		p.found.waiting(Ready, "Unhealthy", fmt.Sprintf("Waiting for the main endpoint, whose health check answers %d", status))
	}
	p.found.alarm.Set(time.Now().Add(wait.Duration))
	return nil
}

// isHealthy accepts 4xx, which means that a server is up but has no such page, or has it behind a login.
func isHealthy(status int) bool { return status/100 == 2 || status/100 == 4 }

func askHealth(ctx context.Context, client *http.Client, mainURL string) (int, error) {
	target, err := url.JoinPath(mainURL, "healthz")
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return 0, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
