package webhookservers

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime/debug"

	"github.com/podsim/podsim/internal/cluster/conns"
)

// A managerServer answers for one start of a manager in this process, with no socket.
type managerServer struct {
	alive    context.Context
	handler  http.Handler
	panicked func(value, stack string)
}

// ServeManager sends all calls to handler until alive ends. A nil handler says that the manager has no webhooks.
func (s *Servers) ServeManager(alive context.Context, handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if handler == nil {
		s.managerHasNone = s.manager == nil
	} else if alive.Err() == nil {
		s.manager, s.managerHasNone = &managerServer{alive, handler, s.o.Journal.AddPanic}, false
	}
}

func (s *Servers) currentManager() *managerServer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.manager
}

func (m *managerServer) roundTrip(req *http.Request) (*http.Response, error) {
	if m == nil || m.alive.Err() != nil {
		return nil, conns.ErrRefused
	}
	ctx, cancel := context.WithCancel(m.alive)
	defer cancel()
	answer := make(chan *http.Response, 1)
	go m.serve(req.Clone(ctx), answer)
	select {
	case resp := <-answer:
		if resp != nil && m.alive.Err() == nil {
			resp.Request = req
			return resp, nil
		}
	case <-req.Context().Done():
		return nil, req.Context().Err()
	case <-m.alive.Done():
	}
	return nil, conns.ErrReset
}

// serve closes answer with no value if the handler panics.
func (m *managerServer) serve(req *http.Request, answer chan<- *http.Response) {
	defer close(answer)
	defer func() {
		if value := recover(); value != nil && value != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so.
			m.panicked(fmt.Sprint(value), string(debug.Stack()))
		}
	}()
	recorder := httptest.NewRecorder()
	m.handler.ServeHTTP(recorder, req)
	answer <- recorder.Result() //nolint:bodyclose // The caller gets it.
}
