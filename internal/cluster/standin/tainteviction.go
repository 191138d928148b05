package standin

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
)

// taintEviction deletes pods that do not tolerate a NoExecute taint of their node, or no longer do.
type taintEviction struct {
	*client
	pods    *queue
	since   map[types.UID]time.Time // when each countdown began
	evicted map[types.UID]bool
}

func newTaintEviction(c *client) observer {
	e := &taintEviction{client: c, since: map[types.UID]time.Time{}, evicted: map[types.UID]bool{}}
	e.pods = c.queue(e.sync)
	return e.observe
}

func noExecuteTaints(node *corev1.Node) []corev1.Taint {
	if node == nil {
		return nil
	}
	return filter(node.Spec.Taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute })
}

func (e *taintEviction) observe(c change) {
	switch now := c.object.(type) {
	case *corev1.Node:
		old, _ := c.old.(*corev1.Node)
		if c.gone || !equality.Semantic.DeepEqual(noExecuteTaints(old), noExecuteTaints(now)) {
			for _, pod := range sorted[*corev1.Pod](e.podsByNode[now.Name]) {
				e.pods.now(keyOf(pod))
			}
		}
	case *corev1.Pod:
		if len(noExecuteTaints(get[*corev1.Node](e.world, "", now.Spec.NodeName))) > 0 {
			e.pods.now(keyOf(now))
		}
		if c.gone {
			delete(e.since, now.UID)
			delete(e.evicted, now.UID)
		}
	}
}

func (e *taintEviction) sync(ctx context.Context, k key) error {
	pod := get[*corev1.Pod](e.world, k.Namespace, k.Name)
	if pod == nil || e.evicted[pod.UID] {
		return nil
	}
	node := get[*corev1.Node](e.world, "", pod.Spec.NodeName)
	tolerated, limited := toleratedFor(pod, noExecuteTaints(node))
	since, counting := e.since[pod.UID]
	if !limited {
		delete(e.since, pod.UID)
		if counting && node != nil {
			e.note(ctx, pod, "TaintManagerEviction", "Cancelling deletion of Pod %s", k)
		}
		return nil
	}
	if !counting {
		since = time.Now()
		e.since[pod.UID] = since
	}
	if e.pods.notBefore(k, since.Add(tolerated)) {
		return nil
	}
	if err := e.disrupt(ctx, pod, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint"); err != nil {
		return err
	}
	e.evicted[pod.UID] = true
	e.note(ctx, pod, "TaintManagerEviction", "Marking for deletion Pod %s", k)
	return nil
}

// toleratedFor returns how long a pod tolerates the taints, unless it does so for ever.
func toleratedFor(pod *corev1.Pod, taints []corev1.Taint) (tolerated time.Duration, limited bool) {
	for _, taint := range taints {
		i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, false) })
		if i < 0 {
			return 0, true
		}
		if limit := pod.Spec.Tolerations[i].TolerationSeconds; limit != nil && (!limited || seconds(*limit) < tolerated) {
			tolerated, limited = seconds(max(*limit, 0)), true
		}
	}
	return tolerated, limited
}
