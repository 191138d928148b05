package live

import (
	"context"
	"errors"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/programs"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// run is one run, on a server that the pool has let it use.
func (c *connection) run(
	ctx context.Context, options Options, spec *runspec.Spec, drive func(context.Context, *cluster.Cluster) error,
) (err error) {
	if c.plane == nil && options.Nodes == nil {
		if err := c.checkObjects(func(object *trace.Object) error { return checkNoRealKubelet(object, "a run's fake nodes") }); err != nil {
			return err
		}
	}
	view := newView(options, spec)
	parts := cluster.Parts{
		Clients: c.clients, Namespace: view.namespace, CacheNamespaces: view.cacheNamespaces(),
		Registering: &c.registering, RealControlPlane: options.RealControlPlane,
	}
	if parts.AsController, err = c.controllerTransport(spec.Controller); err != nil {
		return err
	}
	if options.Nodes != nil {
		parts.RealNodes = func(ctx context.Context) (cluster.Nodes, error) { return options.Nodes(ctx, view.namespace) }
	}
	router := webhookRouter{servicesRun: options.Nodes != nil}
	if spec.Controller != nil && len(spec.Controller.Processes) > 0 {
		if router.programs, err = programs.New(ctx, spec, view.namespace); err != nil {
			return err
		}
		defer router.programs.Close()
		parts.LaunchProcesses, router.ports = router.programs.Launcher(c.binaries()), spec.Controller.Webhooks
	}
	if spec, err = router.route(spec); err != nil {
		return err
	}
	if err := c.installCRDs(ctx, spec.CRDs); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.sweep(ctx, inNamespace(view.namespace))) }()
	if parts.Mapper, err = c.newMapper(); err != nil {
		return err
	}
	parts.Journal, parts.AwaitWrites = journal.New(), c.watcher.AwaitWrites
	view.exclude(c.watcher)
	defer c.watcher.Subscribe(func(change trace.Change) {
		if change.Object == nil || view.shows(change) {
			parts.Journal.AddChange(change)
		}
	})()
	conclude := c.guardEgress(spec, router.used, parts.Journal)
	return conclude(cluster.Run(ctx, spec, parts, drive))
}
