package operator

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Reconciler keeps one pod running for each Server.
type Reconciler struct{ client.Client }

// SetupWithManager registers the controller.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&Server{}).Owns(&corev1.Pod{}).Complete(r)
}

// Reconcile creates the Server's pod if it has none, replaces one that has ended, and reports its readiness.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var server Server
	if err := r.Get(ctx, req.NamespacedName, &server); err != nil || !server.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var pods corev1.PodList
	if err := r.List(ctx, &pods, client.InNamespace(server.Namespace), client.MatchingLabels{"server": server.Name}); err != nil {
		return ctrl.Result{}, err
	}
	phase := "Starting"
	var err error
	switch {
	case len(pods.Items) == 0:
		err = r.createPod(ctx, &server)
	case pods.Items[0].Status.Phase == corev1.PodFailed, pods.Items[0].Status.Phase == corev1.PodSucceeded:
		err = client.IgnoreNotFound(r.Delete(ctx, &pods.Items[0]))
	case isReady(&pods.Items[0]):
		phase = "Ready"
	}
	if err != nil || server.Status.Phase == phase {
		return ctrl.Result{}, err
	}
	server.Status.Phase = phase
	return ctrl.Result{}, r.Status().Update(ctx, &server)
}

func (r *Reconciler) createPod(ctx context.Context, server *Server) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: server.Namespace, Labels: map[string]string{"server": server.Name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "server", Image: server.Spec.Image}}},
	}
	pod.GenerateName = server.Name + "-"
	if err := ctrl.SetControllerReference(server, pod, r.Scheme()); err != nil {
		return err
	}
	ctrl.LoggerFrom(ctx).Info("the server has no pod; creating one")
	return r.Create(ctx, pod)
}

func isReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}
