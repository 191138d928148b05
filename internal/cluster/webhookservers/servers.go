package webhookservers

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// Programs are a controller's processes, as far as their ports go.
type Programs interface {
	Listens(port int) bool
	Dial(ctx context.Context, port int) (net.Conn, error)
}

// Options connect [Servers] to their run.
type Options struct {
	// Controller may be nil.
	Controller *runspec.Controller
	Journal    *journal.Journal
	// Programs is nil unless the controller has processes. Ports are theirs, by the name of a callee.
	Programs Programs
	Ports    map[string]int
}

// Servers are the webhook servers of one run's controller, across its restarts.
type Servers struct {
	o          Options
	toPrograms *http.Transport

	mu      sync.Mutex
	manager *managerServer // nil until a manager has served
	// managerHasNone is set once a manager has been set up without asking for a webhook server.
	managerHasNone bool
	// unreachable holds the webhooks whose last call failed.
	unreachable map[string]bool
	answered    bool
	noted       []string
}

type portKey struct{}

// New returns the servers of a controller that has not started.
func New(o Options) *Servers {
	return &Servers{o: o, unreachable: map[string]bool{}, toPrograms: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return o.Programs.Dial(ctx, ctx.Value(portKey{}).(int))
		},
		// A program may serve any certificate. It can be nobody else, since podsim has started it.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableCompression: true, //nolint:gosec // See above.
	}}
}

// Close drops the connections that are kept for later calls.
func (s *Servers) Close() { s.toPrograms.CloseIdleConnections() }

// Check says why the controller would not answer for a callee even while it is up, if that is known before it starts.
func (o Options) Check(callee webhooks.Callee) error {
	const strip = "say `webhooks: strip`"
	switch _, mapped := o.Ports[callee.Name()]; {
	case mapped || o.Controller != nil && o.Controller.Manager != nil:
		return nil
	case o.Programs == nil:
		return fmt.Errorf("it calls %s, and the target has no process to answer: %s", callee, strip)
	}
	return fmt.Errorf("it calls %s: give that a port under the target's webhooks, or %s", callee, strip)
}

// Check adds what a start of the controller has shown.
func (s *Servers) Check(callee webhooks.Callee) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.managerHasNone {
		return fmt.Errorf("it calls %s, and the manager has no webhooks: register them in its set-up, or set StripWebhooks", callee)
	}
	return s.o.Check(callee)
}

// RoundTrip makes one call to a callee that has passed [Servers.Check].
func (s *Servers) RoundTrip(callee webhooks.Callee, req *http.Request) (resp *http.Response, err error) {
	if port, mapped := s.o.Ports[callee.Name()]; mapped {
		resp, err = s.toPrograms.RoundTrip(req.WithContext(context.WithValue(req.Context(), portKey{}, port)))
	} else {
		resp, err = s.currentManager().roundTrip(req)
	}
	if webhook := callee.Name() + req.URL.Path; err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		s.noteStatus(webhook, resp.StatusCode)
	} else {
		s.note(webhook, err)
	}
	return resp, err
}

// Dial connects to the process that serves a callee, for an API server that is to check the process's own certificate.
func (s *Servers) Dial(ctx context.Context, callee webhooks.Callee) (net.Conn, error) {
	port, mapped := s.o.Ports[callee.Name()]
	if !mapped {
		return nil, fmt.Errorf("no process serves %s", callee)
	}
	conn, err := s.o.Programs.Dial(ctx, port)
	s.note(callee.Name(), err)
	return conn, err
}

// note puts the first failure of each outage in the trace. A webhook that may be ignored would leave no other sign.
func (s *Servers) note(webhook string, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure != nil && !s.unreachable[webhook] {
		s.o.Journal.AddFaultOutOfTurn(trace.Fault{Kind: webhooks.UnreachableFault, Object: webhook})
	}
	s.unreachable[webhook], s.answered = failure != nil, s.answered || failure == nil
}

// noteStatus records, once, an answer that is no review. It is no outage, so it excuses nothing: a path may be misspelt.
func (s *Servers) noteStatus(webhook string, code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unreachable[webhook] = false
	if text := fmt.Sprintf("the webhook %s answered %d %s", webhook, code, http.StatusText(code)); !slices.Contains(s.noted, text) {
		s.noted = append(s.noted, text)
		s.o.Journal.AddRefusalOutOfTurn(text)
	}
}

// Answered reports whether any call has had an answer.
func (s *Servers) Answered() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answered
}

// CheckListening names a port for webhooks on which no process listens yet, if there is one.
func (s *Servers) CheckListening() error {
	for _, name := range slices.Sorted(maps.Keys(s.o.Ports)) {
		if !s.o.Programs.Listens(s.o.Ports[name]) {
			return fmt.Errorf("no process listens on the port %q, which the target's webhooks gives to %q",
				s.o.Controller.Webhooks[name], name)
		}
	}
	return nil
}
