package checks_test

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A habit is one way in which a tasks controller differs from the usual. Most are flaws.
type habit string

const (
	sound          habit = ""
	polls          habit = "polls every ten minutes, and watches no pod"
	schedules      habit = "has a CronJob beside its pod"
	sleeps         habit = "watches no pod"
	givesUp        habit = "fails the task if it cannot create the pod"
	randomNames    habit = "gives the pod a random name"
	limitFirst     habit = "looks at its time limit before the pod"
	ignoresEnds    habit = "keeps its phase when the pod has failed"
	trustsExitCode habit = "goes by the exit code alone"
	forgets        habit = "makes a pod whenever there is none"
	keepsFailure   habit = "never clears PullFailure"
	adopts         habit = "takes any pod of its name for its own"
)

const startLimit = 3 * time.Minute

// target has no rules. A task runs one pod once, which must start in time, unless it is cancelled first.
func target(h habit) *scenarios.Target {
	t := onepod.Target(onepod.Flaws{})
	t.Rules, t.Settle = properties.Rules{}, 0
	t.Controller = sim.Controller{Manager: func(mgr ctrl.Manager, _ sim.Env) error {
		builder := ctrl.NewControllerManagedBy(mgr).For(blank())
		if h != polls && h != sleeps {
			builder = builder.Owns(&corev1.Pod{})
		}
		return builder.Complete(&tasks{Client: mgr.GetClient(), live: mgr.GetAPIReader(), habit: h})
	}}
	return t
}

func blank() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "test.podsim.test/v1", "kind": "Task"}}
}

type tasks struct {
	client.Client
	live  client.Reader
	habit habit
}

func (r *tasks) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	task := blank()
	if err := r.live.Get(ctx, req.NamespacedName, task); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := task.DeepCopy()
	status, _ := task.Object["status"].(map[string]any)
	if status == nil {
		status = map[string]any{"phase": "Pending", "token": rand.String(5), "since": time.Now().Format(time.RFC3339Nano)}
		task.Object["status"] = status
	}
	if r.habit == schedules {
		if err := r.schedule(ctx, task); client.IgnoreAlreadyExists(err) != nil {
			return ctrl.Result{}, err
		}
	}
	err := r.advance(ctx, task, status)
	if err != nil {
		attempts, _ := status["attempts"].(int64)
		status["attempts"], status["trouble"] = attempts+1, "CannotCreate"
	}
	if err := r.Status().Patch(ctx, task, client.MergeFrom(before)); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case r.habit == polls:
		return ctrl.Result{RequeueAfter: 10 * time.Minute}, nil
	case status["phase"] == "Pending":
		return ctrl.Result{RequeueAfter: 5 * time.Second}, nil
	}
	return ctrl.Result{}, nil
}

func (r *tasks) advance(ctx context.Context, task *unstructured.Unstructured, status map[string]any) error {
	var pods corev1.PodList
	reader := r.live
	if r.habit == randomNames {
		reader = r.Client
	}
	if err := reader.List(ctx, &pods, client.InNamespace(task.GetNamespace())); err != nil {
		return err
	}
	var pod *corev1.Pod
	for i := range pods.Items {
		if metav1.IsControlledBy(&pods.Items[i], task) || r.habit == adopts {
			pod = &pods.Items[i]
		}
	}
	if pod == nil && r.habit == forgets {
		status["phase"] = "Pending"
	}
	phase := status["phase"]
	late := phase == "Pending" && r.habit != forgets && time.Since(task.GetCreationTimestamp().Time) > startLimit
	switch {
	case phase != "Pending" && phase != "Running":
	case late && (r.habit == limitFirst || pod == nil || pod.Status.Phase == corev1.PodPending):
		status["phase"] = "TooSlow"
	case pod != nil && pod.Status.Phase != corev1.PodPending && pod.Status.Phase != corev1.PodRunning:
		status["phase"] = r.verdict(pod)
	case task.GetLabels()["cancelled"] != "":
		status["phase"] = "Cancelled"
	case pod == nil && phase == "Running":
		status["phase"] = "Failed"
	case pod == nil:
		return r.create(ctx, task, status)
	default:
		status["phase"] = string(pod.Status.Phase)
		r.notePulls(pod, status)
	}
	return nil
}

func (r *tasks) schedule(ctx context.Context, task *unstructured.Unstructured) error {
	backups := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{
		Namespace: task.GetNamespace(), Name: "backup",
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(task, task.GroupVersionKind())},
	}}
	backups.Spec.Schedule = "*/7 * * * *"
	backups.Spec.JobTemplate.Spec.BackoffLimit = new(int32(0))
	backups.Spec.JobTemplate.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "backup", Image: "backup"}},
	}
	return r.Create(ctx, backups)
}

func (r *tasks) verdict(pod *corev1.Pod) string {
	for _, c := range pod.Status.ContainerStatuses {
		if end := c.State.Terminated; end != nil && end.ExitCode == 0 && (end.Reason != "OOMKilled" || r.habit == trustsExitCode) {
			return "Succeeded"
		}
	}
	if r.habit == ignoresEnds {
		return "Running"
	}
	return "Failed"
}

func (r *tasks) notePulls(pod *corev1.Pod, status map[string]any) {
	for _, c := range pod.Status.ContainerStatuses {
		if c.State.Waiting != nil && c.State.Waiting.Reason == "ErrImagePull" {
			status["conditions"] = []any{map[string]any{"type": "PullFailure", "status": "True"}}
		} else if c.Ready && r.habit != keepsFailure {
			delete(status, "conditions")
		}
	}
}

func (r *tasks) create(ctx context.Context, task *unstructured.Unstructured, status map[string]any) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: task.GetNamespace(), Name: task.GetName(),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(task, task.GroupVersionKind())},
		},
		Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
	}
	if r.habit == randomNames {
		pod.Name, pod.GenerateName = "", "task-"
	}
	err := r.Create(ctx, pod)
	if r.habit == givesUp && err != nil {
		status["phase"] = "Failed"
	}
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
