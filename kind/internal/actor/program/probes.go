package main

import (
	"maps"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/podsim/podsim/kind/internal/actor/cue"
)

// probes answers the kubelet's probes.
type probes struct {
	passFrom, failFrom map[string]time.Time

	mu        sync.Mutex
	overrides map[string]bool
}

func newProbes(part cue.Part) *probes {
	now := time.Now()
	p := &probes{
		passFrom:  map[string]time.Time{cue.Readiness: now.Add(part.ReadyAfter), cue.Startup: now.Add(part.StartedAfter)},
		overrides: map[string]bool{},
	}
	if part.UnhealthyAfter != nil {
		p.failFrom = map[string]time.Time{cue.Liveness: now.Add(*part.UnhealthyAfter)}
	}
	p.override(part.Probes)
	return p
}

func (p *probes) serve(port int) error {
	if port == 0 {
		return nil
	}
	listener, err := net.Listen("tcp", ":"+strconv.Itoa(port)) //nolint:noctx // It lasts as long as the process.
	if err != nil {
		return err
	}
	server := &http.Server{Handler: p, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // A failure shows as failed probes.
	return nil
}

func (p *probes) override(answers map[string]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.Copy(p.overrides, answers)
}

func (p *probes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	passes, overridden := p.overrides[r.URL.Path]
	p.mu.Unlock()
	if !overridden {
		failFrom, fails := p.failFrom[r.URL.Path]
		passes = time.Since(p.passFrom[r.URL.Path]) >= 0 && (!fails || time.Since(failFrom) < 0)
	}
	if !passes {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
