package kubeletfake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

const (
	// kubeletStartTakes and rebootTakes pass before a kubelet that starts turns to its pods.
	kubeletStartTakes = time.Second
	rebootTakes       = 3 * time.Second
	// runtimeGrace is how long the runtime is down before the node says so.
	runtimeGrace = 32 * time.Second
	// runtimeReconnectTakes passes before a kubelet notices that the runtime is back.
	runtimeReconnectTakes = 5 * time.Second

	heartbeatPeriod = 10 * time.Second
	// reportPeriod is how often a node's status is posted when nothing has changed.
	reportPeriod = 5 * time.Minute
)

// node is one served node.
type node struct {
	name string
	// uid is that of the Node that it has registered.
	uid    types.UID
	shared machine.Node
	pods   map[*pod]struct{}

	down, runtimeDown bool
	// startedAt is when its kubelet started, and servesAt when that turns to its pods.
	startedAt, servesAt time.Time
	stoppedAt           time.Time
	// runtimeFailsAt and runtimeReturnsAt are when the kubelet comes to see the runtime so, if they are set.
	runtimeFailsAt, runtimeReturnsAt time.Time
	notReady                         bool

	// report makes the pending writes, and heartbeat renews the lease.
	report, heartbeat task
	pending           pendingWrites
	retry             retry
	reportedAt        time.Time
	lease             *coordinationv1.Lease

	evictions evictions
	shutdown  shutdown
}

// pendingWrites is what a node has yet to write.
type pendingWrites struct{ registration, status, lease bool }

func (k *Kubelet) newNode(name string, index int) *node {
	n := &node{name: name, pods: map[*pod]struct{}{}}
	const subnets, hostsPerSubnet = 256, 250
	n.shared = machine.Node{IPs: &k.ips, HostIP: fmt.Sprintf("10.99.%d.%d", index/hostsPerSubnet%subnets, index%hostsPerSubnet+1)}
	n.shared.Object = k.nodeObject(n)
	n.report = k.newTask(func(ctx context.Context) error { return k.reportNode(ctx, n) })
	n.heartbeat = k.newTask(func(ctx context.Context) error { return k.sendHeartbeat(ctx, n) })
	n.evictions.shortages = map[Resource]machine.Shortage{}
	n.evictions.task = k.newTask(func(context.Context) error { k.evict(n); return nil })
	n.shutdown.task = k.newTask(func(context.Context) error { k.continueShutdown(n); return nil })
	return n
}

// Register creates the Nodes, or takes over the fake ones that exist, and leaves them Ready with a fresh
// Lease. It is for callers of Step: Start registers by itself.
//
// If a name is that of any other Node, or pods are bound to it and it has no Node, the error
// wraps [ErrRealNode] and nothing has been written.
func (k *Kubelet) Register(ctx context.Context) error {
	if err := k.Err(); err != nil {
		return err
	}
	if err := k.checkCluster(ctx); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, name := range k.options.Nodes {
		n := k.nodes[name]
		n.startedAt, n.pending = time.Now(), pendingWrites{true, true, true}
		if err := k.reportNode(ctx, n); err != nil {
			return err
		}
		k.scheduleHeartbeat(n)
	}
	return nil
}

// Node makes something happen to a node now. What follows from it is written by later steps.
func (k *Kubelet) Node(_ context.Context, name string, action NodeAction) error {
	return k.changeNode(name, func(n *node) error { return k.act(n, action) })
}

func (k *Kubelet) changeNode(name string, change func(*node) error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	n := k.nodes[name]
	if n == nil {
		return fmt.Errorf("node %q is not served by this kubelet", name)
	}
	if k.err != nil {
		return k.err
	}
	defer k.scheduleNode(n)
	return change(n)
}

func (k *Kubelet) scheduleNode(n *node) {
	k.scheduleReport(n)
	k.scheduleHeartbeat(n)
	k.scheduleEvictions(n)
}

func (k *Kubelet) act(n *node, action NodeAction) error {
	switch now := time.Now(); action {
	case Down:
		if k.stopKubelet(n); n.shared.ShuttingDown { // Only the kubelet was holding the shutdown back.
			k.powerOff(n)
		}
	case Up:
		if n.shutdown.returns = n.shared.ShuttingDown; n.down {
			k.startKubelet(n, kubeletStartTakes)
		}
	case Shutdown:
		k.shutDown(n)
	case Reboot:
		k.powerOff(n)
		k.startKubelet(n, rebootTakes)
	case StopRuntime:
		if n.runtimeReturnsAt = (time.Time{}); !n.runtimeDown {
			k.setRuntimeDown(n, true)
			n.runtimeFailsAt = now.Add(runtimeGrace)
		}
	case StartRuntime:
		if n.runtimeDown && n.runtimeReturnsAt.IsZero() {
			n.runtimeReturnsAt = now.Add(runtimeReconnectTakes)
		}
	default:
		return fmt.Errorf("unknown node action %q", action)
	}
	return nil
}

func (k *Kubelet) stopKubelet(n *node) {
	if now := time.Now(); !n.down {
		n.down, n.stoppedAt, n.pending = true, now, pendingWrites{lease: k.options.QuietLeases}
		k.eachPod(n, func(m *machine.Pod) { m.StopKubelet(now) })
	}
}

// scaled shortens one of the node's own delays, as [Options.Fast] asks.
func (k *Kubelet) scaled(d time.Duration) time.Duration { return machine.Scaled(d, k.options.Fast) }

func (k *Kubelet) startKubelet(n *node, takes time.Duration) {
	now := time.Now()
	n.down, n.startedAt, n.servesAt, n.pending = false, now, now.Add(takes), pendingWrites{true, true, true}
	k.eachPod(n, func(m *machine.Pod) { m.StartKubelet(now, takes) })
}

func (k *Kubelet) setRuntimeDown(n *node, down bool) {
	n.runtimeDown, n.runtimeFailsAt, n.runtimeReturnsAt = down, time.Time{}, time.Time{}
	n.setNotReady(false)
	k.eachPod(n, func(m *machine.Pod) { m.SetRuntimeDown(time.Now(), down) })
	k.scheduleEvictions(n)
}

func (n *node) setNotReady(notReady bool) {
	if n.notReady != notReady {
		n.notReady, n.pending.status = notReady, !n.down
	}
}

func (n *node) podsInOrder() []*pod {
	return slices.SortedFunc(maps.Keys(n.pods), func(x, y *pod) int { return cmp.Compare(x.order, y.order) })
}

func (n *node) machines() (all []*machine.Pod) {
	for _, p := range n.podsInOrder() {
		all = append(all, p.machine)
	}
	return all
}

func (k *Kubelet) eachPod(n *node, do func(*machine.Pod)) {
	for _, p := range n.podsInOrder() {
		do(p.machine)
		k.schedulePod(p)
	}
}

func (k *Kubelet) observeNode(object *corev1.Node, deleted bool) {
	switch n := k.nodes[object.Name]; {
	case deleted:
	case n == nil:
		if k.options.Alone && HasRealKubelet(object) {
			k.withdraw(notAlone(object.Name))
		}
	case !supersedes(object, n.shared.Object):
	case isOwn(object, n.uid):
		n.shared.Object = object
	default:
		k.withdraw(notFake(object.Name))
	}
}

func (k *Kubelet) scheduleReport(n *node) {
	at := earliest(n.runtimeFailsAt, n.runtimeReturnsAt)
	if n.pending != (pendingWrites{}) {
		at = earliest(at, cmp.Or(n.retry.at, time.Now()))
	}
	k.schedule(&k.work, &n.report, at)
}

func (k *Kubelet) scheduleHeartbeat(n *node) {
	var at time.Time
	if !n.down && !k.options.QuietLeases {
		at = n.lastHeartbeat(time.Now()).Add(heartbeatPeriod)
	}
	k.schedule(&k.heartbeats, &n.heartbeat, at)
}

// lastHeartbeat is when the last heartbeat up to t was due.
func (n *node) lastHeartbeat(t time.Time) time.Time {
	return t.Add(-(t.Sub(n.startedAt) % heartbeatPeriod))
}

func (k *Kubelet) reportNode(ctx context.Context, n *node) error {
	passed := func(t time.Time) bool { return !t.IsZero() && !t.After(time.Now()) }
	if passed(n.runtimeReturnsAt) {
		k.setRuntimeDown(n, false)
	} else if passed(n.runtimeFailsAt) {
		n.runtimeFailsAt = time.Time{}
		n.setNotReady(true)
	}
	err := writeIfPending(&n.pending.registration, func() error { return k.createNode(ctx, n) })
	if err == nil {
		err = writeIfPending(&n.pending.status, func() error { return k.postStatus(ctx, n) })
	}
	if err == nil {
		err = writeIfPending(&n.pending.lease, func() error { return k.renewLease(ctx, n) })
	}
	n.retry.note(err)
	k.scheduleReport(n)
	if err != nil {
		return fmt.Errorf("node %s: %w", n.name, err)
	}
	return nil
}

// writeIfPending clears the flag before the write, so that it stays set if it is set again meanwhile.
func writeIfPending(pending *bool, write func() error) error {
	if !*pending {
		return nil
	}
	*pending = false
	err := write()
	*pending = *pending || err != nil
	return err
}

// sendHeartbeat renews the lease, and posts the status if that is old or someone has overwritten it.
func (k *Kubelet) sendHeartbeat(ctx context.Context, n *node) error {
	defer k.scheduleHeartbeat(n)
	err := k.renewLease(ctx, n)
	if err == nil && !n.down && (time.Since(n.reportedAt) >= reportPeriod || !n.isReported()) {
		err = k.postStatus(ctx, n)
	}
	if err != nil {
		return fmt.Errorf("node %s: %w", n.name, err)
	}
	return nil
}
