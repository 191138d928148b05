package main

import (
	"maps"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// probes answers the kubelet's probes.
type probes struct {
	script  script.Process
	started time.Time

	mu        sync.Mutex
	overrides map[script.ProbeKind]bool
}

func newProbes(start protocol.Start) *probes {
	p := &probes{script: start.Script, started: time.Now(), overrides: map[script.ProbeKind]bool{}}
	p.override(start.Probes)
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

func (p *probes) override(answers map[script.ProbeKind]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.Copy(p.overrides, answers)
}

func (p *probes) passes(kind script.ProbeKind) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if passes, overridden := p.overrides[kind]; overridden {
		return passes
	}
	return p.script.Passes(kind, time.Since(p.started))
}

func (p *probes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for kind, path := range protocol.ProbePaths {
		if r.URL.Path == path && !p.passes(kind) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}
