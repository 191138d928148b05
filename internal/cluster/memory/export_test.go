package memory

import (
	"net/http"
	"sync/atomic"
	"testing"
)

type interception = func(req *http.Request, server http.RoundTripper) (*http.Response, error)

var intercepting atomic.Pointer[interception]

type intercepted struct{ server http.RoundTripper }

func (t intercepted) RoundTrip(req *http.Request) (*http.Response, error) {
	if intercept := intercepting.Load(); intercept != nil {
		return (*intercept)(req, t.server)
	}
	return t.server.RoundTrip(req)
}

func init() { sharedClients.Transport = intercepted{sharedClients.Transport} }

// Intercept has the harness's own requests pass through a function, until the test ends.
func Intercept(t *testing.T, intercept interception) {
	intercepting.Store(&intercept)
	t.Cleanup(func() { intercepting.Store(nil) })
}
