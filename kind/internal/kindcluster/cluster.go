package kindcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	kindapi "sigs.k8s.io/kind/pkg/cluster"

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/kind/internal/dockernode"
	"github.com/podsim/podsim/kind/internal/scriptserver"
	"github.com/podsim/podsim/kind/internal/stub"
)

const (
	closeTimeout     = time.Minute
	nameSuffixLength = 5
)

// Options are kind.Options, with defaults applied but for Name.
type Options struct {
	Name, Image string
	Workers     int
	Keep        bool
	RealImages  []string
	Log         io.Writer
}

// Cluster is a running kind cluster.
type Cluster struct {
	// Config is an administrator's.
	Config *rest.Config
	Client kubernetes.Interface

	name     string
	owned    bool
	removal  *atexit.Command // removes an owned cluster if this process dies
	provider *kindapi.Provider
	stub     []byte
	server   *scriptserver.Server
	// workers are the nodes that run pods, by their names in the API.
	workers map[string]*dockernode.Node
	// What the workers can bring about.
	hasAgents, killsChildAlone bool
}

// Open adopts the named cluster if it exists, and creates it otherwise.
func Open(ctx context.Context, o Options) (*Cluster, error) {
	if o.Workers < 1 {
		return nil, fmt.Errorf("a kind cluster needs at least one worker, not %d", o.Workers)
	}
	c := &Cluster{name: o.Name, provider: kindapi.NewProvider(kindapi.ProviderWithDocker())}
	if c.name == "" {
		c.name = "podsim-" + rand.String(nameSuffixLength)
	}
	existing, err := c.provider.List()
	if err != nil {
		return nil, fmt.Errorf("the kind backend needs Docker: %w", withOutput(err))
	}
	if c.stub, err = stub.Build(ctx); err != nil {
		return nil, err
	}
	exists := slices.Contains(existing, c.name)
	if exists {
		fmt.Fprintln(o.Log, "using the kind cluster", c.name)
	} else {
		fmt.Fprintln(o.Log, "creating the kind cluster", c.name)
		if err := c.create(ctx, o); err != nil {
			return nil, err
		}
		c.owned = !o.Keep
	}
	if err := c.prepare(ctx, o, !exists); err != nil {
		return nil, errors.Join(fmt.Errorf("kind cluster %s: %w", c.name, err), c.Close())
	}
	return c, nil
}

func (c *Cluster) prepare(ctx context.Context, o Options, created bool) error {
	if err := c.checkLabel(ctx); err != nil {
		return err
	}
	if err := c.connect(); err != nil {
		return err
	}
	if err := c.findWorkers(ctx); err != nil {
		return err
	}
	if err := c.installAgents(ctx, created); err != nil {
		return err
	}
	if err := c.awaitReady(ctx); err != nil {
		return err
	}
	first := c.workers[c.Workers()[0]]
	gateway, err := first.Gateway(ctx)
	if err != nil {
		return err
	}
	loaded, err := first.OwnImages(ctx)
	if err != nil {
		return err
	}
	c.server, err = scriptserver.Start(ctx, scriptserver.Config{
		Client: c.Client, IP: gateway, Stub: c.stub, Nodes: c, IsReal: realImages(loaded, o.RealImages),
	})
	if err != nil {
		return err
	}
	return c.onWorkers(func(worker *dockernode.Node) error { return worker.Trust(ctx, c.server.RegistryHost()) })
}

func (c *Cluster) connect() error {
	kubeconfig, err := c.provider.KubeConfig(c.name, false)
	if err != nil {
		return err
	}
	if c.Config, err = clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig)); err != nil {
		return err
	}
	c.Config.QPS = -1
	c.Client, err = kubernetes.NewForConfig(c.Config)
	return err
}

// findWorkers pairs Nodes with Docker containers. In a cluster of one, the control plane does the work.
func (c *Cluster) findWorkers(ctx context.Context) error {
	nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	c.workers = map[string]*dockernode.Node{}
	for _, node := range nodes.Items {
		container, isKind := strings.CutPrefix(node.Spec.ProviderID, "kind://docker/"+c.name+"/")
		if _, controlPlane := node.Labels["node-role.kubernetes.io/control-plane"]; isKind && (!controlPlane || len(nodes.Items) == 1) {
			c.workers[node.Name] = dockernode.New(container)
		}
	}
	if len(c.workers) == 0 {
		return errors.New("it has no node that runs pods")
	}
	return nil
}

// Name returns the name by which kind knows the cluster.
func (c *Cluster) Name() string { return c.name }

// Temporary reports whether Close deletes the cluster.
func (c *Cluster) Temporary() bool { return c.owned }

// Workers returns the names of the nodes that run pods, sorted.
func (c *Cluster) Workers() []string {
	return slices.SortedFunc(maps.Keys(c.workers), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

// Worker returns the worker of that name, or nil.
func (c *Cluster) Worker(node string) *dockernode.Node { return c.workers[node] }

func (c *Cluster) onWorkers(do func(*dockernode.Node) error) error {
	var group errgroup.Group
	for _, worker := range c.workers {
		group.Go(func() error { return do(worker) })
	}
	return group.Wait()
}

// Close deletes a cluster that was made for this process, and removes podsim's webhook and images from any other.
func (c *Cluster) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	var err error
	if c.server != nil {
		err = c.server.Stop(ctx)
	}
	switch {
	case c.owned:
		defer c.cancelRemoval()
		return c.delete()
	case c.server != nil:
		return errors.Join(err, c.onWorkers(func(worker *dockernode.Node) error { return worker.CleanUp(ctx, c.server.RegistryHost()) }))
	}
	return nil
}
