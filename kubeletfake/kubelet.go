package kubeletfake

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// A Release is a minor release of Kubernetes, such as "1.37".
type Release = release.Release

// Options configure a Kubelet. The zero value serves one node, on which every pod simply runs.
type Options struct {
	// Kubernetes is the release to follow, from "1.34", which is the default, to "1.37".
	Kubernetes Release
	// Nodes names the nodes to serve. The default is one, node-1.
	Nodes []string
	// Capacity is each node's. What it leaves out is 4 CPUs, 16Gi of memory, 100Gi of storage and 110 pods.
	Capacity corev1.ResourceList
	// Scripts say how pods behave. The first that matches a pod wins.
	Scripts []PodScript
	// Bind assigns every pod that has no node to the served nodes in turn, for an API server with no
	// scheduler. It looks at nothing but scheduling gates, and implies Alone.
	Bind bool
	// Alone says that the cluster is a bare API server. The kubelet does not start beside a Node that is not fake,
	// and stops if a real kubelet joins.
	Alone bool
	// Untainted lets a scheduler put any pod on the nodes. Otherwise they have the NoSchedule taint [FakeNodeKey],
	// so that real workloads stay off them.
	Untainted bool
	// Seed picks container IDs and, with Vary, variations.
	Seed uint64
	// Vary lets the seed choose among the timings and optional writes that real kubelets show. The
	// default is the most common sequence.
	Vary bool
	// Fast makes the node's own delays, such as the second between two looks at the runtime, a hundred
	// times shorter. Back-offs, probe periods, grace periods and scripted times stay as they are.
	Fast bool
	// NoEvents leaves Events unwritten.
	NoEvents bool
	// QuietLeases replaces heartbeats with one very long lease, so that an idle node costs nothing. A
	// node that goes down leaves the lease that its last heartbeat would have.
	QuietLeases bool
}

// Kubelet serves fake nodes and the pods that are bound to them. It is safe for concurrent use.
type Kubelet struct {
	client  kubernetes.Interface
	options Options
	// wake tells Start's workers that Due may have changed.
	wake chan struct{}
	// done is closed when err is set.
	done chan struct{}

	// mu guards all that follows. It is never held during an API call.
	mu               sync.Mutex
	matcher          *Matcher
	nodes            map[string]*node
	pods             map[types.NamespacedName]*pod
	ips              machine.IPPool
	work, heartbeats queue
	tasks, inFlight  int
	bound            int
	err              error
}

// New returns a Kubelet that has made no API call yet.
func New(client kubernetes.Interface, o Options) *Kubelet {
	if len(o.Nodes) == 0 {
		o.Nodes = []string{"node-1"}
	}
	o.Alone = o.Alone || o.Bind
	k := &Kubelet{
		client: client, options: o, wake: make(chan struct{}, 1), done: make(chan struct{}), matcher: NewMatcher(o.Scripts),
		nodes: make(map[string]*node, len(o.Nodes)), pods: map[types.NamespacedName]*pod{},
	}
	for i, name := range o.Nodes {
		k.nodes[name] = k.newNode(name, i)
	}
	if err := o.Kubernetes.Check(); err != nil {
		k.withdraw(err)
	}
	return k
}

// Observe tells the kubelet of a change to an object. It needs Pods and Nodes, ignores all else, never
// writes to obj and makes no API call. It is for callers of Step: Start watches by itself.
func (k *Kubelet) Observe(t watch.EventType, obj runtime.Object) {
	if t != watch.Added && t != watch.Modified && t != watch.Deleted {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	switch o := obj.(type) {
	case *corev1.Pod:
		k.observePod(o, t == watch.Deleted)
	case *corev1.Node:
		k.observeNode(o, t == watch.Deleted)
	}
}

// Due says when Step next has work, or false if it has none.
func (k *Kubelet) Due() (time.Time, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if q := k.nextQueue(); q != nil {
		return (*q)[0].at, true
	}
	return time.Time{}, false
}

// Step does one unit of the work that is due by time.Now, if there is any, and makes its API calls
// before it returns. Work that fails is due again later, so the error is only for a log.
func (k *Kubelet) Step(ctx context.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	q := k.nextQueue()
	if q == nil || (*q)[0].at.After(time.Now()) {
		return nil
	}
	t := (*q)[0]
	k.schedule(q, t, time.Time{})
	t.running = true
	if q == &k.work {
		k.inFlight++
		defer func() { k.inFlight-- }()
	}
	err := t.run(ctx)
	if errors.Is(err, ErrRealNode) {
		k.withdraw(err)
	}
	t.running = false
	k.schedule(q, t, t.at)
	return err
}

// Busy reports whether anything but heartbeats is under way or yet to come. A pod that runs and
// passes its probes leaves it false.
func (k *Kubelet) Busy() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.err == nil && len(k.work) > 0 || k.inFlight > 0
}

// Unmatched returns the indexes of the Scripts that no pod got.
func (k *Kubelet) Unmatched() []int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.matcher.Unmatched()
}

func (k *Kubelet) nextQueue() *queue {
	switch {
	case k.err != nil:
		return nil
	case len(k.heartbeats) > 0 && (len(k.work) == 0 || k.heartbeats[0].before(k.work[0])):
		return &k.heartbeats
	case len(k.work) > 0:
		return &k.work
	default:
		return nil
	}
}

func (k *Kubelet) newTask(run func(context.Context) error) task {
	k.tasks++
	return task{run: run, order: k.tasks}
}

func (k *Kubelet) schedule(q *queue, t *task, at time.Time) {
	q.set(t, at)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// unlocked makes API calls. What they bring about may be observed before they return.
func (k *Kubelet) unlocked(calls func() error) error {
	k.mu.Unlock()
	defer k.mu.Lock()
	return calls()
}
