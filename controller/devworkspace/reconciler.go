package devworkspace

import (
	"context"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/internal/kube"
)

// Reconciler runs DevWorkspaces. Set Config, then call SetupWithManager.
type Reconciler struct {
	Config Config
	// HTTP makes the health checks. Default: http.DefaultClient.
	HTTP *http.Client

	client   client.Client
	live     client.Reader
	recorder events.EventRecorder
}

// Reconcile makes one pass over a workspace.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := &pass{cfg: r.Config, client: r.client, live: r.live, http: r.HTTP, workloads: r.client, ws: &DevWorkspace{}, now: time.Now()}
	if err := r.client.Get(ctx, req.NamespacedName, p.ws); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if p.ws.DeletionTimestamp == nil {
		if err := kube.AddFinalizer(ctx, r.client, p.ws, Finalizer); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
	} else if !controllerutil.ContainsFinalizer(p.ws, Finalizer) {
		return reconcile.Result{}, nil
	}

	todo := taskFor(p.ws, p.cfg, p.now)
	next := p.carryOut(ctx, todo)
	if needsConfirming(p.ws.Status.Phase, next.Phase, todo, p.found) {
		p.workloads = r.live
		next = p.carryOut(ctx, todo)
		p.found.alarm.Set(p.now.Add(kube.Recheck))
	}
	if p.found.inDoubt() {
		return reconcile.Result{}, p.found.err
	}
	if next.Phase == Terminating && p.found.drained {
		return reconcile.Result{}, p.finalize(ctx)
	}
	if err := r.save(ctx, p.ws, next); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if p.found.err != nil {
		return reconcile.Result{}, p.found.err
	}
	if next.Phase == Starting {
		p.found.alarm.Set(next.progressDeadline(p.cfg))
	}
	return p.found.alarm.Result(time.Now()), nil
}

// needsConfirming reports whether a pass drew a conclusion from caches, which may run behind.
func needsConfirming(was, next Phase, todo task, found report) bool {
	if next == Terminating {
		return found.drained
	}
	return next != was && (todo == taskRun || todo == taskDrain)
}

// save writes a status that changed, and only then announces a new phase.
func (r *Reconciler) save(ctx context.Context, ws *DevWorkspace, next Status) error {
	was := ws.Status
	if equality.Semantic.DeepEqual(was, next) {
		return nil
	}
	ws.Status = next
	if err := r.client.Status().Update(ctx, ws); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	if next.Phase == was.Phase {
		return nil
	}
	countPhaseChange(was.Phase, &next)
	if next.Phase == Failing {
		kube.Event(r.recorder, ws, corev1.EventTypeWarning, string(FailedStart), next.Condition(FailedStart).Message)
	}
	return nil
}
