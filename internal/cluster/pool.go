package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"sync"

	"github.com/podsim/podsim/internal/cluster/feed"
)

// runsPerCPU limits how many runs go on at once. They mostly wait, but on a real clock a starved one changes its verdict.
const runsPerCPU = 10

var errClosed = errors.New("the backend has been closed")

// A pool shares live clusters among runs. Runs that agree on all that they have in common make up a party, and
// use one cluster side by side. What a party has left outside its namespaces goes when its last run does.
type pool struct {
	open func(context.Context) (*live, error)

	mu      sync.Mutex
	venues  []*venue
	changed chan struct{} // closed and replaced when a run may have become able to start
	failure error
}

// A venue is a cluster, opened when it is first needed, and the party that is there.
type venue struct {
	opening sync.Mutex
	*live

	// These are guarded by the pool's mutex.
	guests int
	closed bool // to newcomers
	terms  terms
}

// terms are what a run needs of things that all runs on a cluster share.
type terms map[string]string

func termsOf(spec *Spec) terms {
	t := terms{"nodes": fmt.Sprint(max(1, spec.Nodes))}
	for _, crd := range spec.CRDs {
		t["crd/"+crd.Name] = fingerprint(crd)
	}
	for _, o := range spec.Setup {
		t[o.GetKind()+"/"+o.GetNamespace()+"/"+o.GetName()] = fingerprint(o)
	}
	return t
}

func fingerprint(object any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(object) // An API object always encodes.
	return string(hash.Sum(nil))
}

func (t terms) agree(other terms) bool {
	for name, want := range other {
		if have, ok := t[name]; ok && have != want {
			return false
		}
	}
	return true
}

func newPool(size int, open func(context.Context) (*live, error)) *pool {
	p := &pool{open: open, changed: make(chan struct{})}
	for range size {
		p.venues = append(p.venues, &venue{})
	}
	return p
}

func (p *pool) run(ctx context.Context, site Site, spec *Spec, drive func(context.Context, *Cluster) error) error {
	if err := site.supports(spec); err != nil {
		return err
	}
	v, err := p.enter(ctx, termsOf(spec), runsAlone(site, spec))
	if err != nil {
		return err
	}
	if err = p.ensureOpen(ctx, v); err == nil {
		err = v.run(ctx, site, spec, drive)
		if v.host != nil && v.host.Err() != nil {
			err = p.fail(v.host.Err())
		}
	}
	return errors.Join(err, p.leave(ctx, v))
}

// enter waits for a party that the run can join, or else an empty venue.
func (p *pool) enter(ctx context.Context, t terms, alone bool) (*venue, error) {
	for {
		p.mu.Lock()
		v, changed, err := p.choose(t, alone), p.changed, p.failure
		if v != nil && err == nil {
			if v.guests++; v.guests == 1 {
				v.closed, v.terms = alone, terms{}
			}
			maps.Copy(v.terms, t)
		}
		p.mu.Unlock()
		if v != nil || err != nil {
			return v, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *pool) choose(t terms, alone bool) *venue {
	running := 0
	for _, v := range p.venues {
		running += v.guests
	}
	if running >= runsPerCPU*runtime.GOMAXPROCS(0) {
		return nil
	}
	var empty *venue
	for _, v := range p.venues {
		switch {
		case v.guests > 0 && !alone && !v.closed && v.terms.agree(t):
			return v
		case v.guests == 0 && empty == nil:
			empty = v
		}
	}
	return empty
}

func (p *pool) ensureOpen(ctx context.Context, v *venue) (err error) {
	v.opening.Lock()
	defer v.opening.Unlock()
	if err := p.fail(nil); err != nil || v.live != nil {
		return err
	}
	if v.live, err = p.open(ctx); err != nil && ctx.Err() == nil {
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
		p.announce()
	}
	return p.failure
}

func (p *pool) announce() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *pool) leave(ctx context.Context, v *venue) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if v.guests == 1 && v.live != nil && p.failure == nil {
		v.closed = true
		p.mu.Unlock()
		err = v.sweep(ctx, func(o feed.Stored) bool { return o.Ours && !v.installed(o) })
		p.mu.Lock()
	}
	v.guests--
	p.announce()
	return err
}

func (p *pool) close() error {
	_ = p.fail(errClosed)
	var errs []error
	for _, v := range p.venues {
		v.opening.Lock()
		if v.live != nil {
			errs = append(errs, v.close())
		}
		v.opening.Unlock()
	}
	return errors.Join(errs...)
}
