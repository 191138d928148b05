package standin

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// replicationControllers treats each as the ReplicaSet that it is in all but name.
type replicationControllers struct{ replicator }

func newReplicationControllers(c *client) observer {
	r := &replicationControllers{replicator{client: c}}
	r.all = c.queue(r.sync)
	return watchOwners[*corev1.ReplicationController, *corev1.Pod](r.all, func(rc *corev1.ReplicationController) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}
	}, 0)
}

func (r *replicationControllers) sync(ctx context.Context, k key) error {
	rc := get[*corev1.ReplicationController](r.world, k.Namespace, k.Name)
	if rc == nil || rc.Spec.Template == nil {
		return nil
	}
	var conditions []appsv1.ReplicaSetCondition
	for _, c := range rc.Status.Conditions {
		conditions = append(conditions, appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetConditionType(c.Type), Status: c.Status, LastTransitionTime: c.LastTransitionTime,
			Reason: c.Reason, Message: c.Message,
		})
	}
	found, err := r.replicate(ctx, rc, &appsv1.ReplicaSetSpec{
		Replicas: rc.Spec.Replicas, MinReadySeconds: rc.Spec.MinReadySeconds, Template: *rc.Spec.Template,
		Selector: &metav1.LabelSelector{MatchLabels: rc.Spec.Selector},
	}, conditions)
	if found == nil {
		return err
	}
	status := corev1.ReplicationControllerStatus{
		ObservedGeneration: found.ObservedGeneration, Replicas: found.Replicas, FullyLabeledReplicas: found.FullyLabeledReplicas,
		ReadyReplicas: found.ReadyReplicas, AvailableReplicas: found.AvailableReplicas,
	}
	for _, c := range found.Conditions {
		status.Conditions = append(status.Conditions, corev1.ReplicationControllerCondition{
			Type: corev1.ReplicationControllerConditionType(c.Type), Status: c.Status, LastTransitionTime: c.LastTransitionTime,
			Reason: c.Reason, Message: c.Message,
		})
	}
	if equality.Semantic.DeepEqual(status, rc.Status) {
		return err
	}
	rc = rc.DeepCopy()
	rc.Status = status
	return errors.Join(err, r.keep(r.api().CoreV1().ReplicationControllers(k.Namespace).UpdateStatus(ctx, rc, metav1.UpdateOptions{})))
}
