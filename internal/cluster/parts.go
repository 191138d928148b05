package cluster

import (
	"context"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/podsim/podsim/internal/cluster/bubble"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/lockstep"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/cluster/webhookservers"
	"github.com/podsim/podsim/kubeletfake"
)

// Nodes turns causes into pod statuses: the fake kubelet, or what enacts them on real nodes.
type Nodes interface {
	// Inject makes a cause happen to a container now. It returns
	// [kubeletfake.ErrNotRunning] if the container is not running.
	Inject(ctx context.Context, pod *corev1.Pod, container string, c kubeletfake.Cause) error
	// Node makes something happen to a node now.
	Node(ctx context.Context, name string, a kubeletfake.NodeAction) error
	// Pressure makes a node short of a resource until Relieve, for which "" is every resource.
	Pressure(ctx context.Context, name string, p kubeletfake.Pressure) error
	Relieve(ctx context.Context, name string, r kubeletfake.Resource) error
	// Unmatched returns the indexes of the spec's scripts that no pod got.
	Unmatched() []int
}

// Parts are what a backend supplies for a run. All else is the same on every backend.
type Parts struct {
	// Journal is given every change by the backend. The CRDs are installed already.
	Journal *journal.Journal
	Clients *clients.Factory
	Mapper  meta.RESTMapper
	// AsController carries the controller's requests, with its credentials.
	AsController http.RoundTripper
	Namespace    string
	// CacheNamespaces, if set, confine the cache of a manager in this process.
	CacheNamespaces []string
	// RealNodes, if set, is used instead of the fake kubelet, once the namespace exists.
	RealNodes func(context.Context) (Nodes, error)
	// Registering, if set, is held while the fake kubelet registers nodes that other runs' kubelets serve too.
	Registering *sync.Mutex
	// RealControlPlane says that the cluster needs none of the stand-ins for it.
	RealControlPlane bool
	// RootCA verifies the API server, as PEM.
	RootCA []byte
	// LaunchProcesses runs a controller's Processes.
	LaunchProcesses supervisor.Launcher
	// Webhooks are the controller's servers. WebhookCaller leads to them from the memory API server, and is nil for any other.
	Webhooks      *webhookservers.Servers
	WebhookCaller *WebhookCaller
	// AwaitAdmission, on a live cluster, waits until the stored objects of a kind are in force, if they are webhooks or policies.
	AwaitAdmission func(ctx context.Context, kind string) error
	// AwaitWrites, on a live cluster, waits until the API writes made so far are in the journal.
	AwaitWrites func(context.Context) error

	// These two are nil on a real clock.
	Bubble *bubble.Bubble
	Gate   *ordering.Gate
	// Programs holds the processes that LaunchProcesses starts under virtual time, if it does.
	Programs *lockstep.Group
}

func (p Parts) virtual() bool { return p.Bubble != nil }
