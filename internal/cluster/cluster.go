package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// A Cluster is one run in progress. One goroutine drives it: the fake kubelet
// and the stand-ins work only while that goroutine is inside [Cluster.Next].
type Cluster struct {
	spec    *Spec
	backing backing
	journal *journal
	env     Env
	outside *outside.Store

	nodes      Nodes
	kubelet    *kubeletfake.Kubelet // nil on real nodes
	plane      *standin.ControlPlane
	actors     []*seat
	standIns   []*standInActor
	faults     *faults
	supervisor *supervisor // nil without a controller

	outbox   []trace.Entry
	reported map[trace.DefectKind]bool
	// toldUnordered holds what the log has said that the seed does not order.
	toldUnordered []string
	down          sync.Map // node name to bool
	// outageNoticed is when the control plane will have missed the last node to go down.
	outageNoticed time.Time
}

// Env returns the run's namespace, its options, and the client of the scenario's own writes.
func (c *Cluster) Env() Env { return c.env }

// Virtual reports whether the clock is virtual.
func (c *Cluster) Virtual() bool { return c.backing.bubble != nil }

// Start returns the time on the cluster's clock at which the run began.
func (c *Cluster) Start() time.Time { return c.journal.start }

// Now returns the time since the run began.
func (c *Cluster) Now() time.Duration { return c.journal.now() }

// Controls are what a scenario's steps do to a cluster. They are apart from [Cluster], which users see.
type Controls struct{ *Cluster }

// Note adds an entry to the trace, at the present time.
func (c Controls) Note(entry trace.Entry) { c.journal.add(entry) }

// Next returns the trace's next entry, letting the cluster run until there is one.
// It returns false once deadline, a time since the run began, has come without
// one. With a deadline that has passed, nothing runs.
func (c *Cluster) Next(ctx context.Context, deadline time.Duration) (trace.Entry, bool, error) {
	err := c.runUntil(ctx, deadline, func() bool { return len(c.outbox) > 0 })
	if err != nil || len(c.outbox) == 0 {
		return trace.Entry{}, false, err
	}
	entry := c.outbox[0]
	c.outbox[0], c.outbox = trace.Entry{}, c.outbox[1:]
	return entry, true, nil
}

// Busy reports whether the fake kubelet, a stand-in or a reconcile is known to have work ahead.
func (c Controls) Busy() bool {
	if _, _, reconciling := c.backing.gate.Oldest(); reconciling {
		return true
	}
	// A real clock's heartbeats keep the other actors due for ever.
	if !c.Virtual() || c.spec.Heartbeats {
		return c.kubelet != nil && c.kubelet.Busy() || c.plane.Busy() || time.Now().Before(c.outageNoticed) ||
			slices.ContainsFunc(c.standIns, (*standInActor).busy)
	}
	return slices.ContainsFunc(c.actors, func(s *seat) bool {
		at, due := s.Due()
		return due && time.Until(at) < longestPlan
	})
}

// longestPlan tells work that is ahead from a timer, such as a lease's, that is never meant to fire.
const longestPlan = 30 * 24 * time.Hour

// Inject makes a cause happen to a container now; see [Nodes].
func (c Controls) Inject(ctx context.Context, pod *corev1.Pod, container string, cause kubeletfake.Cause) error {
	return c.nodes.Inject(ctx, pod, container, cause)
}

// Unmatched returns the indexes of the spec's scripts that no pod got.
func (c Controls) Unmatched() []int { return c.nodes.Unmatched() }

// Node makes something happen to a node now.
func (c Controls) Node(ctx context.Context, name string, action kubeletfake.NodeAction) error {
	if err := c.nodes.Node(ctx, name, action); err != nil {
		return err
	}
	if action == kubeletfake.StopRuntime || action == kubeletfake.StartRuntime {
		return nil
	}
	c.down.Store(name, action == kubeletfake.Down)
	if action == kubeletfake.Down {
		c.outageNoticed = time.Now().Add(time.Minute)
	}
	if len(c.standIns) == 0 {
		return nil
	}
	var pods corev1.PodList
	if err := c.env.Client.List(ctx, &pods, client.InNamespace(c.env.Namespace), client.MatchingFields{"spec.nodeName": name}); err != nil {
		return fmt.Errorf("listing the pods on %s: %w", name, err)
	}
	for i := range pods.Items {
		pods.Items[i].SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
		for _, standIn := range c.standIns {
			standIn.Observe(trace.Change{Type: trace.Modified, Object: trace.NewObject(&pods.Items[i])})
		}
	}
	return nil
}

func (c *Cluster) nodeUp(name string) bool {
	down, _ := c.down.Load(name)
	return down != true
}

// FaultAPI arms a fault on the controller's requests.
func (c Controls) FaultAPI(f APIFault) runspec.Armed { return c.faults.armAPI(f) }

// FaultWatch makes the controller's cache stale, or ends a hold.
func (c Controls) FaultWatch(f WatchFault) runspec.Armed { return c.faults.armWatch(f) }

// FaultController stops or starts the controller.
func (c Controls) FaultController(f ControllerFault) runspec.Armed {
	return c.faults.arm(f.After, true, func(armed *Armed) {
		if c.supervisor != nil && c.supervisor.apply(f.Action) {
			armed.fired.Store(true)
		}
	})
}

// Requests returns each verb and resource that the controller has asked for so far, sorted.
// An apply or an update that made its object is there as a create too.
func (c Controls) Requests() []Request { return c.faults.requests(false) }

// ConflictableRequests returns those of [Controls.Requests] that a [Conflict] could have failed.
func (c Controls) ConflictableRequests() []Request { return c.faults.requests(true) }

// Unordered names the parts of the controller whose order the seed has not decided, on a
// virtual clock. If two runs of one seed differ, these may be why, through no fault of the controller.
func (c Controls) Unordered() []string { return c.backing.gate.Unordered() }

// Clear lifts the API and watch faults.
func (c Controls) Clear() { c.faults.clear(false) }

// Calm lifts every fault on the controller, and starts it if it is stopped.
func (c Controls) Calm() {
	c.faults.clear(true)
	if c.supervisor != nil {
		c.supervisor.resume()
	}
}
