package onepod

import (
	"context"
	"embed"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

//go:embed crd.yaml
var files embed.FS

var kind = schema.GroupVersionKind{Group: "test.podsim.test", Version: "v1", Kind: "Task"}

// Flaws are what a test can make wrong with the controller. The zero value is a correct one.
type Flaws struct {
	// Around is called in place of each reconcile, with the real one.
	Around func(ctx context.Context, c client.Client, reconcile func() (ctrl.Result, error)) (ctrl.Result, error)
	// Misread is called with the pod, nil if it is gone, and the right phase. It returns the phase to write.
	Misread func(pod *corev1.Pod, phase string) string
}

// Target returns a target for the controller with the given flaws.
func Target(flaws Flaws) *scenarios.Target {
	return &scenarios.Target{
		Name: "task", FS: files, CRDs: []string{"crd.yaml"},
		Controller: sim.Controller{Manager: func(mgr ctrl.Manager, _ sim.Env) error {
			return ctrl.NewControllerManagedBy(mgr).For(blank()).Owns(&corev1.Pod{}).
				WithOptions(controller.Options{MaxConcurrentReconciles: 3}).
				Complete(&reconciler{Client: mgr.GetClient(), live: mgr.GetAPIReader(), flaws: flaws})
		}},
		Sample: scenarios.Fields{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind, "metadata": map[string]any{"name": "a"}},
		Settle: 10 * time.Minute,
		Rules: properties.Rules{
			Transitions: map[string][]string{"Pending": {"Running", "Done"}, "Running": {"Done"}},
			Terminal:    []string{"Done"},
			Invariants: []properties.Invariant{{
				Name: "running-has-a-pod", Guarantee: "A Running task has a pod that has not ended.",
				Eventually: properties.MustCEL("phase != 'Running' || pods.exists(p, p.status.phase in ['Pending', 'Running'])"),
			}},
		},
	}
}

func blank() *unstructured.Unstructured {
	task := &unstructured.Unstructured{}
	task.SetGroupVersionKind(kind)
	return task
}

type reconciler struct {
	client.Client
	live  client.Reader
	flaws Flaws
}

func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	reconcile := func() (ctrl.Result, error) { return ctrl.Result{}, r.reconcile(ctx, req) }
	if r.flaws.Around != nil {
		return r.flaws.Around(ctx, r.Client, reconcile)
	}
	return reconcile()
}

func (r *reconciler) reconcile(ctx context.Context, req ctrl.Request) error {
	task := blank()
	if err := r.Get(ctx, req.NamespacedName, task); err != nil || task.GetDeletionTimestamp() != nil {
		return client.IgnoreNotFound(err)
	}
	was, _, _ := unstructured.NestedString(task.Object, "status", "phase")
	if was == "Done" {
		return nil
	}
	pod := &corev1.Pod{}
	err := r.Get(ctx, req.NamespacedName, pod)
	if apierrors.IsNotFound(err) {
		err = r.live.Get(ctx, req.NamespacedName, pod)
	}
	switch {
	case apierrors.IsNotFound(err) && was == "":
		return r.Create(ctx, podFor(task))
	case apierrors.IsNotFound(err):
		pod = nil
	case err != nil:
		return err
	case !metav1.IsControlledBy(pod, task): // It is of an earlier task of this name, and its end will wake this one.
		return nil
	}
	phase := phaseOf(pod, was)
	if r.flaws.Misread != nil {
		phase = r.flaws.Misread(pod, phase)
	}
	if phase == was {
		return nil
	}
	ctrl.LoggerFrom(ctx).Info("moving on", "phase", phase)
	task.Object["status"] = map[string]any{"phase": phase}
	return r.Status().Update(ctx, task)
}

func phaseOf(pod *corev1.Pod, was string) string {
	switch {
	case pod == nil || podfacts.Ended(pod):
		return "Done"
	case pod.Status.Phase == corev1.PodRunning || was == "Running":
		return "Running"
	}
	return "Pending"
}

func podFor(task *unstructured.Unstructured) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: task.GetNamespace(), Name: task.GetName(),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(task, kind)},
		},
		Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
	}
}
