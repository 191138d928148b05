package devworkspace

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/internal/kube"
)

// +kubebuilder:rbac:groups=podsim.test,resources=devworkspaces,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=podsim.test,resources=devworkspaces/status;devworkspaces/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=get;list;watch;create
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups="",resources=events,verbs=list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// eventsByPod indexes the Events that can fail a start.
const eventsByPod = "devworkspace.pod"

// SetupWithManager registers the controller, or refuses its configuration.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	if err := r.Config.Validate(); err != nil {
		return fmt.Errorf("devworkspace configuration: %w", err)
	}
	r.HTTP = cmp.Or(r.HTTP, http.DefaultClient)
	r.client, r.live, r.recorder = mgr.GetClient(), mgr.GetAPIReader(), mgr.GetEventRecorder("devworkspace-controller")
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Event{}, eventsByPod, troubledPods); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		For(&DevWorkspace{}).
		Owns(&appsv1.Deployment{}).
		Owns(&corev1.PersistentVolumeClaim{}).
		Owns(&corev1.Service{}).
		Owns(&corev1.ServiceAccount{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(workspaceOfPod)).
		Watches(&corev1.Event{}, handler.EnqueueRequestsFromMapFunc(r.workspaceOfEvent)).
		WithOptions(kube.ControllerOptions()).
		Complete(r)
}

// troubledPods names the pod that an Event is about, if the Event can fail a start.
func troubledPods(object client.Object) []string {
	event, ok := object.(*corev1.Event)
	if !ok || event.InvolvedObject.Kind != "Pod" || unrecoverableEvents[event.Reason] == 0 {
		return nil
	}
	return []string{event.InvolvedObject.Name}
}

func workspaceOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	name, ok := pod.GetAnnotations()[workspaceAnnotation]
	if !ok {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}}}
}

// workspaceOfEvent may miss a pod that is not cached yet; that pod's arrival then causes the pass.
func (r *Reconciler) workspaceOfEvent(ctx context.Context, event client.Object) []reconcile.Request {
	for _, name := range troubledPods(event) {
		var pod corev1.Pod
		if r.client.Get(ctx, client.ObjectKey{Namespace: event.GetNamespace(), Name: name}, &pod) == nil {
			return workspaceOfPod(ctx, &pod)
		}
	}
	return nil
}
