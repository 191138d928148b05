package podsimtest_test

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/scenarios/podsimtest"
)

// These are two ways to write one controller, which deletes pods that have failed.

func reapWithInformers(ctx context.Context, config *rest.Config, env podsimtest.Env) error {
	api, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())
	factory := informers.NewSharedInformerFactoryWithOptions(api, 0, informers.WithNamespace(env.Namespace))
	pods := factory.Core().V1().Pods()
	enqueue := func(pod any) { queue.Add(pod.(*corev1.Pod).Name) }
	handler := cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, pod any) { enqueue(pod) }}
	if _, err := pods.Informer().AddEventHandler(handler); err != nil {
		return err
	}
	context.AfterFunc(ctx, queue.ShutDown)
	factory.Start(ctx.Done())
	defer factory.Shutdown()
	factory.WaitForCacheSync(ctx.Done())
	for name, over := queue.Get(); !over; name, over = queue.Get() {
		pod, err := pods.Lister().Pods(env.Namespace).Get(name)
		if err == nil && pod.Status.Phase == corev1.PodFailed {
			err = api.CoreV1().Pods(env.Namespace).Delete(ctx, name, metav1.DeleteOptions{})
		}
		if client.IgnoreNotFound(err) != nil {
			queue.AddRateLimited(name)
		}
		queue.Done(name)
	}
	return nil
}

func reapWithManager(mgr manager.Manager, _ podsimtest.Env) error {
	reap := func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		var pod corev1.Pod
		err := mgr.GetClient().Get(ctx, request.NamespacedName, &pod)
		if err == nil && pod.Status.Phase == corev1.PodFailed {
			err = mgr.GetClient().Delete(ctx, &pod)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return builder.ControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(reconcile.Func(reap))
}
