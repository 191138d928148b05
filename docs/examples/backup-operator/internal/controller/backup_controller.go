// Package controller runs a pod for each Backup.
package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	storagev1 "example.com/backup-operator/api/v1"
)

// BackupReconciler reconciles Backups.
type BackupReconciler struct {
	client.Client
	Image string
}

// SetupWithManager registers the controller.
func (r *BackupReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&storagev1.Backup{}).Owns(&corev1.Pod{}).Complete(r)
}

// Reconcile starts a Backup's pod, and reports how it ends.
func (r *BackupReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var backup storagev1.Backup
	if err := r.Get(ctx, req.NamespacedName, &backup); err != nil || !backup.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if c := meta.FindStatusCondition(backup.Status.Conditions, storagev1.ConditionSucceeded); c != nil && c.Status != metav1.ConditionUnknown {
		return ctrl.Result{}, nil
	}
	var pod corev1.Pod
	err := r.Get(ctx, req.NamespacedName, &pod)
	if apierrors.IsNotFound(err) {
		err = r.createPod(ctx, &backup)
	}
	if pod.UID != "" && !metav1.IsControlledBy(&pod, &backup) { // It is of an earlier Backup of this name, and will go.
		return ctrl.Result{}, nil
	}
	if err != nil || !meta.SetStatusCondition(&backup.Status.Conditions, outcome(&pod)) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.Status().Update(ctx, &backup)
}

func (r *BackupReconciler) createPod(ctx context.Context, backup *storagev1.Backup) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: backup.Namespace, Name: backup.Name},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "copy", Image: r.Image, Args: []string{"--limit", backup.Spec.Size}}},
		},
	}
	if err := ctrl.SetControllerReference(backup, pod, r.Scheme()); err != nil {
		return err
	}
	return r.Create(ctx, pod)
}

func outcome(pod *corev1.Pod) metav1.Condition {
	condition := metav1.Condition{Type: storagev1.ConditionSucceeded, Status: metav1.ConditionUnknown, Reason: "Running"}
	switch pod.Status.Phase {
	case corev1.PodSucceeded:
		condition.Status, condition.Reason = metav1.ConditionTrue, "Copied"
		for _, c := range pod.Status.ContainerStatuses {
			if end := c.State.Terminated; end != nil && end.Reason == "OOMKilled" { // A child was killed, though the script went on.
				condition.Status, condition.Reason = metav1.ConditionFalse, "OutOfMemory"
			}
		}
	case corev1.PodFailed:
		// This is the bug to find: a pod can fail with no container status, or with one that is not Terminated.
		code := pod.Status.ContainerStatuses[0].State.Terminated.ExitCode
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Failed", fmt.Sprintf("exit code %d", code)
	}
	return condition
}
