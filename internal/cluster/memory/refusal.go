package memory

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/podsim/podsim/internal/cluster/faults"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// firstRefusal holds the first request of a run that the memory server lacked a feature for.
type firstRefusal struct {
	atomic.Pointer[runspec.UnsupportedError]
}

// note records a refusal, and returns the run's first.
func (f *firstRefusal) note(req *http.Request, why string) error {
	actor, request := req.Header.Get(trace.ActorHeader), faults.Describe(req)
	f.CompareAndSwap(nil, &runspec.UnsupportedError{Reason: fmt.Sprintf("the %s's request %q was refused: %s", actor, request, why)})
	return f.Load()
}
