package cluster

import (
	"context"
	"errors"

	"github.com/podsim/podsim/internal/cluster/controlplane"
)

// EnvtestOptions configure the envtest backend.
type EnvtestOptions struct {
	// RealControlPlane runs kube-controller-manager and kube-scheduler in place of the stand-ins.
	RealControlPlane bool
	// Servers is how many API servers there may be. Another is started only for a run that would otherwise wait
	// its turn. Each takes about 400 MB. The default is one.
	Servers int
}

// Envtest returns the backend with a real kube-apiserver and etcd, the fake kubelet, and the real clock.
//
// The programs start with the first run and serve all that follow, until Close or the end of this process. They come
// from $KUBEBUILDER_ASSETS, or else micromamba or setup-envtest installs them.
func Envtest(o EnvtestOptions) Backend {
	open := func(ctx context.Context) (*live, error) {
		plane, err := controlplane.Start(ctx, controlplane.Options{Controllers: o.RealControlPlane, ServiceAccounts: true})
		if err != nil {
			return nil, err
		}
		l, err := connect(ctx, plane.Config)
		if err != nil {
			return nil, errors.Join(err, plane.Stop())
		}
		l.host = plane
		return l, nil
	}
	return &envtest{site: Site{RealControlPlane: o.RealControlPlane}, pool: newPool(max(1, o.Servers), open)}
}

type envtest struct {
	site Site
	pool *pool
}

func (*envtest) Name() string { return "envtest" }

func (e *envtest) Capabilities() Capabilities {
	return Capabilities{RealControlPlane: e.site.RealControlPlane, Processes: true}
}

func (e *envtest) Close() error { return e.pool.close() }

func (e *envtest) Run(ctx context.Context, spec *Spec, drive func(context.Context, *Cluster) error) error {
	return e.pool.run(ctx, e.site, spec, drive)
}
