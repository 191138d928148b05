package standin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"
)

// enoughNodes is how many fitting nodes the scheduler compares before it stops looking, as the real one does.
const enoughNodes = 100

type scheduler struct {
	*client
	pending *queue // pods to place
	retry   *queue // one key: hand room that has come free to the waiting pods

	hosts     map[string]*host
	ring      []*host // the hosts whose Node exists, by name
	next      int     // where in ring the next search starts
	placed    map[types.UID]*scheduledPod
	repellers map[types.UID]*scheduledPod // placed pods with a required anti-affinity
	waiting   map[types.UID]*scheduledPod // pods that fitted nowhere
	freed     map[string]*host            // hosts that have lost a pod since the waiting ones were tried
}

func newScheduler(c *client) observer {
	s := &scheduler{
		client: c, hosts: map[string]*host{}, freed: map[string]*host{},
		placed: map[types.UID]*scheduledPod{}, repellers: map[types.UID]*scheduledPod{}, waiting: map[types.UID]*scheduledPod{},
	}
	s.pending, s.retry = c.queue(s.schedule), c.queue(s.fillFreedRoom)
	return s.observe
}

func (s *scheduler) observe(c change) {
	switch now := c.object.(type) {
	case *corev1.Pod:
		old, _ := c.old.(*corev1.Pod)
		s.observePod(old, now, c.gone)
	case *corev1.Node:
		s.observeNode(now, c.gone)
	case *corev1.PersistentVolumeClaim:
		s.wake(func(t *scheduledPod) bool {
			return t.pod.Namespace == now.Namespace && slices.Contains(claimNames(t.pod), now.Name)
		})
	case *corev1.PersistentVolume, *storagev1.StorageClass:
		s.wake(func(t *scheduledPod) bool { return len(claimNames(t.pod)) > 0 })
	}
}

func (s *scheduler) observePod(old, pod *corev1.Pod, gone bool) {
	sameSpec := old != nil && old.Generation == pod.Generation && maps.Equal(old.Labels, pod.Labels)
	switch placed := s.placed[pod.UID]; {
	case gone || ended(pod):
		s.stopWaiting(pod.UID)
		s.vacate(placed)
	case pod.Spec.NodeName != "" && placed != nil && sameSpec:
		placed.pod = pod
	case pod.Spec.NodeName != "":
		s.vacate(placed)
		s.place(newScheduledPod(pod), s.host(pod.Spec.NodeName))
	case placed != nil: // Bound, though this version is from before.
	case pod.DeletionTimestamp != nil:
		s.stopWaiting(pod.UID)
	case !sameSpec:
		s.pending.now(keyOf(pod))
	}
}

func (s *scheduler) observeNode(node *corev1.Node, gone bool) {
	h := s.host(node.Name)
	old := h.node
	i, _ := slices.BinarySearchFunc(s.ring, node.Name, func(h *host, name string) int { return strings.Compare(h.name, name) })
	if gone {
		h.node, s.ring = nil, slices.Delete(s.ring, i, i+1)
		return
	}
	h.node, h.allocatable = node, amountsOf(node.Status.Allocatable)
	if old == nil {
		s.ring = slices.Insert(s.ring, i, h)
	}
	if old == nil || !maps.Equal(old.Labels, node.Labels) || !equality.Semantic.DeepEqual(old.Spec, node.Spec) ||
		!equality.Semantic.DeepEqual(old.Status.Allocatable, node.Status.Allocatable) {
		s.wake(func(*scheduledPod) bool { return true })
	}
}

func (s *scheduler) host(name string) *host {
	if s.hosts[name] == nil {
		s.hosts[name] = newHost(name)
	}
	return s.hosts[name]
}

func (s *scheduler) place(t *scheduledPod, h *host) {
	s.stopWaiting(t.pod.UID)
	h.add(t)
	s.placed[t.pod.UID] = t
	if len(antiAffinityTerms(t.pod)) > 0 {
		s.repellers[t.pod.UID] = t
	}
	if len(s.waiting) > 0 {
		s.wake(func(w *scheduledPod) bool { return w.attractedBy(t.pod) })
	}
}

func (s *scheduler) vacate(t *scheduledPod) {
	if t == nil {
		return
	}
	t.host.remove(t)
	delete(s.placed, t.pod.UID)
	delete(s.repellers, t.pod.UID)
	s.roomOn(t.host)
}

func (s *scheduler) roomOn(h *host) {
	if len(s.waiting) > 0 {
		s.freed[h.name] = h
		s.retry.now(key{})
	}
}

func (s *scheduler) stopWaiting(uid types.UID) {
	if t := s.waiting[uid]; t != nil {
		delete(s.waiting, uid)
		if t.nominated != nil {
			delete(t.nominated.nominees, uid)
			s.roomOn(t.nominated)
		}
	}
}

// queueOrder puts the more important pod first, then the older.
func queueOrder(a, b *scheduledPod) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), byAge(a.pod, b.pod),
		cmp.Compare(a.pod.Namespace, b.pod.Namespace), cmp.Compare(a.pod.Name, b.pod.Name))
}

func (s *scheduler) wake(concerned func(*scheduledPod) bool) {
	var woken []*scheduledPod
	for _, t := range s.waiting {
		if concerned(t) {
			woken = append(woken, t)
		}
	}
	slices.SortFunc(woken, queueOrder)
	for _, t := range woken {
		s.pending.now(keyOf(t.pod))
	}
}

// fillFreedRoom places the first waiting pod that now fits. Waking them all would search every node for each.
func (s *scheduler) fillFreedRoom(ctx context.Context, _ key) error {
	var first *scheduledPod
	for _, t := range s.waiting {
		if (first == nil || queueOrder(t, first) < 0) && s.fitsFreedRoom(t) {
			first = t
		}
	}
	if first == nil {
		clear(s.freed)
		return nil
	}
	if err := s.schedule(ctx, keyOf(first.pod)); err != nil {
		return err
	}
	if s.waiting[first.pod.UID] != nil {
		clear(s.freed)
		s.wake(func(*scheduledPod) bool { return true })
		return nil
	}
	s.retry.now(key{})
	return nil
}

func (s *scheduler) fitsFreedRoom(t *scheduledPod) bool {
	search, problem := s.newSearch(t)
	if problem != "" {
		return false
	}
	// A pod that has left one host may have barred a whole zone.
	hosts := maps.Values(s.freed)
	if len(search.barred) > 0 || len(antiAffinityTerms(t.pod)) > 0 {
		hosts = slices.Values(s.ring)
	}
	for h := range hosts {
		if h.node != nil && search.check(h).fits() {
			return true
		}
	}
	return false
}

func (s *scheduler) schedule(ctx context.Context, k key) error {
	pod := get[*corev1.Pod](s.world, k.Namespace, k.Name)
	if pod == nil || pod.Spec.NodeName != "" || s.placed[pod.UID] != nil || !s.active(pod) ||
		len(pod.Spec.SchedulingGates) > 0 || cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName {
		return nil
	}
	t := newScheduledPod(pod)
	if len(s.ring) == 0 {
		return s.reject(ctx, t, "no nodes available to schedule pods")
	}
	search, problem := s.newSearch(t)
	if problem != "" {
		return s.reject(ctx, t, s.unavailable(problem)+" not found")
	}
	if best := s.bestHost(search); best != nil {
		return s.bind(ctx, search, best)
	}
	return s.preemptOrReject(ctx, search)
}

func (s *scheduler) bestHost(search *search) *host {
	if h := s.hosts[search.pod.Status.NominatedNodeName]; h != nil && h.node != nil && search.check(h).fits() {
		return h
	}
	var best *host
	bestScore, looked, found := 0.0, 0, 0
	for ; looked < len(s.ring) && found < enoughNodes; looked++ {
		h := s.ring[(s.next+looked)%len(s.ring)]
		if !search.check(h).fits() {
			continue
		}
		found++
		if score := search.score(h); best == nil || score > bestScore {
			best, bestScore = h, score
		}
	}
	s.next = (s.next + looked) % len(s.ring)
	return best
}

func (s *scheduler) bind(ctx context.Context, search *search, h *host) error {
	pod := search.pod
	if len(search.unbound) > 0 {
		s.stopWaiting(pod.UID)
		s.waiting[pod.UID] = search.scheduledPod
		return s.selectNode(ctx, search.unbound, h)
	}
	err := s.api().CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: h.name},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	s.place(search.scheduledPod, h)
	s.note(ctx, pod, "Scheduled", "Successfully assigned %s to %s", keyOf(pod), h.name)
	return nil
}

// selectNode tells claims that wait for their first consumer where it will run. Their binding wakes the pod.
func (s *scheduler) selectNode(ctx context.Context, claims []*corev1.PersistentVolumeClaim, h *host) error {
	for _, claim := range claims {
		if claim.Annotations[volume.AnnSelectedNode] == h.name {
			continue
		}
		claim = claim.DeepCopy()
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, h.name)
		if err := s.keep(s.api().CoreV1().PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{})); err != nil {
			return err
		}
	}
	return nil
}

// reject records why a pod fits nowhere, and leaves it waiting for the cluster to change.
func (s *scheduler) reject(ctx context.Context, t *scheduledPod, message string) error {
	if old := s.waiting[t.pod.UID]; old != nil && old.nominated != t.nominated {
		s.stopWaiting(t.pod.UID)
	}
	s.waiting[t.pod.UID] = t
	pod, nominated := t.pod.DeepCopy(), ""
	if t.nominated != nil {
		t.nominated.nominees[pod.UID], nominated = t, t.nominated.name
	}
	changed := setPodCondition(pod, corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: message,
	})
	if !changed && pod.Status.NominatedNodeName == nominated {
		return nil
	}
	pod.Status.NominatedNodeName = nominated
	if err := s.writePodStatus(ctx, pod); err != nil {
		return err
	}
	s.warn(ctx, pod, "FailedScheduling", "%s", message)
	return nil
}
