package standin

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

// burst is the most pods that a workload creates in one sync.
const burst = 500

type replicaSets struct{ replicator }

func newReplicaSets(c *client) observer {
	r := &replicaSets{replicator{client: c}}
	r.all = c.queue(r.sync)
	return watchOwners[*appsv1.ReplicaSet, *corev1.Pod](r.all, func(rs *appsv1.ReplicaSet) *metav1.LabelSelector {
		return rs.Spec.Selector
	}, 0)
}

func wanted(rs *appsv1.ReplicaSet) int32 { return ptr.Deref(rs.Spec.Replicas, 1) }

func (r *replicaSets) sync(ctx context.Context, k key) error {
	rs := get[*appsv1.ReplicaSet](r.world, k.Namespace, k.Name)
	if rs == nil {
		return nil
	}
	status, err := r.replicate(ctx, rs, &rs.Spec, rs.Status.Conditions)
	if status != nil && r.plane.clients.Release.Has(release.TerminatingReplicas) {
		selected := selectedBy[*corev1.Pod](rs.Spec.Selector)
		status.TerminatingReplicas = new(count(controlled[*corev1.Pod](r.world, rs.UID), func(pod *corev1.Pod) bool {
			return pod.DeletionTimestamp != nil && !ended(pod) && selected(pod)
		}))
	}
	if status == nil || equality.Semantic.DeepEqual(*status, rs.Status) {
		return err
	}
	rs = rs.DeepCopy()
	rs.Status = *status
	return errors.Join(err, r.keep(r.api().AppsV1().ReplicaSets(rs.Namespace).UpdateStatus(ctx, rs, metav1.UpdateOptions{})))
}

// A replicator keeps a number of like pods alive.
type replicator struct {
	*client
	all *queue
}

// replicate scales owner's pods. The status is nil if it could not tell which they are. Otherwise it reports them as
// they were before scaling, as the real controller does.
func (r *replicator) replicate(
	ctx context.Context, owner object, spec *appsv1.ReplicaSetSpec, conditions []appsv1.ReplicaSetCondition,
) (*appsv1.ReplicaSetStatus, error) {
	pods, err := claimAmong(ctx, r.client, owner, r.active, selectedBy[*corev1.Pod](spec.Selector))
	if err != nil {
		return nil, err
	}
	missing := int(ptr.Deref(spec.Replicas, 1)) - len(pods)
	reason := "FailedCreate"
	switch {
	case r.terminating(owner):
	case missing > 0:
		err = r.add(ctx, owner, &spec.Template, missing)
	case missing < 0:
		reason, err = "FailedDelete", r.remove(ctx, owner, pods, -missing)
	}
	status := &appsv1.ReplicaSetStatus{
		ObservedGeneration:   owner.GetGeneration(),
		Replicas:             int32(len(pods)),
		FullyLabeledReplicas: count(pods, selectedBy[*corev1.Pod](&metav1.LabelSelector{MatchLabels: spec.Template.Labels})),
		ReadyReplicas:        count(pods, ready),
		AvailableReplicas:    countAvailable(r.all, keyOf(owner), pods, spec.MinReadySeconds),
		Conditions:           slices.Clone(conditions),
	}
	isFailure := func(c appsv1.ReplicaSetCondition) bool { return c.Type == appsv1.ReplicaSetReplicaFailure }
	if err == nil {
		status.Conditions = slices.DeleteFunc(status.Conditions, isFailure)
	} else if !slices.ContainsFunc(status.Conditions, isFailure) {
		status.Conditions = append(status.Conditions, appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now(), Reason: reason,
			Message: err.Error(),
		})
	}
	return status, err
}

func (r *replicator) add(ctx context.Context, owner object, template *corev1.PodTemplateSpec, n int) error {
	for range min(n, burst) {
		if err := r.createPod(ctx, owner, podFrom(template, owner)); apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *replicator) remove(ctx context.Context, owner object, pods []*corev1.Pod, n int) error {
	crowd := map[string]int{}
	if parent := metav1.GetControllerOfNoCopy(owner); parent != nil {
		for _, sibling := range controlled[object](r.world, parent.UID) {
			for _, pod := range filter(controlled[*corev1.Pod](r.world, sibling.GetUID()), r.active) {
				crowd[pod.Spec.NodeName]++
			}
		}
	}
	sortReplicas(pods, crowd)
	for _, pod := range pods[:n] {
		if err := r.deletePod(ctx, owner, pod); err != nil {
			return err
		}
	}
	return nil
}
