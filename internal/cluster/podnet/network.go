package podnet

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Options connect a [Network] to its run.
type Options struct {
	// Context ends with the run, and every connection with it.
	Context context.Context
	Seed    uint64
	Journal *journal.Journal
	// Gate is nil on a real clock.
	Gate *ordering.Gate
	// WholeReconciles lets calls pass the gate.
	WholeReconciles bool
	// AwaitWrites, on a live cluster, waits until the API writes made so far are in the journal.
	AwaitWrites func(context.Context)
	// Namespace is the scenario's, and OwnNamespace the controller's, in which it finds a Service by its name alone.
	Namespace, OwnNamespace string

	Handlers []runspec.Handler
	// Env is what handlers are given.
	Env runspec.Env
	// SetHanging is told when the first call begins to hang by a fault, and when the last has ended.
	SetHanging func(bool)

	// Kubelet is nil on real nodes. Real is then the way to their pods, or nil if the backend has none.
	Kubelet *kubeletfake.Kubelet
	Real    RealPods
}

// A Network is that of one run. The driver shows it each change, and steps it when it is due.
type Network struct {
	o Options

	// mu guards all that follows. Nobody waits with it held.
	mu        sync.Mutex
	pods      byKey[*corev1.Pod]
	services  byKey[*corev1.Service]
	secrets   byKey[*corev1.Secret]
	slices    byKey[*discoveryv1.EndpointSlice]
	endpoints byKey[*legacyEndpoints]
	// assigned holds every address that a pod or a Service has had.
	assigned map[string]bool
	// hosts are the outside hosts that have been given an address, in that order.
	hosts []string
	// balanced counts the connections to each Service.
	balanced  map[string]uint64
	histories map[string]*script.History // by container ID
	answered  []runspec.Calls
	noted     map[string]bool
	faults    []*Armed
	hanging   int
	watchers  []*watcher
}

type legacyEndpoints = corev1.Endpoints //nolint:staticcheck // Operators still write them.

// New returns a network that knows of no object yet.
func New(o Options) *Network {
	return &Network{
		o: o, assigned: map[string]bool{}, balanced: map[string]uint64{}, histories: map[string]*script.History{}, noted: map[string]bool{},
	}
}

// Observe takes in a change of an object.
func (n *Network) Observe(c trace.Change) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch o := c.Object.Value().(type) {
	case *corev1.Pod:
		n.pods.observe(c.Type, o)
		n.assigned[o.Status.PodIP] = true
	case *corev1.Service:
		n.services.observe(c.Type, o)
		n.assigned[o.Spec.ClusterIP] = true
	case *corev1.Secret:
		n.secrets.observe(c.Type, o)
	case *discoveryv1.EndpointSlice:
		n.slices.observe(c.Type, o)
	case *legacyEndpoints:
		n.endpoints.observe(c.Type, o)
	}
}

// byKey holds the newest version of each object of a kind. The zero value is empty.
type byKey[T metav1.Object] map[types.NamespacedName]T

func (m *byKey[T]) observe(change trace.Type, o T) {
	if *m == nil {
		*m = byKey[T]{}
	}
	if change == trace.Deleted {
		delete(*m, keyOf(o))
	} else {
		(*m)[keyOf(o)] = o
	}
}

// where returns the objects that pass a test, in the order of their keys.
func (m byKey[T]) where(test func(T) bool) (found []T) {
	for _, o := range m {
		if test(o) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return found
}

func keyOf(o metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()}
}

// Pod returns the newest version of a pod that the driver has seen, or nil. It must not be changed.
func (n *Network) Pod(key types.NamespacedName) *corev1.Pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pods[key]
}
