package live

import (
	"context"
	"net/http"
	"os"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/controlplane"
)

// cleanUpActor is the actor of the writes that remove what a run has left.
const cleanUpActor = "clean-up"

// A connection is podsim's access to one real API server, which runs share.
type connection struct {
	watcher *changes.Watcher
	clients *clients.Factory
	// anonymous adds no credentials to a request.
	anonymous http.RoundTripper
	// rootCA verifies the server, as PEM.
	rootCA []byte
	// plane is the control plane, if podsim started it.
	plane *controlplane.ControlPlane

	// version is the server's, such as "v1.34.3".
	version string

	registering sync.Mutex

	crdsMu sync.Mutex
	crds   map[string]string // the fingerprint of each that has been installed
}

func connect(ctx context.Context, config *rest.Config) (*connection, error) {
	c := &connection{crds: map[string]string{}}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := transportFor(config)
	if err != nil {
		return nil, err
	}
	if c.rootCA = config.CAData; len(c.rootCA) == 0 && config.CAFile != "" {
		if c.rootCA, err = os.ReadFile(config.CAFile); err != nil {
			return nil, err
		}
	}
	bare := rest.AnonymousClientConfig(config)
	bare.WrapTransport = config.WrapTransport
	if c.anonymous, err = transportFor(bare); err != nil {
		return nil, err
	}
	if c.watcher, err = changes.Start(ctx, config); err != nil {
		return nil, err
	}
	c.clients = &clients.Factory{Host: strings.TrimSuffix(server.String(), "/"), Transport: c.watcher.Attribute(transport)}
	c.anonymous = c.watcher.Attribute(c.anonymous)
	if err := c.readVersion(ctx); err != nil {
		c.watcher.Stop()
		return nil, err
	}
	return c, nil
}

// newMapper returns a mapper that has yet to read discovery. One that has read it never learns of a group's new versions.
func (c *connection) newMapper() (meta.RESTMapper, error) {
	return apiutil.NewDynamicRESTMapper(clients.Config(c.clients.Host, nil), &http.Client{Transport: c.clients.Transport})
}

func (c *connection) close() error {
	c.watcher.Stop()
	if c.plane != nil {
		return c.plane.Stop()
	}
	return nil
}

// binaries returns the folder of the control plane's programs, or "" if podsim did not start them.
func (c *connection) binaries() string {
	if c.plane == nil {
		return ""
	}
	return c.plane.Bin()
}
