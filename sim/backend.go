package sim

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/live"
	"github.com/podsim/podsim/internal/cluster/memory"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
)

// A Backend makes clusters: [Memory], [Envtest] or kind.New. Its methods are:
//
//	Name() string // "memory", "envtest" or "kind"
//	Capabilities() Capabilities
//	Run(ctx context.Context, spec *Spec, drive func(context.Context, *Cluster) error) error
//	Close() error
//
// Run brings up a cluster, hands it to drive, and takes it down again. It may be called from several goroutines: runs
// that could disturb each other wait. Call Close when the tests end.
type Backend = cluster.Backend

// Capabilities say what a backend can do. Ask these, and never compare a backend's name.
//
//   - VirtualClock: waiting costs no real time, and a seed replays.
//   - RealNodes: real kubelets run the pods.
//   - RealControlPlane: kube-scheduler and kube-controller-manager run in place of the stand-ins.
//   - Processes: it can run any program. One that podsim builds from Go source runs on every backend.
type Capabilities = runspec.Capabilities

// A Spec describes the cluster of one run. The zero Spec has one node, on which every pod runs well. The main fields are:
//
//   - Seed decides the order of events on a virtual clock.
//   - Nodes is how many there are, named node-1 and so on.
//   - Scripts say how pods behave. The first that matches wins.
//   - CRDs are installed first, and then the objects in Setup.
//   - Controller is under test, with the Go types in Scheme. StandIns run beside it, and both get Options.
//   - Without names stand-ins of the control plane to turn off.
//   - Exclusive says that the run changes cluster-scoped objects, and so cannot share a cluster.
//   - Log receives each [LogLine] of the controller.
type Spec = runspec.Spec

// A Cluster is one run in progress. Its methods are:
//
//	Env() Env           // the namespace, and a client that is never faulted
//	Start() time.Time   // when the run began, on the cluster's clock
//	Now() time.Duration // since then
//	Next(ctx context.Context, deadline time.Duration) (trace.Entry, bool, error)
//
// Next lets the cluster run until the trace has another entry. It returns false if Now reaches the deadline first.
// One goroutine drives a cluster, and the fake kubelet and the stand-ins work only while it is inside Next.
type Cluster = cluster.Cluster

// EnvtestOptions configure [Envtest].
//
//   - RealControlPlane runs kube-controller-manager and kube-scheduler in place of the stand-ins.
//   - Servers is how many API servers there may be, of about 400 MB each. The default is one.
type EnvtestOptions = live.EnvtestOptions

// ServeOptions configure [Serve].
//
//   - Kubelet, a [kubeletfake.Options], says which nodes there are and how pods behave. The default is one node.
//   - Without names stand-ins to leave out, such as "scheduler".
type ServeOptions = live.ServeOptions

// An UnsupportedError says that a backend cannot carry out a step or a spec. The scenario is skipped with its Reason.
type UnsupportedError = runspec.UnsupportedError

// Memory returns the backend that needs only Go: an API server in the process, the
// fake kubelet, and a virtual clock. A seed gives the same trace every time.
//
// A request that its API server lacks the feature for ends the run with an [*UnsupportedError].
//
// Runs take turns within a process. For as long as one lasts, it seeds math/rand
// and crypto/rand, and takes what klog and controller-runtime's root logger are given.
func Memory() Backend { return memory.New() }

// Envtest returns the backend with a real kube-apiserver and etcd, the fake kubelet, and the real clock.
//
// The programs start with the first run and serve all that follow, until Close or the end of this process. They come
// from $KUBEBUILDER_ASSETS, or else micromamba or setup-envtest installs them.
func Envtest(o EnvtestOptions) Backend { return live.Envtest(o) }

// Serve gives a bare API server, such as an envtest suite's, what it lacks: nodes with the fake kubelet, and the
// stand-ins for the scheduler, the garbage collector and the other controllers. It returns once they are at work.
//
// They act on the whole cluster until ctx ends, which should be before the API server is stopped: that waits for
// watches to close. Use the kubelet to make things happen to pods and nodes.
//
// It refuses a cluster that has a real scheduler or a Node that is not fake. If a real kubelet joins later, all stop,
// and the kubelet's Err says so. The nodes are tainted only if the scheduler's stand-in is left out.
func Serve(ctx context.Context, config *rest.Config, o ServeOptions) (*kubeletfake.Kubelet, error) {
	return live.Serve(ctx, config, o)
}
