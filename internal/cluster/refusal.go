package cluster

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/podsim/podsim/sim/trace"
)

// firstRefusal holds the first request of a run that the memory server lacked a feature for.
type firstRefusal struct {
	atomic.Pointer[UnsupportedError]
}

// note records a refusal, and returns the run's first.
func (f *firstRefusal) note(req *http.Request, why string) error {
	request := req.Method + " " + req.URL.Path
	if call, ok := parseCall(req); ok {
		request = call.String()
	}
	actor := req.Header.Get(trace.ActorHeader)
	f.CompareAndSwap(nil, &UnsupportedError{Reason: fmt.Sprintf("the %s's request %q was refused: %s", actor, request, why)})
	return f.Load()
}
