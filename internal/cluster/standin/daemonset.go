package standin

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// A DaemonSet waits before it removes another failed pod from a node, twice as long each time.
const (
	firstDaemonBackOff   = time.Second
	longestDaemonBackOff = 15 * time.Minute
)

type daemonSets struct {
	*client
	all      *queue
	known    map[types.UID]object // in all namespaces
	removals map[types.UID]map[daemonSlot]removals
}

// A daemonSlot is a node under one generation of a DaemonSet: an edit starts the back-off afresh.
type daemonSlot struct {
	generation int64
	node       string
}

// removals counts the failed pods that were removed from a node.
type removals struct {
	times int
	last  time.Time
}

func newDaemonSets(c *client) observer {
	d := &daemonSets{client: c, known: map[types.UID]object{}, removals: map[types.UID]map[daemonSlot]removals{}}
	d.all = c.queue(d.sync)
	selector := func(set *appsv1.DaemonSet) *metav1.LabelSelector { return set.Spec.Selector }
	pods := watchOwners[*appsv1.DaemonSet, *corev1.Pod](d.all, selector, 0)
	revisions := watchOwners[*appsv1.DaemonSet, *appsv1.ControllerRevision](d.all, selector, 0)
	return func(c change) {
		switch now := c.object.(type) {
		case *appsv1.DaemonSet:
			if d.known[now.UID] = now; c.gone {
				delete(d.known, now.UID)
				delete(d.removals, now.UID)
			}
		case *corev1.Node:
			if old, _ := c.old.(*corev1.Node); len(d.known) > 0 && (old == nil || c.gone || !maps.Equal(old.Labels, now.Labels) ||
				!equality.Semantic.DeepEqual(old.Spec.Taints, now.Spec.Taints)) {
				for _, set := range sorted[object](d.known) {
					d.all.now(keyOf(set))
				}
			}
		}
		if len(d.known) > 0 {
			pods(c)
			revisions(c)
		}
	}
}

// daemonSetSync holds a DaemonSet and its pods during one sync.
type daemonSetSync struct {
	*daemonSets
	set   *appsv1.DaemonSet
	hash  string // of the template's revision
	nodes []*daemonNode
}

func (d *daemonSets) sync(ctx context.Context, k key) error {
	set := get[*appsv1.DaemonSet](d.world, k.Namespace, k.Name)
	if set == nil || d.terminating(set) {
		return nil
	}
	h := &history{
		client: d.client, owner: set, template: &set.Spec.Template, hashLabel: appsv1.DefaultDaemonSetUniqueLabelKey,
		collisions: ptr.Deref(set.Status.CollisionCount, 0),
	}
	latest, err := h.sync(ctx, set.Spec.Selector)
	if err != nil {
		return err
	}
	pods, err := claim(ctx, d.client, set, selectedBy[*corev1.Pod](set.Spec.Selector))
	if err != nil {
		return err
	}
	s := &daemonSetSync{daemonSets: d, set: set, hash: latest.Labels[h.hashLabel]}
	s.survey(pods)
	status := s.status()
	if h.collisions > 0 {
		status.CollisionCount = &h.collisions
	}
	plan := s.planPresence(ctx)
	if plan.empty() && set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		plan = s.planUpdate()
	}
	if err = s.carryOut(ctx, plan); err == nil {
		err = s.trim(ctx, h, pods)
	}
	if equality.Semantic.DeepEqual(status, set.Status) {
		return err
	}
	set = set.DeepCopy()
	set.Status = status
	return errors.Join(err, d.keep(d.api().AppsV1().DaemonSets(k.Namespace).UpdateStatus(ctx, set, metav1.UpdateOptions{})))
}

// A daemonPlan is the nodes that get a pod, and the pods that go.
type daemonPlan struct {
	create []string
	remove []*corev1.Pod
}

func (p daemonPlan) empty() bool { return len(p.create)+len(p.remove) == 0 }

// planPresence gives each node one pod if it should have one, or two during a surge, and otherwise none.
func (s *daemonSetSync) planPresence(ctx context.Context) (plan daemonPlan) {
	surges := s.surge(1) > 0
	for _, node := range s.nodes {
		staying := filter(node.pods, func(pod *corev1.Pod) bool { return !s.terminating(pod) })
		switch {
		case !node.exists: // The bound ones are for pod-gc.
			plan.remove = append(plan.remove, filter(staying, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" })...)
		case !node.keeps:
			plan.remove = append(plan.remove, staying...)
		default:
			for _, pod := range staying {
				if ended(pod) && s.mayRemoveEnded(ctx, node.name, pod) {
					plan.remove = append(plan.remove, pod)
				}
			}
			active := filter(staying, s.active)
			if node.wants && (len(node.pods) == 0 || surges && len(active) == 0) {
				plan.create = append(plan.create, node.name)
			}
			plan.remove = append(plan.remove, s.surplus(active, surges)...)
		}
	}
	return plan
}

// surplus returns those of a node's active pods that it can do without.
func (s *daemonSetSync) surplus(active []*corev1.Pod, surges bool) []*corev1.Pod {
	rest := func(pods []*corev1.Pod) []*corev1.Pod { return pods[min(1, len(pods)):] }
	if !surges {
		return rest(active)
	}
	fresh, old := s.split(active)
	if len(fresh) > 0 && len(old) > 0 && (!ready(old[0]) || s.available(fresh[0])) {
		return slices.Concat(rest(fresh), old)
	}
	return slices.Concat(rest(fresh), rest(old))
}

// mayRemoveEnded keeps a DaemonSet from racing with a kubelet that refuses its pods.
func (s *daemonSetSync) mayRemoveEnded(ctx context.Context, node string, pod *corev1.Pod) bool {
	if pod.Status.Phase == corev1.PodSucceeded {
		s.note(ctx, s.set, "SucceededDaemonPod", "Found succeeded daemon pod %s on node %s, will try to delete it", keyOf(pod), node)
		return true
	}
	slot := daemonSlot{s.set.Status.ObservedGeneration, node}
	past := s.removals[s.set.UID][slot]
	if time.Since(past.last) > 2*longestDaemonBackOff {
		past = removals{}
	} else if s.all.notBefore(keyOf(s.set), past.last.Add(doubled(firstDaemonBackOff, past.times-1, longestDaemonBackOff))) {
		return false
	}
	if s.removals[s.set.UID] == nil {
		s.removals[s.set.UID] = map[daemonSlot]removals{}
	}
	s.removals[s.set.UID][slot] = removals{past.times + 1, time.Now()}
	s.warn(ctx, s.set, "FailedDaemonPod", "Found failed daemon pod %s on node %s, will try to kill it", keyOf(pod), node)
	return true
}

func (s *daemonSetSync) carryOut(ctx context.Context, plan daemonPlan) (err error) {
	for _, node := range firstOf(plan.create, burst) {
		if err = s.createPod(ctx, s.set, s.newPod(node)); err != nil {
			break
		}
	}
	for _, pod := range plan.remove {
		err = errors.Join(err, s.deletePod(ctx, s.set, pod))
	}
	return err
}

// trim counts the old revisions that pods still have against the limit, though it keeps them.
func (s *daemonSetSync) trim(ctx context.Context, h *history, pods []*corev1.Pod) error {
	used := map[string]bool{}
	for _, pod := range pods {
		used[pod.Labels[h.hashLabel]] = true
	}
	old := filter(h.revisions, func(r *appsv1.ControllerRevision) bool { return r.Labels[h.hashLabel] != s.hash })
	unused := filter(old, func(r *appsv1.ControllerRevision) bool { return !used[r.Labels[h.hashLabel]] })
	return h.forget(ctx, unused, len(old)-historyLimit(s.set.Spec.RevisionHistoryLimit))
}

// status judges each node by its oldest pod.
func (s *daemonSetSync) status() appsv1.DaemonSetStatus {
	var judged []*corev1.Pod
	for _, node := range s.nodes {
		if node.wants && len(node.pods) > 0 {
			judged = append(judged, node.pods[0])
		}
	}
	status := appsv1.DaemonSetStatus{
		ObservedGeneration: s.set.Generation, CollisionCount: s.set.Status.CollisionCount, Conditions: s.set.Status.Conditions,
		DesiredNumberScheduled: s.desired(), CurrentNumberScheduled: int32(len(judged)),
		NumberMisscheduled:     count(s.nodes, func(n *daemonNode) bool { return n.exists && !n.wants && len(n.pods) > 0 }),
		UpdatedNumberScheduled: count(judged, s.updated), NumberReady: count(judged, ready), NumberAvailable: count(judged, s.available),
	}
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
	return status
}

// available also has the DaemonSet synced again when a ready pod becomes so.
func (s *daemonSetSync) available(pod *corev1.Pod) bool {
	return ready(pod) && !s.all.notBefore(keyOf(s.set), availableAt(pod, s.set.Spec.MinReadySeconds))
}
