package standin

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// The real controller's defaults.
const (
	nodeGrace        = 50 * time.Second
	nodeStartupGrace = time.Minute
	// nodeMonitorLag is how far a NoExecute taint is behind what the kubelet says: the real controller looks every five seconds.
	nodeMonitorLag = 4 * time.Second
)

// conditionTaints maps a node's conditions to the taints that they earn it.
var conditionTaints = []struct {
	condition corev1.NodeConditionType
	status    corev1.ConditionStatus
	key       string
}{
	{corev1.NodeReady, corev1.ConditionFalse, corev1.TaintNodeNotReady},
	{corev1.NodeReady, corev1.ConditionUnknown, corev1.TaintNodeUnreachable},
	{corev1.NodeMemoryPressure, corev1.ConditionTrue, corev1.TaintNodeMemoryPressure},
	{corev1.NodeDiskPressure, corev1.ConditionTrue, corev1.TaintNodeDiskPressure},
	{corev1.NodePIDPressure, corev1.ConditionTrue, corev1.TaintNodePIDPressure},
	{corev1.NodeNetworkUnavailable, corev1.ConditionTrue, corev1.TaintNodeNetworkUnavailable},
}

// nodeLifecycle notices silent nodes, and keeps taints in step with conditions.
type nodeLifecycle struct {
	*client
	heartbeats, taints, readiness *queue
	readySince                    map[string]time.Time
}

func newNodeLifecycle(c *client) observer {
	n := &nodeLifecycle{client: c, readySince: map[string]time.Time{}}
	n.heartbeats, n.taints, n.readiness = c.queue(n.checkHeartbeat), c.queue(n.syncTaints), c.queue(n.markPodsNotReady)
	n.heartbeats.monitor = true
	evict := newTaintEviction(c.plane.client(c.actor, "taint-eviction-controller"))
	return func(c change) {
		n.observe(c)
		evict(c)
	}
}

func (n *nodeLifecycle) observe(c change) {
	switch now := c.object.(type) {
	case *coordinationv1.Lease:
		if now.Namespace == corev1.NamespaceNodeLease {
			n.heartbeats.now(key{Name: now.Name})
		}
	case *corev1.Node:
		n.heartbeats.now(keyOf(now))
		n.taints.now(keyOf(now))
		switch _, was := n.readySince[now.Name]; {
		case c.gone || nodeStatus(now, corev1.NodeReady) != corev1.ConditionTrue:
			delete(n.readySince, now.Name)
		case !was:
			n.readySince[now.Name] = time.Now()
			if len(n.readySince) == 1 {
				for _, other := range list[*corev1.Node](n.world, "") {
					n.taints.now(keyOf(other))
				}
			}
		}
	}
}

func nodeCondition(node *corev1.Node, kind corev1.NodeConditionType) *corev1.NodeCondition {
	i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &node.Status.Conditions[i]
}

func nodeStatus(node *corev1.Node, kind corev1.NodeConditionType) corev1.ConditionStatus {
	return ptr.Deref(nodeCondition(node, kind), corev1.NodeCondition{}).Status
}

// lostAt returns when a node counts as lost if nothing more is heard from it.
func (n *nodeLifecycle) lostAt(node *corev1.Node) time.Time {
	times := []time.Time{node.CreationTimestamp.Add(nodeStartupGrace)}
	if c := nodeCondition(node, corev1.NodeReady); c != nil {
		times = []time.Time{node.CreationTimestamp.Add(nodeGrace), c.LastHeartbeatTime.Add(nodeGrace)}
	}
	if lease := get[*coordinationv1.Lease](n.world, corev1.NamespaceNodeLease, node.Name); lease != nil && lease.Spec.RenewTime != nil {
		times = append(times, lease.Spec.RenewTime.Add(max(nodeGrace, seconds(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)))))
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

func (n *nodeLifecycle) checkHeartbeat(ctx context.Context, k key) error {
	node := get[*corev1.Node](n.world, "", k.Name)
	if node == nil || nodeStatus(node, corev1.NodeReady) == corev1.ConditionUnknown {
		return nil
	}
	if n.heartbeats.notBefore(k, n.lostAt(node)) {
		return nil
	}
	wasReady := nodeStatus(node, corev1.NodeReady) == corev1.ConditionTrue
	node = node.DeepCopy()
	for _, kind := range []corev1.NodeConditionType{
		corev1.NodeReady, corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure,
	} {
		markUnknown(node, kind)
	}
	if err := n.keep(n.api().CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})); err != nil {
		return err
	}
	if wasReady {
		n.note(ctx, node, "NodeNotReady", "Node %s status is now: NodeNotReady", node.Name)
		n.readiness.now(k)
	}
	return nil
}

func markUnknown(node *corev1.Node, kind corev1.NodeConditionType) {
	if c := nodeCondition(node, kind); c != nil {
		c.Status, c.LastTransitionTime = corev1.ConditionUnknown, metav1.Now()
		c.Reason, c.Message = "NodeStatusUnknown", "Kubelet stopped posting node status."
		return
	}
	node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
		Type: kind, Status: corev1.ConditionUnknown, LastHeartbeatTime: node.CreationTimestamp, LastTransitionTime: metav1.Now(),
		Reason: "NodeStatusNeverUpdated", Message: "Kubelet never posted node status.",
	})
}

// markPodsNotReady touches Ready alone: ContainersReady and the containers' own flags stay as they were.
func (n *nodeLifecycle) markPodsNotReady(ctx context.Context, k key) error {
	if _, back := n.readySince[k.Name]; back {
		return nil
	}
	for _, pod := range filter(sorted[*corev1.Pod](n.podsByNode[k.Name]), ready) {
		pod = pod.DeepCopy()
		c := podCondition(pod, corev1.PodReady)
		c.Status, c.LastTransitionTime = corev1.ConditionFalse, metav1.Now()
		if err := n.writePodStatus(ctx, pod); err != nil {
			return err
		}
		n.warn(ctx, pod, "NodeNotReady", "Node is not ready")
	}
	return nil
}

// syncTaints makes one write: the real controller sets the two effects apart, NoSchedule first.
func (n *nodeLifecycle) syncTaints(ctx context.Context, k key) error {
	node := get[*corev1.Node](n.world, "", k.Name)
	if node == nil {
		return nil
	}
	taints, changed := retaint(node.Spec.Taints, corev1.TaintEffectNoSchedule, noScheduleKeys(node))
	if !changed {
		taints, changed = retaint(node.Spec.Taints, corev1.TaintEffectNoExecute, n.noExecuteKeys(node))
		since := n.readySince[node.Name]
		if ready := nodeCondition(node, corev1.NodeReady); ready != nil && ready.Status == corev1.ConditionFalse {
			since = ready.LastTransitionTime.Time
		}
		if !changed || n.taints.notBefore(k, since.Add(nodeMonitorLag)) {
			return nil
		}
	}
	node = node.DeepCopy()
	node.Spec.Taints = taints
	return n.keep(n.api().CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{}))
}

func noScheduleKeys(node *corev1.Node) map[string]bool {
	keys := map[string]bool{corev1.TaintNodeUnschedulable: node.Spec.Unschedulable}
	for _, t := range conditionTaints {
		keys[t.key] = nodeStatus(node, t.condition) == t.status
	}
	return keys
}

// noExecuteKeys spares the pods of a node that says it is not ready while no other node could take them.
func (n *nodeLifecycle) noExecuteKeys(node *corev1.Node) map[string]bool {
	status := nodeStatus(node, corev1.NodeReady)
	return map[string]bool{
		corev1.TaintNodeUnreachable: status == corev1.ConditionUnknown,
		corev1.TaintNodeNotReady:    status == corev1.ConditionFalse && len(n.readySince) > 0,
	}
}

// retaint adds the taints whose key is true in want or, if none is missing, drops those whose key is false. It leaves all others.
func retaint(taints []corev1.Taint, effect corev1.TaintEffect, want map[string]bool) (_ []corev1.Taint, changed bool) {
	kept := filter(taints, func(t corev1.Taint) bool {
		wanted, managed := want[t.Key]
		return t.Effect != effect || !managed || wanted
	})
	var missing []string
	for taintKey, wanted := range want {
		if wanted && !slices.ContainsFunc(kept, func(t corev1.Taint) bool { return t.Key == taintKey && t.Effect == effect }) {
			missing = append(missing, taintKey)
		}
	}
	if changed = len(kept) < len(taints) || len(missing) > 0; len(missing) > 0 {
		kept = slices.Clone(taints)
	}
	slices.Sort(missing)
	for _, taintKey := range missing {
		kept = append(kept, corev1.Taint{Key: taintKey, Effect: effect, TimeAdded: ptr.To(metav1.Now())})
	}
	return kept, changed
}
