package standin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// The reasons of the Progressing condition.
const (
	reasonCreated  = "NewReplicaSetCreated"
	reasonFound    = "FoundNewReplicaSet"
	reasonUpdated  = "ReplicaSetUpdated"
	reasonComplete = "NewReplicaSetAvailable"
	reasonTimedOut = "ProgressDeadlineExceeded"
	reasonPaused   = "DeploymentPaused"
	reasonResumed  = "DeploymentResumed"
)

func (r *rollout) writeStatus(ctx context.Context) error {
	sets := r.sets()
	status := appsv1.DeploymentStatus{
		ObservedGeneration:  r.d.Generation,
		Replicas:            total(sets, func(rs *appsv1.ReplicaSet) int32 { return rs.Status.Replicas }),
		ReadyReplicas:       total(sets, func(rs *appsv1.ReplicaSet) int32 { return rs.Status.ReadyReplicas }),
		AvailableReplicas:   total(sets, availableIn),
		UnavailableReplicas: max(total(sets, wanted)-total(sets, availableIn), 0),
		Conditions:          slices.Clone(r.d.Status.Conditions),
		CollisionCount:      r.d.Status.CollisionCount,
	}
	if r.current != nil {
		status.UpdatedReplicas = r.current.Status.Replicas
	}
	if status.AvailableReplicas >= r.replicas-r.mayBeAbsent {
		setDeploymentCondition(&status, appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable",
			"Deployment has minimum availability.")
	} else {
		setDeploymentCondition(&status, appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable",
			"Deployment does not have minimum availability.")
	}
	if deadline := ptr.Deref(r.d.Spec.ProgressDeadlineSeconds, math.MaxInt32); deadline != math.MaxInt32 {
		r.judgeProgress(&status, seconds(deadline))
	}
	r.copyReplicaFailure(&status)
	if equality.Semantic.DeepEqual(status, r.d.Status) {
		return nil
	}
	d := r.d.DeepCopy()
	d.Status = status
	return r.update(r.api().AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{}))
}

func (r *rollout) judgeProgress(status *appsv1.DeploymentStatus, deadline time.Duration) {
	subject := fmt.Sprintf("Deployment %q", r.d.Name)
	if r.current != nil {
		subject = fmt.Sprintf("ReplicaSet %q", r.current.Name)
	}
	set := func(is corev1.ConditionStatus, reason, message string) *appsv1.DeploymentCondition {
		return setDeploymentCondition(status, appsv1.DeploymentProgressing, is, reason, message)
	}
	was := ptr.Deref(deploymentCondition(status, appsv1.DeploymentProgressing), appsv1.DeploymentCondition{})
	switch {
	case r.d.Spec.Paused:
		if was.Reason != reasonTimedOut {
			set(corev1.ConditionUnknown, reasonPaused, "Deployment is paused")
		}
		return
	case r.created:
		set(corev1.ConditionTrue, reasonCreated, fmt.Sprintf("Created new replica set %q", r.current.Name)).LastUpdateTime = metav1.Now()
	case was.Reason == reasonPaused:
		set(corev1.ConditionUnknown, reasonResumed, "Deployment is resumed")
	case was.Reason == reasonComplete && status.Replicas == status.UpdatedReplicas:
		return // Scaling and the loss of pods do not reopen a finished rollout.
	case status.UpdatedReplicas == r.replicas && status.Replicas == r.replicas && status.AvailableReplicas == r.replicas &&
		r.current != nil:
		set(corev1.ConditionTrue, reasonComplete, subject+" has successfully progressed.")
		return
	case progressed(&r.d.Status, status):
		set(corev1.ConditionTrue, reasonUpdated, subject+" is progressing.").LastUpdateTime = metav1.Now()
	case was.Reason == "" && r.current != nil:
		set(corev1.ConditionTrue, reasonFound, fmt.Sprintf("Found new replica set %q", r.current.Name))
	}
	now := deploymentCondition(status, appsv1.DeploymentProgressing)
	if now != nil && now.Reason != reasonComplete && !r.all.notBefore(keyOf(r.d), now.LastUpdateTime.Add(deadline+time.Second)) {
		set(corev1.ConditionFalse, reasonTimedOut, subject+" has timed out progressing.")
	}
}

func progressed(from, to *appsv1.DeploymentStatus) bool {
	return to.UpdatedReplicas > from.UpdatedReplicas || to.Replicas-to.UpdatedReplicas < from.Replicas-from.UpdatedReplicas ||
		to.ReadyReplicas > from.ReadyReplicas || to.AvailableReplicas > from.AvailableReplicas
}

func (r *rollout) copyReplicaFailure(status *appsv1.DeploymentStatus) {
	for _, rs := range slices.Backward(r.sets()) {
		for _, c := range rs.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				setDeploymentCondition(status, appsv1.DeploymentReplicaFailure, c.Status, c.Reason, c.Message)
				return
			}
		}
	}
	status.Conditions = filter(status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type != appsv1.DeploymentReplicaFailure
	})
}

func deploymentCondition(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	i := slices.IndexFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}

// setDeploymentCondition moves a condition that changes to the end of the list, as the real controller does.
func setDeploymentCondition(
	status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType, is corev1.ConditionStatus, reason, message string,
) *appsv1.DeploymentCondition {
	c := appsv1.DeploymentCondition{
		Type: kind, Status: is, Reason: reason, Message: message, LastUpdateTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	}
	if old := deploymentCondition(status, kind); old != nil && old.Status == is {
		if old.Reason == reason {
			old.Message = message
			return old
		}
		c.LastTransitionTime = old.LastTransitionTime
	}
	status.Conditions = append(filter(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type != kind }), c)
	return &status.Conditions[len(status.Conditions)-1]
}
