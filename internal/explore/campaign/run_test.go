package campaign_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// podTarget is a bare pod, with a controller that does nothing but show its flaw when a pod has failed.
func podTarget(flaw string) *scenarios.Target {
	target := &scenarios.Target{
		Name: "pod", Settle: time.Minute,
		Sample: scenarios.Fields{
			"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "a"},
			"spec": map[string]any{"restartPolicy": "Never", "containers": []any{map[string]any{"name": "app", "image": "app:1"}}},
		},
		Controller: sim.Controller{Manager: func(mgr manager.Manager, _ sim.Env) error {
			return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(reconcile.AsReconciler(mgr.GetClient(), flawed(flaw)))
		}},
	}
	if flaw == "invariants" {
		target.Rules.Invariants = []properties.Invariant{
			{Name: "never-fails", Always: properties.MustCEL("phase != 'Failed'")},
			{Name: "never-succeeds", Always: properties.MustCEL("phase != 'Succeeded' || has(object.metadata.deletionTimestamp)")},
		}
		// So each has one cause.
		target.Exploration.Avoid = strings.Fields("kill oomKill loseContainer evict delete patch node pods create")
	}
	return target
}

type flawed string

func (f flawed) Reconcile(_ context.Context, pod *corev1.Pod) (reconcile.Result, error) {
	switch {
	case pod.Status.Phase != corev1.PodFailed:
	case f == "panic":
		go func() { panic("out of the blue") }()
	case f == "killed":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
	case f == "spin":
		for spins := 0; spins >= 0; spins++ {
			_ = spins
		}
	}
	return reconcile.Result{}, nil
}

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "worker" {
		m.Run()
	} else if err := campaign.Serve(context.Background(), podTarget(os.Args[2]), explorer.Options{}, os.Stdin); err != nil {
		panic(err)
	}
}

func options(t *testing.T, flaw string, runs int) campaign.Options {
	return campaign.Options{
		Start: campaign.Process([]string{"worker", flaw}, []string{campaign.OneCore}), Workers: 2,
		Scope: campaign.Scope{Target: "pod", FirstSeed: 1, Runs: runs},
		Out:   t.TempDir(), Progress: io.Discard, Found: func(campaign.Finding) {},
	}
}

func run(t *testing.T, o campaign.Options) *campaign.Summary {
	t.Helper()
	summary, err := campaign.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func filesIn(t *testing.T, folder string) string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func TestShardsAddUpToTheWholeAndEachViolationComesOnce(t *testing.T) {
	o := options(t, "invariants", 60) // too few for a run to depend on another
	whole := run(t, o)
	const files = "never-fails.yaml never-succeeds.yaml"
	if got := filesIn(t, o.Out); got != files || whole.Coverage.Runs != 60 || whole.Broken["never-fails"] < 2 {
		t.Fatalf("%d runs broke %v, and left %s", whole.Coverage.Runs, whole.Broken, got)
	}

	var log strings.Builder
	for _, index := range []int{2, 0, 1, 0} { // one was run twice
		o.Shard, o.Out = campaign.Shard{Index: index, Count: 3}, t.TempDir()
		fmt.Fprintf(&log, "other output\n[pod/shard-%d] %s", index, run(t, o).Line())
	}
	tries, err := campaign.Read("log", strings.NewReader(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	merged, err := campaign.Merge(tries)
	if err != nil || !reflect.DeepEqual(merged.Coverage, whole.Coverage) || !reflect.DeepEqual(merged.Broken, whole.Broken) {
		t.Fatalf("the shards give %+v and %v, %v\nand the whole %+v and %v",
			merged.Coverage, merged.Broken, err, whole.Coverage, whole.Broken)
	}
	out := t.TempDir()
	if err := merged.Move(out, "pod"); err != nil || filesIn(t, out) != files {
		t.Errorf("merged: %s, %v", filesIn(t, out), err)
	}

	tries[0].Interrupted = true
	partial, err := campaign.Merge(tries)
	if err == nil || !strings.Contains(err.Error(), "not finished: [2]") || len(partial.Findings) != 2 {
		t.Errorf("with an unfinished shard: %v", err)
	}
	tries[0].FirstSeed++
	if _, err := campaign.Merge(tries); err == nil || !strings.Contains(err.Error(), "not shards of one exploration") {
		t.Errorf("with a stranger: %v", err)
	}
}

func TestADamagedSummaryIsRefusedWithItsLine(t *testing.T) {
	_, err := campaign.Read("log", strings.NewReader("hello\n"+`{"format":"podsim/v1 exploration","target":"po`))
	if err == nil || !strings.HasPrefix(err.Error(), "log:2: the summary is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptKeepsWhatWasFound(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	o := options(t, "invariants", 1_000_000)
	o.Found = func(campaign.Finding) { interrupt() }
	summary, err := campaign.Run(ctx, o)
	if err != nil || !summary.Interrupted || len(summary.Findings) == 0 || !strings.Contains(filesIn(t, o.Out), summary.Findings[0].Name) {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestAPanicInAGoroutineIsAFindingAndTheRestGoesOn(t *testing.T) {
	summary := run(t, options(t, "panic", 30))
	if len(summary.Findings) != 1 || summary.Coverage.Runs != 30 {
		t.Fatalf("got %+v", summary)
	}
	if found := summary.Findings[0]; found.Invariant != properties.NoPanic || !strings.Contains(found.Report, "out of the blue") ||
		!strings.Contains(found.Scenario, "create:") {
		t.Errorf("got %+v", found)
	}
}

func TestASpinIsDiagnosedAndEndsTheCampaign(t *testing.T) {
	o := options(t, "spin", 1_000_000)
	o.Workers = 1
	summary := run(t, o)
	if len(summary.Findings) != 1 || summary.Findings[0].Invariant != properties.NoHang ||
		!strings.Contains(summary.Findings[0].Report, "run_test.go") {
		t.Errorf("got %+v", summary)
	}
}
