package sim

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
)

type (
	// A Backend makes clusters: [Memory], [Envtest] or kind.New. Close it when the tests end.
	Backend = cluster.Backend
	// Capabilities say what a backend can do.
	Capabilities = runspec.Capabilities
	// A Spec describes the cluster of one run.
	Spec = runspec.Spec
	// A Cluster is one run in progress.
	Cluster = cluster.Cluster
	// EnvtestOptions configure [Envtest].
	EnvtestOptions = cluster.EnvtestOptions
	// ServeOptions configure [Serve].
	ServeOptions = cluster.ServeOptions
	// An UnsupportedError says that a backend cannot realise a step or a spec. The scenario is skipped with the reason.
	UnsupportedError = runspec.UnsupportedError
)

// Memory returns the backend that needs only Go: an API server in the process, the
// fake kubelet, and a virtual clock. A seed gives the same trace every time.
//
// A request that its API server lacks the feature for ends the run with an [*UnsupportedError].
//
// Runs take turns within a process. For as long as one lasts, it seeds math/rand
// and crypto/rand, and takes what klog and controller-runtime's root logger are given.
func Memory() Backend { return cluster.Memory() }

// Envtest returns the backend with a real kube-apiserver and etcd, the fake kubelet, and the real clock.
//
// The programs start with the first run and serve all that follow, until Close or the end of this process. They come
// from $KUBEBUILDER_ASSETS, or else micromamba or setup-envtest installs them.
func Envtest(o EnvtestOptions) Backend { return cluster.Envtest(o) }

// Serve gives a bare API server, such as an envtest suite's, what it lacks: nodes with the fake kubelet, and the
// stand-ins for the scheduler, the garbage collector and the other controllers. It returns once they are at work.
//
// They act on the whole cluster until ctx ends, which should be before the API server is stopped: that waits for
// watches to close. Use the kubelet to make things happen to pods and nodes.
//
// It refuses a cluster that has a real scheduler or a Node that is not fake. If a real kubelet joins later, all stop,
// and the kubelet's Err says so. The nodes are tainted only if the scheduler's stand-in is left out.
func Serve(ctx context.Context, config *rest.Config, o ServeOptions) (*kubeletfake.Kubelet, error) {
	return cluster.Serve(ctx, config, o)
}
