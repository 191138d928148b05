package devworkspace

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// drain scales the workspace to zero, and reports whether a replica is left.
func (p *pass) drain(ctx context.Context) error {
	if p.ws.Status.Phase == Failing && p.ws.Spec.Started {
		if err := kube.Edit(ctx, p.client, p.ws, func() { p.ws.Spec.Started = false }); err != nil {
			return inconclusive{fmt.Errorf("turning started off: %w", err)}
		}
	}
	scaledDown, err := p.scaleDown(ctx)
	if err != nil {
		return err
	}
	pods, err := p.pods(ctx)
	if err != nil {
		return err
	}
	left := 0
	for i := range pods {
		gone, err := p.letGo(ctx, &pods[i])
		if err != nil {
			return fmt.Errorf("deleting pod %s: %w", pods[i].Name, err)
		}
		if !gone {
			left++
		}
	}
	p.found.drained = scaledDown && left == 0
	return nil
}

// scaleDown reports whether the Deployment will make no more pods.
func (p *pass) scaleDown(ctx context.Context) (bool, error) {
	deployment := &appsv1.Deployment{}
	if found, err := p.get(ctx, p.workloads, deployment); err != nil || !found || !p.owns(deployment) {
		return err == nil, err
	}
	if replicas(deployment) != 0 {
		patch := client.MergeFrom(deployment.DeepCopy())
		deployment.Spec.Replicas = new(int32(0))
		if err := p.client.Patch(ctx, deployment, patch); client.IgnoreNotFound(err) != nil {
			return false, fmt.Errorf("scaling the Deployment down: %w", err)
		}
		return false, nil
	}
	return deployment.Status.ObservedGeneration >= deployment.Generation && deployment.Status.Replicas == 0, nil
}

// letGo deletes the pods that scaling down leaves behind: those that have ended, and those whose node no longer answers.
// It reports whether the pod has stopped counting as a replica, as one has that only someone's finalizer holds.
func (p *pass) letGo(ctx context.Context, pod *corev1.Pod) (bool, error) {
	var options []client.DeleteOption
	if pod.DeletionTimestamp != nil {
		if !p.found.alarm.Due(pod.DeletionTimestamp.Add(p.cfg.StopSlack.Duration), p.now) {
			return false, nil
		}
		if grace := pod.DeletionGracePeriodSeconds; grace == nil || *grace == 0 {
			return true, nil
		}
		options = append(options, client.GracePeriodSeconds(0))
	} else if !podstatus.Ended(pod) {
		return false, nil
	}
	return false, kube.Delete(ctx, p.client, pod, options...)
}

// finalize deletes the storage, which no pod uses any more, and leaves the rest to the garbage collector.
func (p *pass) finalize(ctx context.Context) error {
	claim := &corev1.PersistentVolumeClaim{}
	found, err := p.get(ctx, p.live, claim)
	if err != nil {
		return err
	}
	orphaning := controllerutil.ContainsFinalizer(p.ws, metav1.FinalizerOrphanDependents)
	if found && !orphaning && metav1.IsControlledBy(claim, p.ws) {
		if err := kube.Delete(ctx, p.client, claim); err != nil {
			return fmt.Errorf("deleting the PersistentVolumeClaim: %w", err)
		}
	}
	return kube.RemoveFinalizer(ctx, p.client, p.ws, Finalizer)
}
