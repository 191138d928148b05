package devworkspace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// provision takes the steps of a start in order, and stops at the first that is not done.
func (p *pass) provision(ctx context.Context) error {
	p.found.done(Started, "The workspace is started")
	for _, step := range []struct {
		condition ConditionType
		take      func(context.Context) error
	}{
		{Resolved, p.resolve},
		{StorageReady, p.provideStorage},
		{RoutingReady, p.provideRouting},
		{ServiceAccountReady, p.provideServiceAccount},
		{DeploymentReady, p.provideDeployment},
		{Ready, p.checkHealth},
	} {
		if err := step.take(ctx); err != nil || p.found.conditions[step.condition].Status != corev1.ConditionTrue {
			return err
		}
	}
	return nil
}

func (p *pass) resolve(context.Context) error {
	if err := checkSpec(&p.ws.Spec); err != nil {
		p.found.failure = &failure{ReasonInvalidSpec, "The spec is invalid: " + err.Error()}
		p.found.waiting(Resolved, ReasonInvalidSpec, p.found.failure.message)
		return nil //nolint:nilerr // It fails the workspace; trying again would not help.
	}
	if mains := mainEndpoints(&p.ws.Spec); len(mains) > 1 {
		p.found.warn("SeveralMainEndpoints", fmt.Sprintf("Several endpoints are marked main; %s is used", mains[0].Name))
	}
	p.found.done(Resolved, "The spec is valid")
	return nil
}

// provideStorage does not wait for the claim to be bound: many storage classes bind it only once it has a pod.
func (p *pass) provideStorage(ctx context.Context) error {
	claim, err := ensure(ctx, p, p.client, claimFor(p.ws, p.cfg))
	switch {
	case err != nil:
		return fmt.Errorf("providing the PersistentVolumeClaim: %w", err)
	case claim.Status.Phase == corev1.ClaimLost:
		p.found.waiting(StorageReady, "ClaimLost", "The storage claim has lost its volume")
	default:
		p.found.done(StorageReady, "The storage is claimed")
	}
	return nil
}

func (p *pass) provideRouting(ctx context.Context) error {
	want := serviceFor(p.ws)
	service, err := ensure(ctx, p, p.client, want)
	samePort := func(a, b corev1.ServicePort) bool { return a.Name == b.Name && a.Port == b.Port }
	if err == nil && (!slices.EqualFunc(service.Spec.Ports, want.Spec.Ports, samePort) ||
		!maps.Equal(service.Spec.Selector, want.Spec.Selector)) {
		patch := client.MergeFrom(service.DeepCopy())
		service.Spec.Ports, service.Spec.Selector = want.Spec.Ports, want.Spec.Selector
		err = p.client.Patch(ctx, service, patch)
	}
	if err != nil {
		return fmt.Errorf("providing the Service: %w", err)
	}
	p.found.mainURL = mainURL(p.ws)
	p.found.done(RoutingReady, "The endpoints are exposed")
	return nil
}

func (p *pass) provideServiceAccount(ctx context.Context) error {
	if _, err := ensure(ctx, p, p.client, &corev1.ServiceAccount{ObjectMeta: childMeta(p.ws)}); err != nil {
		return fmt.Errorf("providing the ServiceAccount: %w", err)
	}
	p.found.done(ServiceAccountReady, "The service account exists")
	return nil
}

func (p *pass) provideDeployment(ctx context.Context) error {
	deployment, err := p.syncDeployment(ctx)
	if err != nil {
		return fmt.Errorf("providing the Deployment: %w", err)
	}
	if isRolledOut(deployment) {
		p.found.done(DeploymentReady, "The deployment is ready")
		return nil
	}
	p.found.waiting(DeploymentReady, "NotReady", "Waiting for the deployment to become ready")
	return p.inspectPods(ctx, templateOf(deployment))
}

func (p *pass) syncDeployment(ctx context.Context) (*appsv1.Deployment, error) {
	want, err := deploymentFor(p.ws, p.cfg)
	if err != nil {
		return nil, err
	}
	deployment, err := ensure(ctx, p, p.workloads, want)
	if err != nil || (replicas(deployment) == 1 && templateOf(deployment) == templateOf(want)) {
		return deployment, err
	}
	patch := client.MergeFrom(deployment.DeepCopy())
	deployment.Spec.Replicas, deployment.Spec.Template = want.Spec.Replicas, want.Spec.Template
	return deployment, p.client.Patch(ctx, deployment, patch)
}

func replicas(d *appsv1.Deployment) int32 { return ptr.Deref(d.Spec.Replicas, 1) }

func templateOf(d *appsv1.Deployment) string { return d.Spec.Template.Annotations[templateAnnotation] }

func isRolledOut(d *appsv1.Deployment) bool {
	s := d.Status
	return s.ObservedGeneration >= d.Generation && s.Replicas == 1 && s.UpdatedReplicas == 1 && s.ReadyReplicas == 1
}

// inspectPods looks for a reason to give up on the pods of the given template.
func (p *pass) inspectPods(ctx context.Context, template string) error {
	pods, err := p.pods(ctx)
	if err != nil {
		return err
	}
	for i := range pods {
		pod := &pods[i]
		if pod.DeletionTimestamp != nil || podstatus.Ended(pod) || pod.Annotations[templateAnnotation] != template {
			continue
		}
		events, err := p.events(ctx, pod)
		if err != nil {
			return err
		}
		for _, sign := range diagnose(pod, events) {
			if !slices.Contains(p.cfg.IgnoredReasons, sign.reason) {
				p.found.failure = &sign
				return nil
			}
			p.found.warn(sign.reason, sign.reason+" is ignored by configuration")
		}
	}
	return nil
}
