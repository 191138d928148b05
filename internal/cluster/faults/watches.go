package faults

import (
	"bufio"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// watches holds the controller's open watches, and applies the watch faults to them.
type watches struct {
	staleness
	gate *ordering.Gate

	streams []*stream
	// impaired says that the controller is down, its cache is stale, or a call of its own hangs.
	controllerDown, callHangs, impaired bool
}

// open takes over the body of a watch. The stream calls finish when it is closed, which must end ctx.
func (w *watches) open(ctx, connected context.Context, call call, resp *http.Response, finish func()) *stream {
	body := resp.Body
	s := &stream{
		stale: &w.staleness, gate: w.gate, ctx: ctx, connected: connected, finish: finish, changed: sync.NewCond(&w.mu),
		resource: call.groupResource(), name: call.stableName(), protobuf: strings.Contains(resp.Header.Get("Content-Type"), "protobuf"),
	}
	w.mu.Lock()
	w.streams = append(w.streams, s)
	if !slices.Contains(w.watched, s.resource) {
		w.watched = append(w.watched, s.resource)
	}
	w.mu.Unlock()
	context.AfterFunc(ctx, func() {
		_ = body.Close()
		w.remove(s)
	})
	go s.receive(bufio.NewReader(body), call.streamsList)
	return s
}

func (w *watches) remove(s *stream) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.streams = slices.DeleteFunc(w.streams, func(other *stream) bool { return other == s })
	s.changed.Broadcast()
}

func (w *watches) apply(fault runspec.WatchFault, armed *Armed) {
	w.update(func() {
		if fault.Release == "" {
			w.add(fault, armed)
		} else {
			armed.fired.Store(w.releaseStreams(fault.Resource, fault.Release))
		}
	})
}

// releaseStreams ends the holds on a resource, or on all, and reports whether there was one.
func (w *watches) releaseStreams(name string, how runspec.Release) bool {
	held := slices.DeleteFunc(slices.Clone(w.streams), func(s *stream) bool { return !s.held() || !namesResource(name, s.resource) })
	if !w.release(name) {
		return false
	}
	w.journal.AddFault(trace.Fault{Kind: "watch/release", Object: name, Detail: string(how)})
	if how == runspec.ReleaseLatest {
		for _, s := range held {
			s.expire()
		}
	}
	return true
}

func (w *watches) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pauses++
}

func (w *watches) unpause() { w.update(func() { w.pauses-- }) }

func (w *watches) clear() { w.update(func() { clear(w.rules) }) }

func (w *watches) setControllerDown(down bool) { w.update(func() { w.controllerDown = down }) }

// update makes a change, wakes the streams, and records whether the controller is now impaired.
func (w *watches) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	for _, s := range w.streams {
		s.changed.Broadcast()
	}
	impaired := w.controllerDown || w.callHangs || w.inForce()
	if impaired == w.impaired {
		return
	}
	w.impaired = impaired
	if impaired {
		w.journal.AddChange(trace.Change{Type: trace.Impaired})
	} else {
		w.journal.AddChange(trace.Change{Type: trace.Restored})
	}
}
