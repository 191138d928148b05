package standin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
)

// enoughNodes is how many fitting nodes the scheduler compares before it stops looking, as the real one does.
const enoughNodes = 100

type scheduler struct {
	*client
	pending *queue // pods to place
	retry   *queue // one key: hand room that has come free to the waiting pods
	overdue *queue // held pods whose volumes are taking too long

	hosts   map[string]*host
	ring    []*host // the hosts whose Node exists, by name
	next    int     // where in ring the next search starts
	placed  map[types.UID]*scheduledPod
	affine  map[types.UID]*scheduledPod // placed pods with a pod affinity or anti-affinity
	held    map[key][]volumeChoice      // placed pods that are not bound until their claims are
	waiting map[types.UID]*scheduledPod // pods that fitted nowhere
	freed   map[string]*host            // hosts that have lost a pod since the waiting ones were tried
}

func newScheduler(c *client) observer {
	s := &scheduler{
		client: c, hosts: map[string]*host{}, freed: map[string]*host{}, held: map[key][]volumeChoice{},
		placed: map[types.UID]*scheduledPod{}, affine: map[types.UID]*scheduledPod{}, waiting: map[types.UID]*scheduledPod{},
	}
	s.pending, s.retry, s.overdue = c.queue(s.schedule), c.queue(s.fillFreedRoom), c.queue(s.reportOverdue)
	s.overdue.monitor = true
	return s.observe
}

func (s *scheduler) observe(c change) {
	switch now := c.object.(type) {
	case *corev1.Pod:
		old, _ := c.old.(*corev1.Pod)
		s.observePod(old, now, c.gone)
	case *corev1.Node:
		s.observeNode(now, c.gone)
	case *corev1.Namespace:
		s.wake(func(t *scheduledPod) bool { return t.pod.Spec.Affinity != nil })
	case *volumeClaim:
		s.wake(func(t *scheduledPod) bool {
			return t.pod.Namespace == now.Namespace && slices.Contains(claimNames(t.pod), now.Name)
		})
	case *persistentVolume, *storagev1.StorageClass, *storagev1.CSIDriver, *storagev1.CSIStorageCapacity:
		s.wake(func(t *scheduledPod) bool { return len(claimNames(t.pod)) > 0 })
	case *resourcev1.ResourceClaim, *resourcev1.DeviceClass, *resourcev1.ResourceSlice:
		s.wake(func(*scheduledPod) bool { return true })
	}
}

func (s *scheduler) observePod(old, pod *corev1.Pod, gone bool) {
	sameSpec := old != nil && old.Generation == pod.Generation && maps.Equal(old.Labels, pod.Labels)
	placed := s.placed[pod.UID]
	switch held := placed != nil && s.held[keyOf(pod)] != nil; {
	case gone || ended(pod) || held && pod.Spec.NodeName == "" && pod.DeletionTimestamp != nil:
		s.stopWaiting(pod.UID)
		s.vacate(placed)
	case pod.Spec.NodeName != "" && placed != nil && sameSpec && !held:
		if placed.pod = pod; pod.DeletionTimestamp != nil && old.DeletionTimestamp == nil {
			s.wake(func(t *scheduledPod) bool { return t.spreadsAmong(pod) })
		}
	case pod.Spec.NodeName != "":
		s.vacate(placed)
		s.place(newScheduledPod(pod), s.host(pod.Spec.NodeName))
	case placed != nil: // It is held, or has been bound since this version.
		placed.pod = pod
	case pod.DeletionTimestamp != nil:
		s.stopWaiting(pod.UID)
	case !sameSpec || !equality.Semantic.DeepEqual(old.Status.ResourceClaimStatuses, pod.Status.ResourceClaimStatuses):
		s.pending.now(keyOf(pod))
	}
}

func (s *scheduler) observeNode(node *corev1.Node, gone bool) {
	h := s.host(node.Name)
	old := h.node
	i, _ := slices.BinarySearchFunc(s.ring, node.Name, func(h *host, name string) int { return strings.Compare(h.name, name) })
	if gone {
		h.node, s.ring = nil, slices.Delete(s.ring, i, i+1)
		s.wake(func(t *scheduledPod) bool { return t.host == h || len(t.pod.Spec.TopologySpreadConstraints) > 0 })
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
	if a := t.pod.Spec.Affinity; a != nil && (a.PodAffinity != nil || a.PodAntiAffinity != nil) {
		s.affine[t.pod.UID] = t
	}
	if len(s.waiting) > 0 {
		s.wake(func(w *scheduledPod) bool {
			return w.host == nil && (anyTermMatches(affinityTerms(w.pod), t.pod) || w.spreadsAmong(t.pod))
		})
	}
}

func (s *scheduler) vacate(t *scheduledPod) {
	if t == nil {
		return
	}
	t.host.remove(t)
	delete(s.placed, t.pod.UID)
	delete(s.affine, t.pod.UID)
	if terms := antiAffinityTerms(t.pod); len(terms) > 0 {
		s.wake(func(w *scheduledPod) bool { return w.host == nil && anyTermMatches(terms, w.pod) })
	}
	s.stopHolding(keyOf(t.pod))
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

// wake has another look at the waiting and the held pods that something concerns.
func (s *scheduler) wake(concerned func(*scheduledPod) bool) {
	var woken []*scheduledPod
	for _, t := range s.waiting {
		if concerned(t) {
			woken = append(woken, t)
		}
	}
	for k := range s.held {
		if pod := get[*corev1.Pod](s.world, k.Namespace, k.Name); pod != nil && s.placed[pod.UID] != nil && concerned(s.placed[pod.UID]) {
			woken = append(woken, s.placed[pod.UID])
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
	// A pod that has left one host may have kept others out of a whole zone, or from a claim.
	hosts := maps.Values(s.freed)
	if t.pod.Spec.Affinity != nil || len(search.spreads)+len(search.volumes.bound) > 0 {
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
	if pod == nil || pod.Spec.NodeName != "" || !s.active(pod) ||
		len(pod.Spec.SchedulingGates) > 0 || cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName {
		return nil
	}
	if placed := s.placed[pod.UID]; placed != nil {
		if s.held[k] == nil {
			return nil
		}
		return s.bindIfReady(ctx, placed)
	}
	t := newScheduledPod(pod)
	if s.lacksResourceClaim(pod) {
		s.stopWaiting(pod.UID)
		s.waiting[pod.UID] = t
		return nil
	}
	if what := s.unmodelledFor(t); what != "" {
		s.unmodelled("%s, on which Pod/%s depends", what, pod.Name)
		s.stopWaiting(pod.UID)
		return nil
	}
	if len(s.ring) == 0 {
		return s.reject(ctx, t, "no nodes available to schedule pods")
	}
	search, problem := s.newSearch(t)
	if problem != "" {
		return s.reject(ctx, t, s.unavailable(problem)+" not found")
	}
	if best := s.bestHost(search); best != nil {
		return s.assign(ctx, search, best)
	}
	return s.preemptOrReject(ctx, search)
}

// unmodelledFor names what would decide a pod's fate and is not modelled, if anything.
func (s *scheduler) unmodelledFor(t *scheduledPod) string {
	switch {
	case s.mayGetDevices(t):
		return "the allocation of devices"
	case len(claimNames(t.pod)) > 0 && s.limitedNode() != "":
		return "the limit that CSINode/" + s.limitedNode() + " sets on volumes"
	}
	return ""
}

// bestHost returns nil if none fits.
func (s *scheduler) bestHost(search *search) *host {
	if h := s.hosts[search.pod.Status.NominatedNodeName]; h != nil && h.node != nil && search.check(h).fits() {
		return h
	}
	var fitting []*host
	looked := 0
	for ; looked < len(s.ring) && len(fitting) < enoughNodes; looked++ {
		if h := s.ring[(s.next+looked)%len(s.ring)]; search.check(h).fits() {
			fitting = append(fitting, h)
		}
	}
	s.next = (s.next + looked) % len(s.ring)
	if len(fitting) == 0 {
		return nil
	}
	return s.best(search, fitting)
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
