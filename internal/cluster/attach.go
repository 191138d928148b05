package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/feed"
	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/sim/trace"
)

// Attach is [Backend.Run] on a cluster that is already there. The run gets a new namespace. Afterwards that
// namespace goes, with whatever the run created elsewhere; only the spec's CRDs stay.
//
// Calls that overlap and have the same Config pointer share their watches, and wait their turn if they could
// disturb each other.
func Attach(ctx context.Context, site Site, spec *Spec, drive func(context.Context, *Cluster) error) error {
	if site.Config == nil {
		return errors.New("the site has no Config")
	}
	venues, leave := attachments.join(site.Config)
	return errors.Join(venues.run(ctx, site, spec, drive), leave())
}

// attachments holds the clusters on which Attach is running something.
var attachments = attachmentSet{byConfig: map[*rest.Config]*attachment{}}

type attachmentSet struct {
	mu       sync.Mutex
	byConfig map[*rest.Config]*attachment
}

type attachment struct {
	*pool
	calls int
}

func (s *attachmentSet) join(config *rest.Config) (_ *pool, leave func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.byConfig[config]
	if a == nil {
		a = &attachment{pool: newPool(1, func(ctx context.Context) (*live, error) { return connect(ctx, config) })}
		s.byConfig[config] = a
	}
	a.calls++
	return a.pool, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if a.calls--; a.calls > 0 {
			return nil
		}
		delete(s.byConfig, config)
		return a.close()
	}
}

// live is a connection to a real API server.
type live struct {
	config  *rest.Config
	feed    *feed.Feed
	clients *clients
	// host is the control plane, if podsim started it.
	host host

	registering sync.Mutex

	crdsMu sync.Mutex
	crds   map[string]string // the fingerprint of each that has been installed
}

// A host is the programs behind an API server.
type host interface {
	// Err reports one that has died.
	Err() error
	Stop() error
	// Bin is the folder that they are in.
	Bin() string
	Egress() *controlplane.Egress
}

func connect(ctx context.Context, config *rest.Config) (*live, error) {
	l := &live{config: config, crds: map[string]string{}}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	if l.feed, err = feed.Start(ctx, config); err != nil {
		return nil, err
	}
	l.clients = &clients{host: strings.TrimSuffix(server.String(), "/"), transport: l.feed.Attribute(transport)}
	return l, nil
}

// newMapper returns a mapper that has yet to read discovery. One that has read it never learns of a group's new versions.
func (l *live) newMapper() (meta.RESTMapper, error) {
	return apiutil.NewDynamicRESTMapper(restConfig(l.clients.host, nil), &http.Client{Transport: l.clients.transport})
}

func (l *live) close() error {
	l.feed.Stop()
	if l.host != nil {
		return l.host.Stop()
	}
	return nil
}

// run plays one run, on a cluster where it is its turn.
func (l *live) run(ctx context.Context, site Site, spec *Spec, drive func(context.Context, *Cluster) error) (err error) {
	logs.Capture()
	if l.host == nil && site.Nodes == nil {
		if err := l.checkObjects(func(o *trace.Object) error { return checkNoRealKubelet(o, "a run's fake nodes") }); err != nil {
			return err
		}
	}
	view := newView(site, spec)
	b := backing{clients: l.clients, namespace: view.namespace, cacheNamespaces: view.cacheNamespaces(), registering: &l.registering}
	if b.asController, err = l.controllerTransport(spec.Controller); err != nil {
		return err
	}
	if site.Nodes != nil {
		b.nodes = func(ctx context.Context) (Nodes, error) { return site.Nodes(ctx, view.namespace) }
	}
	if site.RealControlPlane {
		b.without = standin.Names()
	}
	router := webhookRouter{servicesRun: site.Nodes != nil}
	if hasProcesses(spec) {
		if router.programs, err = newPrograms(spec, view.namespace, l.host); err != nil {
			return err
		}
		defer router.programs.close()
		b.launchProcesses = router.programs.launch
	}
	if spec, err = router.route(spec); err != nil {
		return err
	}
	if err := l.installCRDs(ctx, spec.CRDs); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.sweep(ctx, inNamespace(view.namespace))) }()
	if b.mapper, err = l.newMapper(); err != nil {
		return err
	}
	b.journal, b.awaitWrites = newJournal(), l.feed.AwaitWrites
	view.exclude(l.feed)
	defer l.feed.Subscribe(func(c trace.Change) {
		if c.Object == nil || view.shows(c.Object) {
			b.journal.addChange(c)
		}
	})()
	conclude := l.guardEgress(spec, router.used, b.journal)
	return conclude(run(ctx, spec, b, drive))
}

func hasProcesses(spec *Spec) bool {
	return spec.Controller != nil && len(spec.Controller.Processes) > 0
}

// supports says why a spec cannot run on the site, if it cannot.
func (s Site) supports(spec *Spec) error {
	if s.RealControlPlane && len(spec.Without) > 0 {
		return Unsupported("a real control plane cannot do without %s", strings.Join(spec.Without, ", "))
	}
	if c := spec.Controller; c != nil && !c.StripWebhooks && s.Nodes != nil && (len(c.Webhooks) > 0 || slices.ContainsFunc(spec.Setup, isWebhookConfiguration)) {
		return Unsupported("this cluster's API server cannot call webhooks on loopback: use envtest, or `webhooks: strip`")
	}
	return nil
}

// controllerTransport carries the controller's requests, as its ServiceAccount if it has one.
func (l *live) controllerTransport(c *Controller) (http.RoundTripper, error) {
	if c == nil || c.ServiceAccount == "" {
		return l.clients.transport, nil
	}
	namespace, name, ok := strings.Cut(c.ServiceAccount, "/")
	if !ok {
		return nil, fmt.Errorf("the ServiceAccount %q is not of the form namespace/name", c.ServiceAccount)
	}
	return asUser{"system:serviceaccount:" + namespace + ":" + name, l.clients.transport}, nil
}

// asUser makes an administrator's requests count as a user's.
type asUser struct {
	user string
	next http.RoundTripper
}

func (t asUser) RoundTrip(req *http.Request) (*http.Response, error) {
	for header := range req.Header {
		// The server would judge it by the administrator's rights, and not by the user's.
		if strings.HasPrefix(header, "Impersonate-") {
			return nil, errors.New("podsim does not let a controller with a serviceAccount impersonate")
		}
	}
	req = req.Clone(req.Context())
	req.Header.Set("Impersonate-User", t.user)
	return t.next.RoundTrip(req)
}
