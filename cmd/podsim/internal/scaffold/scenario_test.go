package scaffold_test

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios"
)

type work func(ctx context.Context, c client.Client, disc *unstructured.Unstructured) error

func doNothing(context.Context, client.Client, *unstructured.Unstructured) error { return nil }

func makeConfigMap(ctx context.Context, c client.Client, disc *unstructured.Unstructured) error {
	child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: disc.GetName(), Namespace: disc.GetNamespace(),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(disc, disc.GroupVersionKind())},
	}}
	return client.IgnoreAlreadyExists(c.Create(ctx, child))
}

func makeOrphan(ctx context.Context, c client.Client, disc *unstructured.Unstructured) error {
	orphan := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: disc.GetName(), Namespace: disc.GetNamespace()}}
	return client.IgnoreAlreadyExists(c.Create(ctx, orphan))
}

func holdFinalizer(ctx context.Context, c client.Client, disc *unstructured.Unstructured) error {
	change := controllerutil.AddFinalizer
	if disc.GetDeletionTimestamp() != nil {
		change = controllerutil.RemoveFinalizer
	}
	if !change(disc, "example.com/clean") {
		return nil
	}
	return c.Update(ctx, disc)
}

func setStatus(status string) work {
	return func(ctx context.Context, c client.Client, disc *unstructured.Unstructured) error {
		return c.Status().Patch(ctx, disc, client.RawPatch("application/merge-patch+json", []byte(`{"status":`+status+`}`)))
	}
}

// runWith runs a scenario file with a controller in this process, in place of the draft's.
func runWith(t *testing.T, file string, target *scenarios.Target, do work) *scenarios.Result {
	t.Helper()
	loaded, err := scenarios.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	newDisc := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Disc"}}
	}
	target.Controller = runspec.Controller{Manager: func(mgr ctrl.Manager, _ runspec.Env) error {
		return ctrl.NewControllerManagedBy(mgr).For(newDisc()).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (
			ctrl.Result, error,
		) {
			disc := newDisc()
			if err := mgr.GetClient().Get(ctx, r.NamespacedName, disc); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return ctrl.Result{}, do(ctx, mgr.GetClient(), disc)
		}))
	}}
	loaded[0].Target = target
	return scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
}

func TestTheFirstScenarioFailsOnlyIfTheControllerDoesNothing(t *testing.T) {
	const (
		status    = "status: {type: object, properties: {phase: {type: string}}}"
		defaulted = "status: {type: object, default: {phase: New}, properties: {phase: {type: string}}}"
		writes    = "r.Status().Update(ctx, disc)"
		owns      = "ctrl.SetControllerReference(disc, child, scheme)"
	)
	for name, c := range map[string]struct {
		status, source string
		do             work
		failure        string
	}{
		"nothing":                      {status, "", doNothing, "never fired"},
		"a status that is never set":   {status, writes, doNothing, "was not as expected"},
		"a status that is the default": {defaulted, writes, doNothing, "never fired"},
		"a status":                     {status, writes, setStatus(`{"phase":"Up"}`), ""},
		"a status from unseen code":    {status, "", setStatus(`{"phase":"Up"}`), ""},
		"a finalizer":                  {status, "", holdFinalizer, ""},
		"a child before any status":    {status, writes, makeConfigMap, ""},
		"no phase, and a child":        {"", owns, makeConfigMap, ""},
		"no phase, and no child":       {"", owns, doNothing, "was not as expected"},
		"no phase, and an orphan":      {"", owns, makeOrphan, "was not as expected"},
		"a child":                      {status, "", makeConfigMap, ""},
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, "go.mod", goMod, "main.go", program(c.source), "config/crd.yaml", crd("Disc", c.status))
			target, _ := draft(t, scaffold.Request{})
			result := runWith(t, "podsim/create-and-delete.yaml", target, c.do)
			want := scenarios.Failed
			if c.failure == "" {
				want = scenarios.Passed
			}
			if result.Verdict != want {
				t.Fatal(result)
			}
			says(t, result.String(), c.failure)
		})
	}
}

func TestThePhaseIsFound(t *testing.T) {
	const (
		conditions = "conditions: {type: array, items: {type: object, properties: {type: {type: string}, status: {type: string}}}}"
		reported   = `{"conditions":[{"type":"Other","status":"False"},{"type":"Available","status":"True"},` +
			`{"type":"Succeeded","status":"False"}]}`
	)
	for _, c := range []struct{ fields, column, source, status, want string }{
		{fields: "state: {type: string}", status: `{"state":"up"}`, want: "up"},
		{fields: "step: {type: string}", column: "Job status, jsonPath: .status.step", status: `{"step":"Two"}`, want: "Two"},
		{fields: conditions, source: `const typeAvailableDisc = "Available"`, status: reported, want: "Available"},
		{fields: conditions, column: `A, jsonPath: '.status.conditions[?(@.type=="Succeeded")].status'`, status: reported, want: "Failed"},
	} {
		definition := crd("Disc", "status: {type: object, properties: {"+c.fields+"}}")
		if c.column != "" {
			definition = strings.Replace(definition, "served:",
				"additionalPrinterColumns: [{type: string, name: "+c.column+"}], served:", 1)
		}
		inProject(t, "go.mod", goMod, "main.go", program(c.source), "config/crd.yaml", definition, "s.yaml",
			"{apiVersion: podsim/v1, kind: Scenario, target: podsim/target.yaml, steps: [create, {expect: {phases: ["+c.want+"]}}]}")
		target, _ := draft(t, scaffold.Request{})
		if result := runWith(t, "s.yaml", target, setStatus(c.status)); result.Verdict != scenarios.Passed {
			t.Error(result)
		}
	}
}
