package standin

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// burst is the most pods that a workload creates in one sync.
const burst = 500

type replicaSets struct {
	*client
	sets *queue
}

func newReplicaSets(c *client) observer {
	r := &replicaSets{client: c}
	r.sets = c.queue(r.sync)
	return watchOwners[*appsv1.ReplicaSet, *corev1.Pod](r.sets, func(rs *appsv1.ReplicaSet) *metav1.LabelSelector {
		return rs.Spec.Selector
	}, 0)
}

func wanted(rs *appsv1.ReplicaSet) int32 { return ptr.Deref(rs.Spec.Replicas, 1) }

func (r *replicaSets) sync(ctx context.Context, k key) error {
	rs := get[*appsv1.ReplicaSet](r.world, k.Namespace, k.Name)
	if rs == nil {
		return nil
	}
	pods, err := claim(ctx, r.client, rs, selectedBy[*corev1.Pod](rs.Spec.Selector))
	if err != nil {
		return err
	}
	pods = filter(pods, r.active)
	if !r.terminating(rs) {
		err = r.scale(ctx, rs, pods)
	}
	return errors.Join(err, r.writeStatus(ctx, rs, pods, err))
}

func (r *replicaSets) scale(ctx context.Context, rs *appsv1.ReplicaSet, pods []*corev1.Pod) error {
	missing := int(wanted(rs)) - len(pods)
	if missing > burst {
		r.sets.now(keyOf(rs))
	}
	for range min(missing, burst) {
		if err := r.createPod(ctx, rs, podFrom(&rs.Spec.Template, rs)); err != nil {
			return err
		}
	}
	if missing >= 0 {
		return nil
	}
	expendableFirst(pods)
	for _, pod := range pods[:-missing] {
		if err := r.deletePod(ctx, rs, pod); err != nil {
			return err
		}
	}
	return nil
}

// writeStatus reports the pods as they were before scaling, as the real controller does.
func (r *replicaSets) writeStatus(ctx context.Context, rs *appsv1.ReplicaSet, pods []*corev1.Pod, scaling error) error {
	isFailure := func(c appsv1.ReplicaSetCondition) bool { return c.Type == appsv1.ReplicaSetReplicaFailure }
	status := appsv1.ReplicaSetStatus{
		ObservedGeneration:   rs.Generation,
		Replicas:             int32(len(pods)),
		FullyLabeledReplicas: count(pods, selectedBy[*corev1.Pod](&metav1.LabelSelector{MatchLabels: rs.Spec.Template.Labels})),
		ReadyReplicas:        count(pods, ready),
		AvailableReplicas:    countAvailable(r.sets, keyOf(rs), pods, rs.Spec.MinReadySeconds),
		Conditions:           slices.Clone(rs.Status.Conditions),
	}
	if scaling == nil {
		status.Conditions = slices.DeleteFunc(status.Conditions, isFailure)
	} else if !slices.ContainsFunc(status.Conditions, isFailure) {
		reason := "FailedCreate"
		if status.Replicas > wanted(rs) {
			reason = "FailedDelete"
		}
		status.Conditions = append(status.Conditions, appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now(), Reason: reason,
			Message: scaling.Error(),
		})
	}
	if equality.Semantic.DeepEqual(status, rs.Status) {
		return nil
	}
	rs = rs.DeepCopy()
	rs.Status = status
	return r.keep(r.api().AppsV1().ReplicaSets(rs.Namespace).UpdateStatus(ctx, rs, metav1.UpdateOptions{}))
}
