package taskrun

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// +kubebuilder:rbac:groups=podsim.test,resources=taskruns,verbs=get;list;watch
// +kubebuilder:rbac:groups=podsim.test,resources=taskruns/status;taskruns/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=events,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconciler drives runs. Set Config, then call SetupWithManager.
type Reconciler struct {
	Config Config

	client   client.Client
	live     client.Reader
	recorder events.EventRecorder
}

// SetupWithManager adds the controller to a manager whose scheme has had AddToScheme.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	if err := r.Config.Validate(); err != nil {
		return fmt.Errorf("taskrun configuration: %w", err)
	}
	r.client, r.live, r.recorder = mgr.GetClient(), mgr.GetAPIReader(), mgr.GetEventRecorder("taskrun-controller")
	return builder.ControllerManagedBy(mgr).For(&TaskRun{}).Owns(&corev1.Pod{}).WithOptions(kube.ControllerOptions()).Complete(r)
}

// Reconcile makes one pass over a run. The cache is trusted for progress, for success and for saying
// that there is nothing to do; anything else is decided afresh from live reads.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	seen, err := r.observe(ctx, r.client, req.NamespacedName)
	if err != nil || seen.run == nil {
		return reconcile.Result{}, err
	}
	if d := derive(seen, r.Config); d.routine() {
		if result, err := r.carryOut(ctx, d); !apierrors.IsConflict(err) {
			return result, err
		}
	}
	if seen, err = r.observe(ctx, r.live, req.NamespacedName); err != nil || seen.run == nil {
		return reconcile.Result{}, err
	}
	var retry error
	if derive(seen, r.Config).needsPod() {
		retry = r.createPod(ctx, &seen)
	}
	d := derive(seen, r.Config)
	d.alarm.Set(seen.now.Add(kube.Recheck))
	result, err := r.carryOut(ctx, d)
	if err == nil && retry != nil {
		return reconcile.Result{}, retry
	}
	return result, err
}

// observe leaves out a run that is being deleted, whose pod is the garbage collector's business.
func (r *Reconciler) observe(ctx context.Context, from client.Reader, key client.ObjectKey) (observation, error) {
	run, err := kube.Find[TaskRun](ctx, from, key)
	if run == nil || run.DeletionTimestamp != nil {
		return observation{}, err
	}
	seen := observation{run: run}
	pod, err := kube.Find[corev1.Pod](ctx, from, client.ObjectKey{Namespace: run.Namespace, Name: podName(run)})
	if err != nil {
		return seen, fmt.Errorf("read the run's pod: %w", err)
	}
	if pod != nil && (pod.UID == run.Status.PodUID || run.Status.PodUID == "" && metav1.IsControlledBy(pod, run)) {
		seen.pod = pod
	}
	if seen.pod != nil && !run.Done() && showsAnEnd(seen.pod) {
		var list corev1.EventList
		ofPod := client.MatchingFields{"involvedObject.uid": string(pod.UID)}
		if err := r.live.List(ctx, &list, client.InNamespace(run.Namespace), ofPod); err != nil {
			return seen, fmt.Errorf("read the pod's events: %w", err)
		}
		seen.events = list.Items
	}
	seen.now = time.Now()
	return seen, nil
}

func showsAnEnd(pod *corev1.Pod) bool {
	return podstatus.Ended(pod) || slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return isStep(c.Name) && podstatus.Termination(c) != nil
	})
}

// createPod adds the new pod to seen, or why there is none. An error is worth another try.
func (r *Reconciler) createPod(ctx context.Context, seen *observation) error {
	if i := slices.IndexFunc(seen.run.Spec.Sidecars, func(s Sidecar) bool { return isStep(s.Name) }); i >= 0 {
		seen.refusal = new(failure(ReasonPodCreationFailed, "the name of sidecar %q must not begin with %q",
			seen.run.Spec.Sidecars[i].Name, StepPrefix))
		return nil
	}
	pod := newPod(seen.run, r.Config)
	switch err := r.client.Create(ctx, pod); {
	case err == nil:
		seen.pod = pod
	case apierrors.IsAlreadyExists(err): // An earlier run of this name still has its pod.
		seen.refusal = new(ongoing(ReasonPending, fmt.Sprintf("waiting for another pod named %q to go", pod.Name)))
	case apierrors.IsInvalid(err):
		seen.refusal = new(failure(ReasonPodCreationFailed, "%v", err))
	case apierrors.IsForbidden(err): // A quota, most often, which may yet make room.
		seen.refusal = new(ongoing(ReasonPending, err.Error()))
	default:
		return fmt.Errorf("create the pod: %w", err)
	}
	return nil
}

// carryOut writes the status first, so that the pod is never touched for a reason that was not saved.
func (r *Reconciler) carryOut(ctx context.Context, d *derivation) (reconcile.Result, error) {
	if !equality.Semantic.DeepEqual(d.run.Status, d.next.Status) {
		if err := r.client.Status().Update(ctx, d.next); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(fmt.Errorf("write the status: %w", err))
		}
		r.announce(ctx, d.run, d.next)
	}
	if err := r.act(ctx, d); err != nil {
		return reconcile.Result{}, err
	}
	return d.alarm.Result(time.Now()), nil
}

func (r *Reconciler) act(ctx context.Context, d *derivation) error {
	switch d.action() {
	case startSteps:
		return kube.Edit(ctx, r.client, d.pod, func() { metav1.SetMetaDataAnnotation(&d.pod.ObjectMeta, ReadyAnnotation, "true") })
	case stopContainers:
		return r.stopContainers(ctx, d)
	case deletePod:
		return kube.Delete(ctx, r.client, d.pod)
	default:
		return nil
	}
}

func (r *Reconciler) stopContainers(ctx context.Context, d *derivation) error {
	err := kube.Edit(ctx, r.client, d.pod, func() {
		for _, c := range unstopped(d.pod, r.Config.NopImage) {
			c.Image = r.Config.NopImage
		}
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("stop the containers: %w", err)
	}
	return nil
}
