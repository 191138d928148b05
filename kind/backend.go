package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/live"
	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kind/internal/kindcluster"
	"github.com/podsim/podsim/sim"
)

// ImageVariable names the environment variable that sets the default node image.
const ImageVariable = "PODSIM_KIND_IMAGE"

const (
	defaultWorkers = 2
	// wholeCluster is the weight of a run that shares the cluster with no other.
	wholeCluster   = math.MaxInt32
	restoreTimeout = 5 * time.Minute
)

// Options say which cluster to use, or what kind of cluster to create.
type Options struct {
	// Name is kind's name for the cluster. One that exists is used and left running; any other is
	// created. The default is a new cluster with a random name.
	Name string
	// Keep leaves a cluster that was created running, for the next time.
	Keep bool
	// Image is the node image. The default is $PODSIM_KIND_IMAGE, else kind's own.
	Image string
	// Workers is how many nodes a new cluster has besides its control plane. The default is two.
	Workers int
	// FakeNodes lets a run that asks for more nodes than there are workers have the fake kubelet
	// serve the rest. Otherwise such a run is skipped.
	FakeNodes bool
	// RealImages are prefixes of the names of images that run as they are, unless a script names
	// their container. So do images that were loaded into the cluster before podsim came to it.
	RealImages []string
	// Log, if set, is told when a cluster is created or adopted.
	Log io.Writer
}

// Backend is a [sim.Backend] whose runs share one kind cluster, each in a namespace of its own.
type Backend struct {
	options Options
	access  *semaphore.Weighted

	mu      sync.Mutex
	cluster *kindcluster.Cluster
	// broken is why no run can take place any more.
	broken error
}

// New returns a Backend, which must be closed. The cluster comes up when it is first needed.
func New(o Options) *Backend {
	o.Image = cmp.Or(o.Image, os.Getenv(ImageVariable))
	o.Workers = cmp.Or(o.Workers, defaultWorkers)
	o.Log = cmp.Or(o.Log, io.Discard)
	return &Backend{options: o, access: semaphore.NewWeighted(wholeCluster)}
}

// Name returns "kind".
func (*Backend) Name() string { return "kind" }

// Capabilities say that all of the cluster is real.
func (*Backend) Capabilities() sim.Capabilities {
	return sim.Capabilities{RealNodes: true, RealControlPlane: true, Processes: true}
}

// Config brings the cluster up, and returns an administrator's access to it.
func (b *Backend) Config(ctx context.Context) (*rest.Config, error) {
	c, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	return rest.CopyConfig(c.Config), nil
}

// NodeLogs returns the latest lines from each worker's kubelet and container runtime, by node.
func (b *Backend) NodeLogs(ctx context.Context) (map[string]string, error) {
	c, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	logs := map[string]string{}
	for _, node := range c.Workers() {
		if logs[node], err = c.Worker(node).Journal(ctx); err != nil {
			return nil, err
		}
	}
	return logs, nil
}

// Run hands the cluster to drive. An exclusive run waits for all others, and its nodes are healed after it.
func (b *Backend) Run(ctx context.Context, spec *sim.Spec, drive func(context.Context, *sim.Cluster) error) error {
	if err := cluster.CheckSupported(b.Capabilities(), spec); err != nil {
		return err
	}
	c, err := b.open(ctx)
	if err != nil {
		return err
	}
	fakes := spec.Nodes > len(c.Workers())
	if fakes && !b.options.FakeNodes {
		return runspec.Unsupported("it needs %d nodes, and the kind cluster has %d", spec.Nodes, len(c.Workers()))
	}
	exclusive, weight := spec.Exclusive || fakes, int64(1)
	if exclusive {
		weight = wholeCluster
	}
	if err := b.access.Acquire(ctx, weight); err != nil {
		return err
	}
	defer b.access.Release(weight)
	// The run before may have broken the cluster.
	if _, err := b.open(ctx); err != nil {
		return err
	}
	if !exclusive {
		return attach(ctx, c, spec, drive)
	}
	restore, err := c.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer b.heal(ctx, restore)
	return attach(ctx, c, spec, drive)
}

func attach(ctx context.Context, c *kindcluster.Cluster, spec *sim.Spec, drive func(context.Context, *sim.Cluster) error) (err error) {
	var nodes *kindcluster.Nodes
	defer func() {
		if nodes == nil {
			return
		}
		if reason := nodes.Unrealised(); reason != "" {
			err = runspec.Unsupported("%s", reason)
		}
		err = cmp.Or(err, nodes.Close())
	}()
	return live.Attach(ctx, c.Config, live.Options{
		RealControlPlane: true,
		Nodes: func(ctx context.Context, namespace string) (_ cluster.Nodes, err error) {
			nodes, err = c.OpenNodes(ctx, namespace, spec)
			return nodes, err
		},
	}, spec, drive)
}

// heal also follows an interrupt, unless the cluster is about to be deleted. A failure is not the
// fault of the run that has ended: it ends those that follow.
func (b *Backend) heal(ctx context.Context, restore func(context.Context) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if ctx.Err() != nil && b.cluster.Temporary() {
		b.broken = errors.New("an interrupted run left the kind cluster's nodes as they were")
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	if err := restore(ctx); err != nil {
		b.broken = fmt.Errorf("healing the kind cluster after an earlier run: %w", err)
	}
}

func (b *Backend) open(ctx context.Context) (*kindcluster.Cluster, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cluster == nil && b.broken == nil {
		logs.Capture()
		o := b.options
		b.cluster, b.broken = kindcluster.Open(ctx, kindcluster.Options{
			Name: o.Name, Image: o.Image, Workers: o.Workers, Keep: o.Keep, RealImages: o.RealImages, Log: o.Log,
		})
	}
	return b.cluster, b.broken
}

// Close deletes the cluster if it was created for the occasion. From any other it removes
// podsim's webhook and images.
func (b *Backend) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.cluster
	b.cluster, b.broken = nil, errors.New("the kind backend is closed")
	if c == nil {
		return nil
	}
	return c.Close()
}
