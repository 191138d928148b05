package workspace

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/internal/kube"
)

// +kubebuilder:rbac:groups=podsim.test,resources=workspaces,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=podsim.test,resources=workspaces/status;workspaces/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=nodes;configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconciler drives workspaces. Set Config, then call SetupWithManager.
type Reconciler struct {
	Config Config

	client   client.Client
	live     client.Reader
	recorder events.EventRecorder
}

// Reconcile makes one pass over a workspace. The cache is trusted for progress and for saying that
// there is nothing to do; anything else is decided afresh from live reads.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	seen, err := r.observe(ctx, r.client, req.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if p := decide(seen, r.Config); p.routine() {
		if result, err := r.carryOut(ctx, &p); !apierrors.IsConflict(err) {
			return result, err
		}
	}
	if seen, err = r.observe(ctx, r.live, req.NamespacedName); err != nil {
		return reconcile.Result{}, err
	}
	p := decide(seen, r.Config)
	p.alarm.Set(seen.now.Add(kube.Recheck))
	return r.carryOut(ctx, &p)
}

// carryOut writes the status first: deleting a pod destroys the evidence of why it failed.
func (r *Reconciler) carryOut(ctx context.Context, p *plan) (reconcile.Result, error) {
	if err := r.writeStatus(ctx, p); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	for _, a := range p.actions {
		if err := r.act(ctx, p.next, a); err != nil {
			return reconcile.Result{}, err
		}
	}
	return p.alarm.Result(time.Now()), nil
}

func (r *Reconciler) writeStatus(ctx context.Context, p *plan) error {
	if !p.changesStatus() {
		return nil
	}
	if err := r.identify(p.next); err != nil {
		return err
	}
	if err := r.client.Status().Update(ctx, p.next); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	if from, to := p.was.Status.Phase, p.next.Status.Phase; from != to {
		log.FromContext(ctx).Info("Phase changed", "from", from, "to", to)
	}
	r.announce(ctx, p)
	count(p)
	return nil
}

// identify gives a new workspace the URL and the token that it keeps for life.
func (r *Reconciler) identify(w *Workspace) (err error) {
	if w.Status.OwnerToken == "" {
		var token [16]byte
		_, _ = rand.Read(token[:]) // It never fails.
		w.Status.OwnerToken = hex.EncodeToString(token[:])
	}
	if w.Status.URL == "" {
		w.Status.URL, err = r.Config.url(w)
	}
	return err
}

func (r *Reconciler) act(ctx context.Context, w *Workspace, a action) error {
	switch a.verb {
	case holdWorkspace:
		return kube.AddFinalizer(ctx, r.client, w, Finalizer)
	case createPod:
		return r.client.Create(ctx, a.pod)
	case openGate:
		return kube.Edit(ctx, r.client, a.pod, func() {
			a.pod.Spec.SchedulingGates = slices.DeleteFunc(a.pod.Spec.SchedulingGates, isOurGate)
		})
	case deletePod:
		return kube.Delete(ctx, r.client, a.pod, &client.DeleteOptions{GracePeriodSeconds: a.grace})
	case releasePod:
		return kube.RemoveFinalizer(ctx, r.client, a.pod, Finalizer)
	case removeWorkspace:
		if err := kube.RemoveFinalizer(ctx, r.client, w, Finalizer); err != nil || w.DeletionTimestamp != nil {
			return err
		}
		return kube.Delete(ctx, r.client, w)
	default:
		return fmt.Errorf("unknown action %d", a.verb)
	}
}
