package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"sync"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/runspec"
)

// runsPerCPU limits how many runs go on at once. They mostly wait, but on a real clock one that gets too little CPU can time out.
const runsPerCPU = 10

var errClosed = errors.New("the backend has been closed")

// A pool shares API servers among runs. Runs whose requirements agree use one server side by side.
// What they have left outside their namespaces is removed when the last of them ends.
type pool struct {
	open func(context.Context) (*connection, error)

	mu      sync.Mutex
	servers []*server
	changed chan struct{} // closed and replaced when a run may have become able to start
	failure error
}

// A server is connected to when it is first needed, and counts the runs that are on it.
type server struct {
	opening sync.Mutex
	*connection

	// These are guarded by the pool's mutex.
	runs         int
	full         bool // no other run may join
	requirements requirements
}

// requirements are what a run needs of the things that all runs on a server share, by the name of each.
type requirements map[string]string

func requirementsOf(spec *runspec.Spec) requirements {
	r := requirements{"nodes": fmt.Sprint(max(1, spec.Nodes)), "default class": fmt.Sprint(cluster.HasDefaultClass(spec))}
	for _, crd := range spec.CRDs {
		r["crd/"+crd.Name] = fingerprint(crd)
	}
	for _, o := range spec.Setup {
		r[o.GetKind()+"/"+o.GetNamespace()+"/"+o.GetName()] = fingerprint(o)
	}
	return r
}

func (r requirements) agree(other requirements) bool {
	for name, want := range other {
		if have, ok := r[name]; ok && have != want {
			return false
		}
	}
	return true
}

func newPool(size int, open func(context.Context) (*connection, error)) *pool {
	p := &pool{open: open, changed: make(chan struct{})}
	for range size {
		p.servers = append(p.servers, &server{})
	}
	return p
}

func (p *pool) run(ctx context.Context, options Options, spec *runspec.Spec, drive func(context.Context, *cluster.Cluster) error) error {
	if err := cluster.CheckSupported(options.capabilities(), spec); err != nil {
		return err
	}
	logs.Capture()
	s, err := p.enter(ctx, requirementsOf(spec), runsAlone(options, spec))
	if err != nil {
		return err
	}
	if err = p.ensureOpen(ctx, s); err == nil {
		err = s.run(ctx, options, spec, drive)
		if s.plane != nil && s.plane.Err() != nil {
			err = p.fail(s.plane.Err())
		}
	}
	return errors.Join(err, p.leave(ctx, s))
}

// enter waits for a server whose runs this one can join, or else an empty one.
func (p *pool) enter(ctx context.Context, r requirements, alone bool) (*server, error) {
	for {
		p.mu.Lock()
		s, changed, err := p.choose(r, alone), p.changed, p.failure
		if s != nil && err == nil {
			if s.runs++; s.runs == 1 {
				s.full, s.requirements = alone, requirements{}
			}
			maps.Copy(s.requirements, r)
		}
		p.mu.Unlock()
		if s != nil || err != nil {
			return s, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *pool) choose(r requirements, alone bool) *server {
	running := 0
	for _, s := range p.servers {
		running += s.runs
	}
	if running >= runsPerCPU*runtime.GOMAXPROCS(0) {
		return nil
	}
	var empty *server
	for _, s := range p.servers {
		switch {
		case s.runs > 0 && !alone && !s.full && s.requirements.agree(r):
			return s
		case s.runs == 0 && empty == nil:
			empty = s
		}
	}
	return empty
}

func (p *pool) ensureOpen(ctx context.Context, s *server) (err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if err := p.fail(nil); err != nil || s.connection != nil {
		return err
	}
	if s.connection, err = p.open(ctx); err != nil && ctx.Err() == nil {
		return p.fail(err)
	}
	return err
}

// fail makes err, unless it is nil, the answer to all later runs. It returns the first such error.
func (p *pool) fail(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil && err != nil {
		p.failure = err
		p.wakeWaiters()
	}
	return p.failure
}

func (p *pool) wakeWaiters() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *pool) leave(ctx context.Context, s *server) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.runs == 1 && s.connection != nil && p.failure == nil {
		s.full = true
		p.mu.Unlock()
		err = s.sweep(ctx, func(o changes.Stored) bool { return o.Ours && !s.installed(o) })
		p.mu.Lock()
	}
	s.runs--
	p.wakeWaiters()
	return err
}

func (p *pool) close() error {
	_ = p.fail(errClosed)
	var errs []error
	for _, s := range p.servers {
		s.opening.Lock()
		if s.connection != nil {
			errs = append(errs, s.close())
		}
		s.opening.Unlock()
	}
	return errors.Join(errs...)
}
