// Package sandbox_test runs the Sandbox controller of sigs.k8s.io/agent-sandbox, unmodified, under podsim.
package sandbox_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	sandboxv1 "sigs.k8s.io/agent-sandbox/api/v1beta1"
	"sigs.k8s.io/agent-sandbox/controllers"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/scenarios/podsimtest"
)

// newSuite joins the rules in target.yaml to the controller, set up as its own main function does.
func newSuite(t *testing.T) podsimtest.Suite {
	target, err := podsimtest.LoadTarget("target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	source, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/agent-sandbox").Output()
	if err != nil {
		t.Fatal(err)
	}
	target.CRDs = []string{filepath.Join(strings.TrimSpace(string(source)), "k8s/crds/agents.x-k8s.io_sandboxes.yaml")}
	target.AddToScheme = sandboxv1.AddToScheme
	target.Controller.ManagerOptions = func() manager.Options {
		return manager.Options{Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject:         map[client.Object]cache.ByObject{&corev1.Pod{}: {Transform: controllers.PodCacheTransform}},
		}}
	}
	target.Controller.Manager = func(mgr manager.Manager, _ podsimtest.Env) error {
		return (&controllers.SandboxReconciler{
			Client: mgr.GetClient(), APIReader: mgr.GetAPIReader(), Scheme: mgr.GetScheme(),
			Recorder: mgr.GetEventRecorder("sandbox-controller"), Tracer: noTracing{}, ClusterDomain: "cluster.local",
		}).SetupWithManager(mgr, 1)
	}
	return podsimtest.Suite{Target: target}
}

// noTracing stands in for the controller's own no-op tracer, whose package is internal.
type noTracing struct{}

func (noTracing) StartSpan(ctx context.Context, _ metav1.Object, _ string, _ map[string]string) (context.Context, func()) {
	return ctx, func() {}
}
func (noTracing) GetTraceContext(context.Context) string              { return "" }
func (noTracing) AddEvent(context.Context, string, map[string]string) {}
func (noTracing) IsRecording(context.Context) bool                    { return false }

func TestScenarios(t *testing.T) { newSuite(t).RunFiles(t, "testdata/scenarios.yaml", "testdata/findings") }

// Each file in testdata/defects is named after the guarantee that the controller breaks in it. See README.md.
func TestKnownDefects(t *testing.T) {
	suite := newSuite(t)
	for _, defect := range suite.MustLoad("testdata/defects") {
		result := suite.Try(t, defect)
		if f := result.Failure; f == nil || f.Violation == nil || f.Violation.Invariant != defect.Name {
			t.Errorf("%s no longer breaks:\n%s", defect.Name, result.Report(""))
		}
	}
}

// The exploration steers round the known defects, so as to find others. The hot loop takes both of the faults avoided here.
func TestExplore(t *testing.T) {
	for _, avoided := range []string{"do/expire", "watch"} {
		t.Run("without "+avoided, func(t *testing.T) {
			suite := newSuite(t)
			suite.Target.Rules.Waive = []string{"suspended-means-no-pod"}
			suite.Target.Exploration.Avoid = []string{avoided}
			suite.Explore(t, podsimtest.ExploreOptions{Runs: 150, Seed: 1})
		})
	}
}
