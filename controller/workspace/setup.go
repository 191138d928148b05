package workspace

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/internal/kube"
)

// byWorkspace indexes cached pods by the name of their workspace.
const byWorkspace = "podsim.test/workspace"

// SetupWithManager adds the controller to a manager whose scheme has had AddToScheme.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	if err := r.Config.Validate(); err != nil {
		return fmt.Errorf("workspace configuration: %w", err)
	}
	r.client, r.live, r.recorder = mgr.GetClient(), mgr.GetAPIReader(), mgr.GetEventRecorder("workspace-controller")
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, byWorkspace, workspaceNames); err != nil {
		return fmt.Errorf("index pods by workspace: %w", err)
	}
	deletions := predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
	}
	return builder.ControllerManagedBy(mgr).
		For(&Workspace{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(forPod)).
		Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.forNode), builder.WithPredicates(deletions)).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.forConfigMap)).
		WithOptions(kube.ControllerOptions()).
		Complete(r)
}

func workspaceNames(obj client.Object) []string {
	if pod, ok := obj.(*corev1.Pod); ok && workspaceOf(pod) != "" {
		return []string{workspaceOf(pod)}
	}
	return nil
}

func forPod(_ context.Context, pod client.Object) (requests []reconcile.Request) {
	for _, name := range workspaceNames(pod) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}})
	}
	return requests
}

// forNode also wakes workspaces with no node yet, since the cached status may not name it.
func (r *Reconciler) forNode(ctx context.Context, node client.Object) []reconcile.Request {
	return r.requests(ctx, "", func(w *Workspace) bool {
		return w.Status.Runtime.NodeName == node.GetName() || w.Status.Runtime.NodeName == ""
	})
}

func (r *Reconciler) forConfigMap(ctx context.Context, cm client.Object) []reconcile.Request {
	every := func(*Workspace) bool { return true }
	switch {
	case cm.GetName() != r.Config.MaintenanceConfigMap:
		return nil
	case r.Config.MaintenanceNamespace == "":
		return r.requests(ctx, cm.GetNamespace(), every)
	case r.Config.MaintenanceNamespace == cm.GetNamespace():
		return r.requests(ctx, "", every)
	default:
		return nil
	}
}

func (r *Reconciler) requests(ctx context.Context, namespace string, wanted func(*Workspace) bool) (requests []reconcile.Request) {
	var list WorkspaceList
	if err := r.client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the cached workspaces")
	}
	for i := range list.Items {
		if w := &list.Items[i]; wanted(w) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w)})
		}
	}
	return requests
}
