package live

import (
	"context"
	"errors"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/programs"
	"github.com/podsim/podsim/internal/cluster/webhookservers"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// run is one run, on a server that the pool has let it use.
func (c *connection) run(
	ctx context.Context, options Options, spec *runspec.Spec, drive func(context.Context, *cluster.Cluster) error,
) (err error) {
	if spec, err = c.onRelease(spec); err != nil {
		return err
	}
	if c.plane == nil && options.Nodes == nil {
		if err := c.checkObjects(func(object *trace.Object) error { return checkNoRealKubelet(object, "a run's fake nodes") }); err != nil {
			return err
		}
	}
	view := newView(options, spec)
	parts := cluster.Parts{
		Clients: c.clients, Namespace: view.namespace, CacheNamespaces: view.cacheNamespaces(),
		Registering: &c.registering, RealControlPlane: options.RealControlPlane, AwaitAdmission: c.awaitAdmission, RootCA: c.rootCA,
	}
	if parts.AsController, err = identity.ControllerTransport(spec.Controller, c.clients.Transport, c.anonymous); err != nil {
		return err
	}
	if options.Nodes != nil {
		parts.RealNodes = func(ctx context.Context) (cluster.Nodes, error) { return options.Nodes(ctx, view.namespace) }
	}
	servers := webhookservers.Options{Controller: spec.Controller}
	if spec.Controller != nil && len(spec.Controller.Processes) > 0 {
		runner, err := programs.New(ctx, spec, view.namespace)
		if err != nil {
			return err
		}
		defer runner.Close()
		parts.LaunchProcesses, servers.Programs, servers.Ports = runner.Launcher(c.binaries()), programs.Loopback{}, runner.WebhookPorts()
	}
	installer := webhookInstaller{
		servers: servers, podsAnswer: options.Nodes != nil && servers.Programs == nil, servicePorts: map[webhooks.Callee][]int{},
	}
	if spec, err = installer.prepare(spec); err != nil {
		return err
	}
	if err := c.installCRDs(ctx, spec.CRDs); err != nil {
		return err
	}
	leftOver := func(o changes.Stored) bool { // The run's webhooks and policies could refuse the removal of the rest.
		return inNamespace(view.namespace)(o) ||
			view.alone && o.Ours && o.Resource.Group == admissionv1.GroupName && !view.before[o.Meta().UID]
	}
	defer func() { err = errors.Join(err, c.sweep(ctx, leftOver)) }()
	if parts.Mapper, err = c.newMapper(); err != nil {
		return err
	}
	if err := installer.createServices(ctx, c, spec.Setup); err != nil {
		return err
	}
	parts.Journal, parts.AwaitWrites = journal.New(), c.watcher.AwaitWrites
	servers.Journal = parts.Journal
	parts.Webhooks = webhookservers.New(servers)
	view.exclude(c.watcher)
	defer c.watcher.Subscribe(func(change trace.Change) {
		if change.Object == nil || view.shows(change) {
			parts.Journal.AddChange(change)
		}
	})()
	conclude := c.guardEgress(spec, webhookFront{parts.Webhooks, c.watcher, parts.Journal})
	return conclude(cluster.Run(ctx, spec, parts, drive))
}
