package checks_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/scenario/checks"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A design is a controller unlike tasks. Its client has no cache, and it watches only its subjects.
type design func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error)

func (d design) scenario(t *testing.T, check, steps string) *scenarios.Scenario {
	t.Helper()
	target := target(sound)
	if strings.Contains(steps, "generateName") {
		target.Sample["metadata"] = map[string]any{"generateName": "a-"}
	}
	target.Controller = sim.Controller{Manager: func(mgr ctrl.Manager, _ sim.Env) error {
		c, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
		if err != nil {
			return err
		}
		builder := ctrl.NewControllerManagedBy(mgr).For(blank())
		return builder.Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			task := blank()
			if err := c.Get(ctx, req.NamespacedName, task); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return d(ctx, c, task)
		}))
	}}
	text := fmt.Sprintf("apiVersion: podsim/v1\nkind: Scenario\nchecks: [%s]\nsteps: [%s]\n", check, steps)
	loaded, err := scenarios.Loader{Default: target, FS: fstest.MapFS{"s.yaml": {Data: []byte(text)}}}.Load("s.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return loaded[0]
}

// expect wants a failure that says something, or a pass if that is "".
func (d design) expect(t *testing.T, check, steps, says string) {
	t.Helper()
	r := scenarios.Run(t.Context(), d.scenario(t, check, steps), scenarios.RunOptions{})
	if passed := r.Verdict == scenarios.Passed; passed != (says == "") || !passed && !strings.Contains(r.Failure.Summary, says) {
		t.Errorf("want %q, got:\n%s", says, r.Report(""))
	}
}

func childOf(task *unstructured.Unstructured, name string) metav1.ObjectMeta {
	owner := metav1.NewControllerRef(task, task.GroupVersionKind())
	return metav1.ObjectMeta{Namespace: task.GetNamespace(), Name: name, OwnerReferences: []metav1.OwnerReference{*owner}}
}

func runsOnce() corev1.PodSpec {
	return corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app", Image: "app:1"}}}
}

// copiesImage keeps the image under a key of a ConfigMap, and does not retry an update.
func copiesImage(name, key string) design {
	return func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		image, _, _ := unstructured.NestedString(task.Object, "spec", "image")
		config := &corev1.ConfigMap{ObjectMeta: childOf(task, name), Data: map[string]string{key: image + task.GetLabels()["tag"]}}
		if c.Create(ctx, config.DeepCopy()) != nil {
			_ = c.Update(ctx, config)
		}
		return ctrl.Result{}, nil
	}
}

const lostUpdate = "{create: {}}, {wait: 5s}, {api: {verb: update, resource: configmaps}}, " +
	"{patch: {merge: {metadata: {labels: {tag: new}}}}}, {wait: 5s}"

func TestFieldsAreComparedWhateverOrdinaryNameTheyHave(t *testing.T) {
	copiesImage("s3", "image").expect(t, "same-outcome", lostUpdate, "data.image ends as")
	copiesImage("config", "format").expect(t, "same-outcome", lostUpdate, "data.format ends as")
}

func TestAnEditThatHadNoEffectIsAnotherStateOfRest(t *testing.T) {
	checker, d := checks.New(runner.Options{}), copiesImage("config", "image")
	for _, c := range []struct {
		steps string
		want  scenarios.Verdict
	}{{"{create: {}}", scenarios.Passed}, {lostUpdate, scenarios.Failed}} {
		if r, _ := checker.Run(t.Context(), d.scenario(t, "no-missed-wakeup", c.steps), runner.Hooks{}); r.Verdict != c.want {
			t.Error(r.Report(""))
		}
	}
}

func TestAChildMayHaveARandomName(t *testing.T) {
	design(func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		var all corev1.ConfigMapList
		if err := c.List(ctx, &all, client.HasLabels{"mine"}); err != nil || len(all.Items) > 0 {
			return ctrl.Result{}, err
		}
		config := &corev1.ConfigMap{ObjectMeta: childOf(task, "config-"+rand.String(5)), Data: map[string]string{"port": "80"}}
		config.Labels = map[string]string{"mine": "yes"}
		return ctrl.Result{}, c.Create(ctx, config)
	}).expect(t, "same-outcome", "{api: {verb: create, resource: configmaps}}, {create: {}}, {wait: 10s}", "")
}

func TestPodsWithNoOwnerAreNotHeldAgainstANamesake(t *testing.T) {
	design(func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: task.GetNamespace(), Name: string(task.GetUID())}, Spec: runsOnce()}
		if task.GetDeletionTimestamp() != nil {
			if err := c.Delete(ctx, pod); client.IgnoreNotFound(err) != nil {
				return ctrl.Result{}, err
			}
			task.SetFinalizers(nil)
			return ctrl.Result{}, c.Update(ctx, task)
		}
		task.SetFinalizers([]string{"test.podsim.test/pod"})
		if err := c.Update(ctx, task); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, pod))
	}).expect(t, "ignores-namesakes", running+"{delete: {}}, {wait: 1m}, {create: {}}", "")
}

func TestReadinessThatComesBeforeAJobSaysNothingOfItsPods(t *testing.T) {
	design(func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		task.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": "True"}}}
		if err := c.Status().Update(ctx, task); err != nil {
			return ctrl.Result{}, err
		}
		job := &batchv1.Job{ObjectMeta: childOf(task, "first"), Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: runsOnce()}}}
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, job))
	}).expect(t, "notices-dead-pods", running+"{exit: {code: 0}}", "")
}

func TestWhatIsMadeNowAndThenIsNoMissedWakeup(t *testing.T) {
	design(func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		age := time.Since(task.GetCreationTimestamp().Time)
		lock, next := &corev1.ConfigMap{ObjectMeta: childOf(task, "lock")}, ctrl.Result{RequeueAfter: time.Minute}
		if age > 21*time.Minute && age < 26*time.Minute {
			return next, client.IgnoreAlreadyExists(c.Create(ctx, lock))
		}
		return next, client.IgnoreNotFound(c.Delete(ctx, lock))
	}).expect(t, "no-missed-wakeup", "{create: {}}", "")
}

// availableOnce says so when its Deployment first is, and never looks again.
func availableOnce(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
	app := &appsv1.Deployment{ObjectMeta: childOf(task, "app")}
	_, err := ctrl.CreateOrUpdate(ctx, c, app, func() error {
		labels := map[string]string{"app": "a"}
		app.Spec.Selector, app.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
		app.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: fmt.Sprint("app:", task.GetGeneration())}}
		return nil
	})
	if err != nil || app.Status.ReadyReplicas == 0 {
		pause := max(100*time.Millisecond, time.Since(task.GetCreationTimestamp().Time)-10*time.Second)
		return ctrl.Result{RequeueAfter: pause}, client.IgnoreNotFound(err)
	}
	task.Object["status"] = map[string]any{"phase": "Available"}
	return ctrl.Result{}, c.Status().Update(ctx, task)
}

func TestTheExtraPodOfARolloutIsNotMissed(t *testing.T) {
	design(availableOnce).expect(t, "notices-dead-pods", "{create: {}}, {wait: 1s}, {patch: {merge: {spec: {image: other}}}}", "")
}

func TestExplorationKeepsADeploymentsPodsAwayForLongEnough(t *testing.T) {
	target := design(availableOnce).scenario(t, "", "{create: {}}").Target
	target.Exploration.Avoid = []string{"api", "watch", "controller", "create", "exit", "kill", "oomKill", "evict", "pods", "delete/owned"}
	summary, err := campaign.Run(t.Context(), campaign.Options{
		Start: campaign.InProcess(explorer.New(target, explorer.Options{})), Workers: 1,
		Scope: campaign.Scope{FirstSeed: 1, Runs: 56}, FailFast: true,
	})
	if err != nil || len(summary.Findings) != 1 || summary.Findings[0].String() != "notices-dead-pods after delete and node/cordon" {
		t.Errorf("%v:\n%s", err, summary.Text(target))
	}
}

func TestASubjectWithAGeneratedNameIsFoundUnderOtherSeeds(t *testing.T) {
	design(func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		if task.Object["status"] != nil {
			return ctrl.Result{}, nil
		}
		task.Object["status"] = map[string]any{"pin": int64(rand.IntnRange(1, 10000))}
		return ctrl.Result{}, c.Status().Update(ctx, task)
	}).expect(t, "same-outcome", "{api: {verb: update, resource: tasks/status}}, {create: {metadata: {generateName: a-}}}, {wait: 5s}", "")
}

// failsAs reports that its pod has failed by one of two conditions, according to whether it had seen the pod run.
func failsAs(seen, unseen string) design {
	return func(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
		pod, next := &corev1.Pod{ObjectMeta: childOf(task, "a"), Spec: runsOnce()}, ctrl.Result{RequeueAfter: time.Second}
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return next, c.Create(ctx, pod)
		}
		switch phase, _, _ := unstructured.NestedString(task.Object, "status", "phase"); {
		case phase == "Stopped":
			return ctrl.Result{}, nil
		case pod.Status.Phase == corev1.PodFailed:
			says := map[bool]string{true: seen, false: unseen}[phase == "Running"]
			task.Object["status"] = map[string]any{"phase": "Stopped", "conditions": []any{map[string]any{"type": says, "status": "True"}}}
		default:
			task.Object["status"] = map[string]any{"phase": string(pod.Status.Phase)}
		}
		return next, c.Status().Update(ctx, task)
	}
}

func TestALateControllerMayNameAFailureOtherwiseButMustReportIt(t *testing.T) {
	const steps = "{controller: {action: stop, after: {verb: create, resource: pods}}}, " + running + "{exit: {code: 1}}, {wait: 5s}"
	failsAs("RunFailed", "StartFailed").expect(t, "same-outcome", steps, "")
	failsAs("RunFailed", "Ended").expect(t, "same-outcome", steps, "RunFailed ends as unset")
}

// startsOver takes a while over a create that failed, and then removes whatever it left and makes it again.
func startsOver(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
	config := &corev1.ConfigMap{ObjectMeta: childOf(task, "config")}
	if task.GetDeletionTimestamp() != nil || client.IgnoreAlreadyExists(c.Create(ctx, config.DeepCopy())) == nil {
		return ctrl.Result{}, nil
	}
	time.Sleep(2 * time.Second)
	if err := c.Delete(ctx, config.DeepCopy()); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, c.Create(ctx, config)
}

func TestWhatIsMadeForASubjectThatHasJustGoneIsNotCounted(t *testing.T) {
	const lost = "{api: {verb: create, resource: configmaps, fault: lostResponse}}, {create: {}}, "
	design(startsOver).expect(t, "same-outcome", lost+"{wait: 1s}, {delete: {}}, {wait: 5s}", "")
	design(startsOver).expect(t, "same-outcome", lost+"{wait: 5s}", "ConfigMap objects created ends as 2, not 1")
}

// startsOverBesideClaim has another object as well, whose finalizer keeps a foreground deletion waiting for ten seconds.
func startsOverBesideClaim(ctx context.Context, c client.Client, task *unstructured.Unstructured) (ctrl.Result, error) {
	claim := &corev1.Secret{ObjectMeta: childOf(task, "claim")}
	if task.GetDeletionTimestamp() != nil {
		time.Sleep(10 * time.Second)
		release := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
		return ctrl.Result{}, client.IgnoreNotFound(c.Patch(ctx, claim, release))
	}
	claim.Finalizers = []string{"test.podsim.test/claim"}
	if err := c.Create(ctx, claim); client.IgnoreAlreadyExists(err) != nil {
		return ctrl.Result{}, err
	}
	return startsOver(ctx, c, task)
}

func TestWhatIsMadeDuringAForegroundDeletionIsNotCounted(t *testing.T) {
	design(startsOverBesideClaim).expect(t, "same-outcome", "{api: {verb: create, resource: configmaps, fault: lostResponse}}, "+
		"{create: {}}, {wait: 1s}, {delete: {propagation: foreground}}, {wait: 1m}", "")
}
