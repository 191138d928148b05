package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

type statefulSets struct {
	*client
	all *queue
}

func newStatefulSets(c *client) observer {
	s := &statefulSets{client: c}
	s.all = c.queue(s.sync)
	return watchOwners[*appsv1.StatefulSet, *corev1.Pod](s.all, func(s *appsv1.StatefulSet) *metav1.LabelSelector {
		return s.Spec.Selector
	}, 0)
}

// statefulSetSync holds a StatefulSet and its pods during one sync.
type statefulSetSync struct {
	*statefulSets
	set             *appsv1.StatefulSet
	pods            map[int]*corev1.Pod // by ordinal
	first, end      int                 // the ordinals that should exist, end excluded
	current, update *appsv1.ControllerRevision
	history         *history
}

func (s *statefulSets) sync(ctx context.Context, k key) error {
	set := get[*appsv1.StatefulSet](s.world, k.Namespace, k.Name)
	if set == nil {
		return nil
	}
	r := &statefulSetSync{
		statefulSets: s, set: set, pods: map[int]*corev1.Pod{},
		first: int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start),
	}
	r.end = r.first + int(ptr.Deref(set.Spec.Replicas, 1))
	selected := selectedBy[*corev1.Pod](set.Spec.Selector)
	pods, err := claim(ctx, s.client, set, func(pod *corev1.Pod) bool { return selected(pod) && r.ordinalOf(pod) >= 0 })
	if err != nil {
		return err
	}
	for _, pod := range pods {
		r.pods[r.ordinalOf(pod)] = pod
	}
	r.history = &history{
		client: s.client, owner: set, template: &set.Spec.Template, hashLabel: "controller.kubernetes.io/hash",
		collisions: ptr.Deref(set.Status.CollisionCount, 0),
	}
	if r.update, err = r.history.sync(ctx, set.Spec.Selector); err != nil {
		return err
	}
	if s.terminating(set) && !metav1.IsControlledBy(r.update, set) {
		// The real controller sees the deletion, and gets no further once its revisions are orphans.
		status := set.Status
		status.ObservedGeneration = set.Generation
		return r.writeStatus(ctx, status)
	}
	r.current = cmp.Or(get[*appsv1.ControllerRevision](r.world, set.Namespace, set.Status.CurrentRevision), r.update)
	if !s.terminating(set) {
		err = r.advance(ctx)
	}
	return errors.Join(err, r.writeStatus(ctx, r.status()), r.trimHistory(ctx))
}

func (r *statefulSetSync) trimHistory(ctx context.Context) error {
	used := map[string]bool{r.current.Name: true, r.update.Name: true}
	for _, pod := range r.pods {
		used[pod.Labels[appsv1.StatefulSetRevisionLabel]] = true
	}
	unused, limit := filter(r.history.revisions, func(h *appsv1.ControllerRevision) bool { return !used[h.Name] }),
		historyLimit(r.set.Spec.RevisionHistoryLimit)
	if limit < 0 {
		return nil
	}
	return r.history.forget(ctx, unused, len(unused)-limit)
}

func (r *statefulSetSync) inRange(ordinal int) bool { return ordinal >= r.first && ordinal < r.end }

// ordinalOf is negative for a pod whose name is not of this set.
func (r *statefulSetSync) ordinalOf(pod *corev1.Pod) int {
	suffix, ours := strings.CutPrefix(pod.Name, r.set.Name+"-")
	if n, err := strconv.Atoi(suffix); ours && err == nil {
		return n
	}
	return -1
}

func (r *statefulSetSync) healthy(pod *corev1.Pod) bool {
	return r.active(pod) && available(pod, r.set.Spec.MinReadySeconds)
}

// partition is the lowest ordinal that a rolling update reaches.
func (r *statefulSetSync) partition() int {
	rolling := ptr.Deref(r.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	return r.first + int(ptr.Deref(rolling.Partition, 0))
}

// advance fills the gaps, then removes the surplus, then updates. In order, each pod waits for the one before.
func (r *statefulSetSync) advance(ctx context.Context) error {
	ordered := r.set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	if done, err := r.fill(ctx, ordered); !done {
		return err
	}
	if done, err := r.removeSurplus(ctx, ordered); !done {
		return err
	}
	if r.set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	if r.plane.clients.Release.Has(release.StatefulSetMaxUnavailable) {
		return r.updateWithinLimit(ctx)
	}
	for i := r.end - 1; i >= r.partition(); i-- {
		if pod := r.pods[i]; pod == nil {
			return nil
		} else if pod.Labels[appsv1.StatefulSetRevisionLabel] != r.update.Name {
			return r.deleteMember(ctx, pod)
		} else if !r.healthy(pod) {
			return nil
		}
	}
	return nil
}

// updateWithinLimit replaces the outdated pods that are unavailable anyway, and others while maxUnavailable allows.
func (r *statefulSetSync) updateWithinLimit(ctx context.Context) error {
	rolling := ptr.Deref(r.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	allowance := max(int(share(rolling.MaxUnavailable, int32(r.end-r.first), false)), 1)
	var useless, serving []*corev1.Pod
	for i := r.end - 1; i >= r.first; i-- {
		pod := r.pods[i]
		healthy := pod != nil && r.healthy(pod)
		if !healthy {
			allowance--
		}
		switch {
		case pod == nil || i < r.partition() || pod.Labels[appsv1.StatefulSetRevisionLabel] == r.update.Name:
		case healthy:
			serving = append(serving, pod)
		default:
			useless = append(useless, pod)
		}
	}
	for _, pod := range append(useless, firstOf(serving, allowance)...) {
		if err := r.deleteMember(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

// fill tends each ordinal. With no order to keep, it goes in batches that double, and stops after one in which something failed.
func (r *statefulSetSync) fill(ctx context.Context, ordered bool) (done bool, err error) {
	had := len(r.pods)
	for i, batchEnd := r.first, 1; i < r.end; i++ {
		err = errors.Join(err, r.tend(ctx, i, ordered))
		if ordered && (err != nil || r.pods[i] == nil || !r.healthy(r.pods[i])) || len(r.pods)-had == burst {
			return false, err
		}
		if i-r.first+1 == batchEnd {
			if batchEnd = 2*batchEnd + 1; err != nil {
				break
			}
		}
	}
	return err == nil, err
}

func (r *statefulSetSync) tend(ctx context.Context, ordinal int, ordered bool) error {
	pod := r.pods[ordinal]
	switch {
	case pod == nil:
		return r.createMember(ctx, ordinal)
	case ended(pod):
		return r.deleteMember(ctx, pod)
	case pod.Status.Phase == corev1.PodPending:
		if err := r.createClaims(ctx, pod); err != nil {
			return err
		}
	case ordered && !r.healthy(pod):
		return nil
	}
	if err := r.syncClaimOwners(ctx, pod); err != nil || ordered && !r.healthy(pod) {
		return err
	}
	return r.repair(ctx, pod, ordinal)
}

// repair gives a pod its labels back. An adopted pod that lacks a volume cannot be given it, and holds the set up for good.
func (r *statefulSetSync) repair(ctx context.Context, pod *corev1.Pod, ordinal int) error {
	mounts := r.mountsClaims(pod)
	if mounts && pod.Labels[appsv1.StatefulSetPodNameLabel] == pod.Name {
		return nil
	}
	pod = pod.DeepCopy()
	pod.Labels = labels.Merge(pod.Labels, identityLabels(pod.Name, ordinal))
	if !mounts {
		r.mountClaims(pod)
		if err := errors.Join(r.createClaims(ctx, pod), r.syncClaimOwners(ctx, pod)); err != nil {
			return err
		}
	}
	if err := r.keep(r.api().CoreV1().Pods(pod.Namespace).Update(ctx, pod, metav1.UpdateOptions{})); err != nil {
		r.warn(ctx, r.set, "FailedUpdate", "update Pod %s in StatefulSet %s failed error: %v", pod.Name, r.set.Name, err)
		return err
	}
	r.note(ctx, r.set, "SuccessfulUpdate", "update Pod %s in StatefulSet %s successful", pod.Name, r.set.Name)
	return nil
}

func identityLabels(name string, ordinal int) labels.Set {
	return labels.Set{appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: strconv.Itoa(ordinal)}
}

// removeSurplus goes from the highest ordinal. In order, an unhealthy pod stays for as long as a lower one is unhealthy too.
func (r *statefulSetSync) removeSurplus(ctx context.Context, ordered bool) (done bool, err error) {
	var surplus []*corev1.Pod
	for _, i := range slices.Sorted(maps.Keys(r.pods)) {
		if !r.inRange(i) {
			surplus = append(surplus, r.pods[i])
			if err := r.syncClaimOwners(ctx, r.pods[i]); err != nil {
				return false, err
			}
		}
	}
	unhealthy := func(pod *corev1.Pod) bool { return !r.healthy(pod) }
	for i, pod := range slices.Backward(surplus) {
		if ordered && unhealthy(pod) && slices.ContainsFunc(surplus[:i], unhealthy) {
			return false, nil
		}
		if err := r.deleteMember(ctx, pod); err != nil || ordered {
			return false, err
		}
	}
	return true, nil
}

// revisionFor keeps the old revision below the partition. With no rollingUpdate at all, that is wherever the update has got to.
func (r *statefulSetSync) revisionFor(ordinal int) *appsv1.ControllerRevision {
	boundary, strategy := r.partition(), r.set.Spec.UpdateStrategy
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate == nil {
		boundary = r.first + int(r.set.Status.CurrentReplicas)
	}
	if ordinal < boundary {
		return r.current
	}
	return r.update
}

func (r *statefulSetSync) createMember(ctx context.Context, ordinal int) error {
	revision := r.revisionFor(ordinal)
	template, err := templateIn(revision)
	if err != nil {
		return err
	}
	pod := podFrom(template, r.set)
	pod.Name = fmt.Sprintf("%s-%d", r.set.Name, ordinal)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, r.set.Spec.ServiceName
	pod.Labels = labels.Merge(pod.Labels, identityLabels(pod.Name, ordinal))
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revision.Name
	r.mountClaims(pod)
	if r.claimsAreLeaving(pod) {
		return nil
	}
	failed := func(err error) error {
		r.warn(ctx, r.set, "FailedCreate", "create Pod %s in StatefulSet %s failed error: %v", pod.Name, r.set.Name, err)
		return err
	}
	if err := r.createClaims(ctx, pod); err != nil {
		return failed(err)
	}
	made, err := r.api().CoreV1().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
	switch err := r.keep(made, err); {
	case apierrors.IsAlreadyExists(err):
		return err
	case err != nil: // The claims get their owner all the same.
		return errors.Join(failed(err), r.syncClaimOwners(ctx, pod))
	}
	r.pods[ordinal] = made
	r.note(ctx, r.set, "SuccessfulCreate", "create Pod %s in StatefulSet %s successful", pod.Name, r.set.Name)
	return r.syncClaimOwners(ctx, made)
}

func (r *statefulSetSync) deleteMember(ctx context.Context, pod *corev1.Pod) error {
	if r.terminating(pod) {
		return nil
	}
	if err := r.delete(ctx, pod, metav1.DeleteOptions{}); err != nil {
		r.warn(ctx, r.set, "FailedDelete", "delete Pod %s in StatefulSet %s failed error: %v", pod.Name, r.set.Name, err)
		return err
	}
	r.note(ctx, r.set, "SuccessfulDelete", "delete Pod %s in StatefulSet %s successful", pod.Name, r.set.Name)
	return nil
}

func (r *statefulSetSync) status() appsv1.StatefulSetStatus {
	pods := slices.Collect(maps.Values(r.pods))
	of := func(revision *appsv1.ControllerRevision) int32 {
		return count(pods, func(pod *corev1.Pod) bool {
			return !r.terminating(pod) && pod.Labels[appsv1.StatefulSetRevisionLabel] == revision.Name
		})
	}
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: r.set.Generation, Replicas: int32(len(pods)), ReadyReplicas: count(pods, ready),
		AvailableReplicas: countAvailable(r.all, keyOf(r.set), pods, r.set.Spec.MinReadySeconds),
		CurrentRevision:   r.current.Name, CurrentReplicas: of(r.current), UpdateRevision: r.update.Name, UpdatedReplicas: of(r.update),
		CollisionCount: &r.history.collisions, Conditions: r.set.Status.Conditions,
	}
	completes := r.set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType ||
		r.plane.clients.Release.Has(release.OnDeleteCompletes)
	if all := int32(r.end - r.first); completes && status.Replicas == all && status.UpdatedReplicas == all && status.ReadyReplicas == all {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, status.UpdatedReplicas
	}
	return status
}

func (r *statefulSetSync) writeStatus(ctx context.Context, status appsv1.StatefulSetStatus) error {
	if equality.Semantic.DeepEqual(status, r.set.Status) {
		return nil
	}
	set := r.set.DeepCopy()
	set.Status = status
	return r.keep(r.api().AppsV1().StatefulSets(set.Namespace).UpdateStatus(ctx, set, metav1.UpdateOptions{}))
}
