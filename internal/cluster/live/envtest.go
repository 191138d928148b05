package live

import (
	"context"
	"errors"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/runspec"
)

// EnvtestOptions configure the envtest backend.
type EnvtestOptions struct {
	// RealControlPlane runs kube-controller-manager and kube-scheduler in place of the stand-ins.
	RealControlPlane bool
	// Servers is how many API servers there may be. Another is started only for a run that would otherwise wait
	// its turn. Each takes about 400 MB. The default is one.
	Servers int
}

// Envtest returns the backend that starts API servers of its own. sim.Envtest documents it.
func Envtest(o EnvtestOptions) cluster.Backend {
	open := func(ctx context.Context) (*connection, error) {
		plane, err := controlplane.Start(ctx, controlplane.Options{Controllers: o.RealControlPlane, ServiceAccounts: true})
		if err != nil {
			return nil, err
		}
		c, err := connect(ctx, plane.Config)
		if err != nil {
			return nil, errors.Join(err, plane.Stop())
		}
		c.plane, c.clients.Transport = plane, asComponents{c.watcher, c.clients.Transport}
		return c, nil
	}
	return &envtest{options: Options{RealControlPlane: o.RealControlPlane}, pool: newPool(max(1, o.Servers), open)}
}

type envtest struct {
	options Options
	pool    *pool
}

func (*envtest) Name() string { return "envtest" }

func (e *envtest) Capabilities() runspec.Capabilities { return e.options.capabilities() }

func (e *envtest) Close() error { return e.pool.close() }

func (e *envtest) Run(ctx context.Context, spec *runspec.Spec, drive func(context.Context, *cluster.Cluster) error) error {
	return e.pool.run(ctx, e.options, spec, drive)
}
