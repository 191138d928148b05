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

	"github.com/podsim/podsim/internal/release"
)

// The reasons of the Progressing condition.
const (
	reasonCreated    = "NewReplicaSetCreated"
	reasonNotCreated = "ReplicaSetCreateError"
	reasonFound      = "FoundNewReplicaSet"
	reasonUpdated    = "ReplicaSetUpdated"
	reasonComplete   = "NewReplicaSetAvailable"
	reasonTimedOut   = "ProgressDeadlineExceeded"
	reasonPaused     = "DeploymentPaused"
	reasonResumed    = "DeploymentResumed"
)

// status is all that a Deployment reports while it is paused, scaled or deleted.
func (r *rollout) status() appsv1.DeploymentStatus {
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
	if r.plane.clients.Release.Has(release.TerminatingReplicas) {
		status.TerminatingReplicas = new(total(sets, func(rs *appsv1.ReplicaSet) int32 {
			return ptr.Deref(rs.Status.TerminatingReplicas, 0)
		}))
	}
	if status.AvailableReplicas >= r.replicas-r.mayBeAbsent {
		setDeploymentCondition(&status, appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable",
			"Deployment has minimum availability.")
	} else {
		setDeploymentCondition(&status, appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable",
			"Deployment does not have minimum availability.")
	}
	return status
}

func (r *rollout) statusWithProgress() appsv1.DeploymentStatus {
	status := r.status()
	if r.hasDeadline() {
		r.judgeProgress(&status)
	} else {
		removeDeploymentCondition(&status, appsv1.DeploymentProgressing)
	}
	r.copyReplicaFailure(&status)
	return status
}

// writeStatus also gives the Deployment the revision of its current ReplicaSet.
func (r *rollout) writeStatus(ctx context.Context, status appsv1.DeploymentStatus) error {
	revised := r.current != nil && revisionOf(r.d) != revisionOf(r.current)
	if !revised && equality.Semantic.DeepEqual(status, r.d.Status) {
		return nil
	}
	d := r.d.DeepCopy()
	if d.Status = status; revised {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, revisionAnnotation, r.current.Annotations[revisionAnnotation])
	}
	return r.update(r.api().AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{}))
}

func (r *rollout) hasDeadline() bool {
	return ptr.Deref(r.d.Spec.ProgressDeadlineSeconds, math.MaxInt32) != math.MaxInt32
}

// announce sets the Progressing condition in a write of its own.
func (r *rollout) announce(ctx context.Context, is corev1.ConditionStatus, reason, message string) error {
	status := r.d.Status.DeepCopy()
	if r.hasDeadline() {
		setDeploymentCondition(status, appsv1.DeploymentProgressing, is, reason, message)
	}
	return r.writeStatus(ctx, *status)
}

func progressReason(status *appsv1.DeploymentStatus) string {
	return ptr.Deref(deploymentCondition(status, appsv1.DeploymentProgressing), appsv1.DeploymentCondition{}).Reason
}

func (r *rollout) notePause(ctx context.Context) error {
	switch was := progressReason(&r.d.Status); {
	case r.d.Spec.Paused && was != reasonPaused && was != reasonTimedOut:
		return r.announce(ctx, corev1.ConditionUnknown, reasonPaused, "Deployment is paused")
	case !r.d.Spec.Paused && was == reasonPaused:
		return r.announce(ctx, corev1.ConditionUnknown, reasonResumed, "Deployment is resumed")
	}
	return nil
}

func (r *rollout) complete(status *appsv1.DeploymentStatus) bool {
	return status.UpdatedReplicas == r.replicas && status.Replicas == r.replicas && status.AvailableReplicas == r.replicas &&
		status.ObservedGeneration >= r.d.Generation
}

func (r *rollout) judgeProgress(status *appsv1.DeploymentStatus) {
	subject := fmt.Sprintf("Deployment %q", r.d.Name)
	if r.current != nil {
		subject = fmt.Sprintf("ReplicaSet %q", r.current.Name)
	}
	set := func(is corev1.ConditionStatus, reason, message string) *appsv1.DeploymentCondition {
		return setDeploymentCondition(status, appsv1.DeploymentProgressing, is, reason, message)
	}
	switch {
	case progressReason(status) == reasonComplete && status.Replicas == status.UpdatedReplicas:
		// Scaling and the loss of pods do not reopen a finished rollout.
	case r.complete(status):
		set(corev1.ConditionTrue, reasonComplete, subject+" has successfully progressed.")
	case progressed(&r.d.Status, status):
		c := set(corev1.ConditionTrue, reasonUpdated, "")
		c.Message, c.LastUpdateTime = subject+" is progressing.", metav1.Now()
	}
	now := deploymentCondition(status, appsv1.DeploymentProgressing)
	deadline := seconds(*r.d.Spec.ProgressDeadlineSeconds) + time.Second
	if now != nil && now.Reason != reasonComplete && now.Reason != reasonTimedOut &&
		!r.all.notBefore(keyOf(r.d), now.LastUpdateTime.Add(deadline)) {
		set(corev1.ConditionFalse, reasonTimedOut, subject+" has timed out progressing.")
	}
}

func progressed(from, to *appsv1.DeploymentStatus) bool {
	return to.UpdatedReplicas > from.UpdatedReplicas || to.Replicas-to.UpdatedReplicas < from.Replicas-from.UpdatedReplicas ||
		to.ReadyReplicas > from.ReadyReplicas || to.AvailableReplicas > from.AvailableReplicas
}

func (r *rollout) copyReplicaFailure(status *appsv1.DeploymentStatus) {
	sets := r.old
	if r.current != nil {
		sets = slices.Concat([]*appsv1.ReplicaSet{r.current}, r.old)
	}
	for _, rs := range sets {
		for _, c := range rs.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				setDeploymentCondition(status, appsv1.DeploymentReplicaFailure, c.Status, c.Reason, c.Message)
				return
			}
		}
	}
	removeDeploymentCondition(status, appsv1.DeploymentReplicaFailure)
}

func removeDeploymentCondition(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) {
	status.Conditions = filter(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type != kind })
}

func deploymentCondition(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	i := slices.IndexFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}

// setDeploymentCondition moves a condition that changes to the end of the list, as the real controller does.
// A new message alone is no change.
func setDeploymentCondition(
	status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType, is corev1.ConditionStatus, reason, message string,
) *appsv1.DeploymentCondition {
	c := appsv1.DeploymentCondition{
		Type: kind, Status: is, Reason: reason, Message: message, LastUpdateTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	}
	if old := deploymentCondition(status, kind); old != nil && old.Status == is {
		if old.Reason == reason {
			return old
		}
		c.LastTransitionTime = old.LastTransitionTime
	}
	removeDeploymentCondition(status, kind)
	status.Conditions = append(status.Conditions, c)
	return &status.Conditions[len(status.Conditions)-1]
}
