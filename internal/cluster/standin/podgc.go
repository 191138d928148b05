package standin

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// The real collector sweeps every 20 s, and gives a missing node 40 s from the sweep that first misses it.
const (
	podSweepDelay   = 5 * time.Second
	missingNodeWait = time.Minute
)

// podGC removes the pods that no kubelet will ever finish.
type podGC struct {
	*client
	pods  *queue
	since map[types.UID]time.Time // when each pod was found stranded
}

func newPodGC(c *client) observer {
	g := &podGC{client: c, since: map[types.UID]time.Time{}}
	g.pods = c.queue(g.sync)
	return g.observe
}

func (g *podGC) observe(c change) {
	switch now := c.object.(type) {
	case *corev1.Node:
		if c.gone || c.old == nil || outOfService(now) {
			for _, pod := range sorted[*corev1.Pod](g.podsByNode[now.Name]) {
				g.pods.now(keyOf(pod))
			}
		}
	case *corev1.Pod:
		if _, stranded := g.stranded(now); stranded {
			g.pods.now(keyOf(now))
		}
		if c.gone {
			delete(g.since, now.UID)
		}
	}
}

func outOfService(node *corev1.Node) bool {
	return nodeStatus(node, corev1.NodeReady) != corev1.ConditionTrue &&
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService })
}

// stranded reports whether a pod is the collector's to remove, and after how long.
func (g *podGC) stranded(pod *corev1.Pod) (time.Duration, bool) {
	if ended(pod) && ptr.Deref(pod.DeletionGracePeriodSeconds, 1) == 0 {
		return 0, false // Only finalizers keep it.
	}
	if pod.Spec.NodeName == "" {
		return podSweepDelay, pod.DeletionTimestamp != nil
	}
	node := get[*corev1.Node](g.world, "", pod.Spec.NodeName)
	if node == nil {
		return missingNodeWait, true
	}
	return podSweepDelay, pod.DeletionTimestamp != nil && outOfService(node)
}

func (g *podGC) sync(ctx context.Context, k key) error {
	pod := get[*corev1.Pod](g.world, k.Namespace, k.Name)
	if pod == nil {
		return nil
	}
	wait, stranded := g.stranded(pod)
	if !stranded {
		delete(g.since, pod.UID)
		return nil
	}
	if _, ok := g.since[pod.UID]; !ok {
		g.since[pod.UID] = time.Now()
	}
	if g.pods.notBefore(k, g.since[pod.UID].Add(wait)) {
		return nil
	}
	if !ended(pod) {
		failed := pod.DeepCopy()
		failed.Status.Phase, failed.Status.ObservedGeneration = corev1.PodFailed, pod.Generation
		if wait == missingNodeWait {
			setPodCondition(failed, disruption("DeletionByPodGC", "PodGC: node no longer exists"))
		}
		if err := g.writePodStatus(ctx, failed); err != nil {
			return err
		}
	}
	return g.delete(ctx, pod, *metav1.NewDeleteOptions(0))
}
