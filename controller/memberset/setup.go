package memberset

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// +kubebuilder:rbac:groups=podsim.test,resources=membersets,verbs=get;list;watch
// +kubebuilder:rbac:groups=podsim.test,resources=membersets/status;membersets/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const (
	setKind   = "MemberSet"
	podsBySet = "memberset.set"
)

// firstRetry is the first wait after a pass that failed.
const firstRetry = 100 * time.Millisecond

// SetupWithManager registers the controller, or refuses its configuration.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	if err := r.Config.Validate(); err != nil {
		return fmt.Errorf("memberset configuration: %w", err)
	}
	if r.Database == nil {
		r.Database = HTTPDatabase{}
	}
	r.client, r.live, r.recorder = mgr.GetClient(), mgr.GetAPIReader(), mgr.GetEventRecorder("memberset-controller")
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, podsBySet, setsOf); err != nil {
		return err
	}
	// A status write is followed up by a timer. Reacting to it as well would only double the passes.
	userChanges := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{},
		predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }})
	return builder.ControllerManagedBy(mgr).
		For(&MemberSet{}, builder.WithPredicates(userChanges)).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(requestsFor)).
		// Nodes are only read, by passes that recur anyway; this fills their cache before the first.
		Watches(&corev1.Node{}, handler.Funcs{}).
		WithOptions(controller.Options{
			// A pod that keeps failing must not make the passes over the others any rarer.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, r.Config.Interval.Duration),
		}).
		Complete(r)
}

// setsOf names the set that a pod belongs to, if any.
func setsOf(pod client.Object) []string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == setKind {
		return []string{owner.Name}
	}
	if name := cmp.Or(pod.GetAnnotations()[setAnnotation], pod.GetLabels()[SetLabel]); name != "" {
		return []string{name}
	}
	return nil
}

func requestsFor(_ context.Context, pod client.Object) []reconcile.Request {
	var requests []reconcile.Request
	for _, name := range setsOf(pod) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}})
	}
	return requests
}
