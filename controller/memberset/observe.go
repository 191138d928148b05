package memberset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// cachedPods lists a set's pods by name. They are the cache's own, and must not be changed.
func (r *Reconciler) cachedPods(ctx context.Context, set client.ObjectKey) ([]*corev1.Pod, error) {
	var list corev1.PodList
	ofSet := client.MatchingFields{podsBySet: set.Name}
	if err := r.client.List(ctx, &list, client.InNamespace(set.Namespace), ofSet, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods, nil
}

// owns reports whether the pod is the member's, or may become it.
func (m *Member) owns(set *MemberSet, pod *corev1.Pod) bool {
	return pod.Name == m.PodName && (pod.UID == m.PodUID || metav1.IsControlledBy(pod, set))
}

// observe reads every member that it can. The error is that of those it could not.
func (r *Reconciler) observe(ctx context.Context, set *MemberSet, cached []*corev1.Pod, now time.Time) (observations, error) {
	seen := observations{}
	var pods []*corev1.Pod
	var errs []error
	for i := range set.Status.Members {
		m := &set.Status.Members[i]
		s, err := r.observeMember(ctx, set, m, cached, now)
		if err != nil {
			errs = append(errs, fmt.Errorf("member %s: %w", m.ID, err))
			continue
		}
		if seen[m.ID] = s; s.pod != nil {
			pods = append(pods, s.pod)
		}
	}
	podsInspected.Add(float64(len(pods)))

	views, err := r.Database.View(ctx, set, pods)
	if err != nil {
		return seen, errors.Join(append(errs, fmt.Errorf("asking the database: %w", err))...)
	}
	for id, s := range seen {
		if s.pod != nil {
			s.view = new(views[s.pod.Name])
			seen[id] = s
		}
	}
	return seen, errors.Join(errs...)
}

func (r *Reconciler) observeMember(
	ctx context.Context, set *MemberSet, m *Member, cached []*corev1.Pod, now time.Time,
) (seen observation, err error) {
	if i := slices.IndexFunc(cached, func(pod *corev1.Pod) bool { return m.owns(set, pod) }); i >= 0 {
		seen.pod = cached[i]
	}
	if needsLiveRead(m, seen.pod, set.Spec.group(m.Group), r.Config, now) {
		if seen.pod, err = kube.Find[corev1.Pod](ctx, r.live, client.ObjectKey{Namespace: set.Namespace, Name: m.PodName}); err != nil {
			return seen, err
		}
	}
	if seen.pod == nil || !m.owns(set, seen.pod) {
		return observation{}, nil
	}
	if seen.pod.Spec.NodeName == "" {
		return seen, nil
	}
	node := client.ObjectKey{Name: seen.pod.Spec.NodeName}
	// Only a terminating pod is treated differently for having lost its node.
	if seen.node, err = kube.Find[corev1.Node](ctx, r.client, node); err == nil && seen.node == nil && seen.pod.DeletionTimestamp != nil {
		seen.node, err = kube.Find[corev1.Node](ctx, r.live, node)
	}
	return seen, err
}

// needsLiveRead reports whether the cached pod, which may be nil, is known to be behind or would count against the member.
func needsLiveRead(m *Member, pod *corev1.Pod, group Group, cfg Config, now time.Time) bool {
	switch {
	case m.Phase == None:
		return false // Creating the pod is the test of whether it exists.
	case pod == nil:
		return m.Phase != Failed || m.PodUID != ""
	case pod.UID != m.PodUID:
		return true
	case pod.DeletionTimestamp == nil && (m.wantsPodGone() || m.Conditions.IsTrue(Terminating)):
		return true
	case pod.Spec.NodeName == "":
		return m.Conditions.IsTrue(Scheduled) || !now.Before(pod.CreationTimestamp.Add(cfg.SchedulingTimeout.Duration))
	default:
		return !m.Conditions.IsTrue(Terminated) && !podstatus.Ended(pod) && read(pod, group).ending() != nil
	}
}
