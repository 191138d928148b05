package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Controls are what a scenario's steps do to a cluster. They are apart from [Cluster], which users see.
type Controls struct{ *Cluster }

// Note adds an entry to the trace, at the present time.
func (c Controls) Note(entry trace.Entry) { c.parts.Journal.Add(entry) }

// Busy reports whether the fake kubelet, a stand-in or a reconcile is known to have work ahead.
func (c Controls) Busy() bool {
	if _, _, reconciling := c.parts.Gate.Oldest(); reconciling {
		return true
	}
	// A real clock's heartbeats keep the other steppers due for ever.
	if !c.parts.virtual() || c.spec.Heartbeats {
		return c.kubelet != nil && c.kubelet.Busy() || c.plane.Busy() || time.Now().Before(c.outageNoticed) ||
			slices.ContainsFunc(c.standIns, (*standInStepper).busy)
	}
	return slices.ContainsFunc(c.driver.steppers, func(s *namedStepper) bool {
		at, due := s.Due()
		return due && time.Until(at) < furthestWork
	})
}

// RunsScheduledJob reports whether a Job that a CronJob has started is under way.
func (c Controls) RunsScheduledJob() bool { return c.plane.RunsScheduledJob() }

const (
	// furthestWork is the longest wait that counts as work ahead. A later timer, such as a lease's, is never meant to fire.
	furthestWork = 30 * 24 * time.Hour
	// outageNoticeTime is longer than the control plane takes to miss a node's heartbeats.
	outageNoticeTime = time.Minute
)

// Inject makes a cause happen to a container now; see [Nodes].
func (c Controls) Inject(ctx context.Context, pod *corev1.Pod, container string, cause kubeletfake.Cause) error {
	return c.nodes.Inject(ctx, pod, container, cause)
}

// Unmatched returns the indexes of the spec's scripts that no pod got.
func (c Controls) Unmatched() []int { return c.nodes.Unmatched() }

// Node makes something happen to a node now. If it goes down or comes up, the target's stand-ins are shown its pods again.
func (c Controls) Node(ctx context.Context, name string, action kubeletfake.NodeAction) error {
	if err := c.nodes.Node(ctx, name, action); err != nil {
		return err
	}
	if action == kubeletfake.StopRuntime || action == kubeletfake.StartRuntime {
		return nil
	}
	if action == kubeletfake.Down || action == kubeletfake.Shutdown {
		c.outageNoticed = time.Now().Add(outageNoticeTime)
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

// Pressure makes a node short of a resource.
func (c Controls) Pressure(ctx context.Context, name string, p kubeletfake.Pressure) error {
	return c.nodes.Pressure(ctx, name, p)
}

// Relieve ends a node's shortage of a resource, or with "" of all.
func (c Controls) Relieve(ctx context.Context, name string, r kubeletfake.Resource) error {
	return c.nodes.Relieve(ctx, name, r)
}

// FaultAPI arms a fault on the controller's requests.
func (c Controls) FaultAPI(f runspec.APIFault) runspec.Armed { return c.faults.ArmAPI(f) }

// FaultWatch makes the controller's cache stale, or ends a hold.
func (c Controls) FaultWatch(f runspec.WatchFault) runspec.Armed { return c.faults.ArmWatch(f) }

// FaultController stops or starts the controller.
func (c Controls) FaultController(f runspec.ControllerFault) runspec.Armed {
	return c.faults.ArmController(f.After, func() bool { return c.supervisor != nil && c.supervisor.Apply(f.Action) })
}

// Requests returns each verb and resource that the controller has asked for so far, sorted.
// An apply or an update that made its object is there as a create too.
func (c Controls) Requests() []runspec.Request { return c.faults.Requests() }

// Writes returns the controller's first writes that have succeeded, in order.
func (c Controls) Writes() []runspec.Request { return c.faults.Writes() }

// AwaitAdmission waits until the stored objects of a kind are in force, if they are webhooks or admission policies.
func (c Controls) AwaitAdmission(ctx context.Context, kind string) error {
	if c.parts.AwaitAdmission == nil {
		return nil
	}
	if err := c.parts.AwaitAdmission(ctx, kind); err != nil {
		return fmt.Errorf("waiting for the API server to enforce each %s: %w", kind, err)
	}
	return nil
}

// AnsweredWebhook reports whether the controller has answered a call of a webhook.
func (c Controls) AnsweredWebhook() bool { return c.parts.Webhooks.Answered() }

// CodeReached is [lockstep.Group.CodeReached], or nil if no program runs under virtual time.
func (c Controls) CodeReached() []uint32 {
	if c.parts.Programs == nil {
		return nil
	}
	return c.parts.Programs.CodeReached()
}

// ConflictableRequests returns those of [Controls.Requests] that a [runspec.Conflict] could have failed.
func (c Controls) ConflictableRequests() []runspec.Request { return c.faults.ConflictableRequests() }

// Unordered names the parts of the controller whose order the seed has not decided, on a
// virtual clock. If two runs of one seed differ, these may be why, through no fault of the controller.
func (c Controls) Unordered() []string { return c.parts.Gate.Unordered() }

// Clear lifts the faults on API requests, watches and answers.
func (c Controls) Clear() {
	c.faults.Clear()
	c.network.Clear()
}

// Calm lifts every fault on the controller, and starts it if it is stopped.
func (c Controls) Calm() {
	c.faults.ClearAll()
	c.network.Clear()
	if c.supervisor != nil {
		c.supervisor.Resume()
	}
}

// Place puts a namespaced object that names no namespace, or "default", in the run's own.
func (c Controls) Place(object *unstructured.Unstructured) error {
	namespaced, err := c.env.Client.IsObjectNamespaced(object)
	switch namespace := object.GetNamespace(); {
	case err != nil:
		return err
	case !namespaced:
		object.SetNamespace("")
	case namespace == "" || namespace == metav1.NamespaceDefault:
		object.SetNamespace(c.env.Namespace)
	}
	return nil
}
