package podsimtest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim/trace"
)

const crashBeforeRecording = `
steps:
  - create: {}
  - expect: {cel: has(outside.cloud)}
  - controller: crash
  - expect: {cel: has(object.data)}
  - delete: {}
  - expect: {absent: true}
  - expect: {cel: outside.cloud.created == 1 && size(outside.cloud.disks) == 0}
`

func wantBroken(t *testing.T, result *scenarios.Result, invariant string) {
	t.Helper()
	if f := result.Failure; f == nil || f.Violation == nil || f.Violation.Invariant != invariant {
		t.Fatalf("%s is not broken:\n%s", invariant, result.Report(""))
	}
}

func encoded(t *testing.T, result *scenarios.Result) string {
	t.Helper()
	var file bytes.Buffer
	if err := result.Trace.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestACrashLeaksADisk(t *testing.T) {
	leaky := diskSuite(false, 0)
	result := leaky.Try(t, leaky.Parse(t, crashBeforeRecording))
	wantBroken(t, result, "one-disk")
	live := result.Failure.Violation
	if live.Entry.Object.String() != "OutsideState/cloud" || live.Entry.Actor != trace.ActorController {
		t.Errorf("it broke later than at the change to the cloud: %v", live)
	}

	stored, err := trace.Read("run.jsonl", strings.NewReader(encoded(t, result)))
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range []podsimtest.Check{oneDisk, podsimtest.MustCEL("!has(outside.cloud) || size(outside.cloud.disks) <= 1")} {
		rules := podsimtest.Rules{Invariants: []podsimtest.Invariant{{Name: "one-disk", Always: check}}}
		if found := properties.Violations(rules, leaky.Target.Kind(), stored); len(found) != 1 || found[0].Index != live.Index {
			t.Errorf("the stored trace breaks %v, and the run broke %v", found, live)
		}
	}

	fixed := diskSuite(true, 0)
	fixed.Run(t, fixed.Parse(t, crashBeforeRecording))
}

func TestExplorationFindsTheLeak(t *testing.T) {
	const latency = 3 * time.Second
	options := podsimtest.ExploreOptions{Runs: 200, Seed: 1, Out: t.TempDir()}
	message := failureOf(t, func(t podsimtest.T) { diskSuite(false, latency).Explore(t, options) })
	if !strings.Contains(message, "broke one-disk") || !strings.Contains(message, "controller: ") {
		t.Errorf("no end of the controller broke one-disk:\n%s", message)
	}
	diskSuite(true, latency).Explore(t, options)
}

func TestOutsideStateOnEnvtest(t *testing.T) {
	backend := podsimtest.Envtest(podsimtest.EnvtestOptions{})
	t.Cleanup(func() {
		if err := backend.Close(); err != nil {
			t.Error(err)
		}
	})
	for i, fixed := range []bool{false, true, true} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			suite := diskSuite(fixed, 3*time.Second)
			suite.Backend = backend
			if scenario := suite.Parse(t, crashBeforeRecording); fixed {
				suite.Run(t, scenario)
			} else {
				wantBroken(t, suite.Try(t, scenario), "one-disk")
			}
		})
	}
}

func TestASoakTakesOutsideStateForNoLeftover(t *testing.T) {
	report, err := soak.Run(t.Context(), diskSuite(true, 0).Target, soak.Options{Duration: 4 * time.Minute, Objects: 2, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if report.Result.Verdict != scenarios.Passed {
		t.Error(report.Result.Report(""))
	}
}

var counter = podsimtest.Outside[int]{Name: "counter"}

func increment(n *int) error { *n++; return nil }

// onEachPass returns a suite whose controller calls pass for each ConfigMap, and again after the time that it returns.
func onEachPass(pass func(context.Context, podsimtest.Env, client.Client, *corev1.ConfigMap) (time.Duration, error)) podsimtest.Suite {
	setUp := func(mgr manager.Manager, env podsimtest.Env) error {
		r := reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			var claim corev1.ConfigMap
			if err := mgr.GetClient().Get(ctx, request.NamespacedName, &claim); err != nil {
				return reconcile.Result{}, client.IgnoreNotFound(err)
			}
			after, err := pass(ctx, env, mgr.GetClient(), &claim)
			return reconcile.Result{RequeueAfter: after}, err
		})
		return builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(r)
	}
	return podsimtest.Suite{Target: &podsimtest.Target{Sample: claimSample, Controller: podsimtest.Controller{Manager: setUp}}}
}

func TestACrashedControllerChangesNothing(t *testing.T) {
	var errs []error
	suite := onEachPass(func(_ context.Context, env podsimtest.Env, _ client.Client, _ *corev1.ConfigMap) (time.Duration, error) {
		time.Sleep(10 * time.Second)
		errs = append(errs, counter.Update(env, increment))
		return 0, nil
	})
	suite.Run(t, suite.Parse(t, `
		steps:
			- create: {}
			- never: {cel: has(outside.counter) && outside.counter > 1}
			- wait: 5s
			- controller: crash
			- expect: {cel: outside.counter == 1}
	`))
	if len(errs) != 2 || !errors.Is(errs[0], context.Canceled) || errs[1] != nil {
		t.Errorf("the updates returned %v, want a failure and then a success", errs)
	}
}

func TestParallelUpdatesAreAtomicAndReplay(t *testing.T) {
	order := podsimtest.Outside[[]int]{Name: "order"}
	suite := onEachPass(func(_ context.Context, env podsimtest.Env, _ client.Client, _ *corev1.ConfigMap) (time.Duration, error) {
		var calls sync.WaitGroup
		errs := make([]error, 8)
		for i := range errs {
			calls.Go(func() { errs[i] = order.Update(env, func(o *[]int) error { *o = append(*o, i); return nil }) })
		}
		calls.Wait()
		return 0, errors.Join(errs...)
	})
	scenario := suite.Parse(t, "steps: [create, expect: {cel: 'outside.order.sort() == lists.range(8)'}]")
	first := encoded(t, suite.Run(t, scenario))
	for range 20 {
		if again := encoded(t, suite.Run(t, scenario)); again != first {
			t.Fatalf("one seed gave two traces:\n%s\n%s", first, again)
		}
	}
}

func TestTheFakesWritesNeitherHideNorMakeEndlessWrites(t *testing.T) {
	for _, writes := range []bool{false, true} {
		suite := onEachPass(func(ctx context.Context, env podsimtest.Env, c client.Client, claim *corev1.ConfigMap) (time.Duration, error) {
			if err := counter.Update(env, increment); err != nil || !writes {
				return time.Minute, err
			}
			claim.Data = map[string]string{"minute": time.Now().Format("15:04")}
			return time.Minute, c.Update(ctx, claim)
		})
		if scenario := suite.Parse(t, "steps: [create, expect: {cel: outside.counter > 0}]"); writes {
			wantBroken(t, suite.Try(t, scenario), properties.GoesQuiet)
		} else {
			suite.Run(t, scenario)
		}
	}
}

func TestTheFakesWritesAreNoRequests(t *testing.T) {
	run := func(ctx context.Context, _ *rest.Config, env podsimtest.Env) error {
		err := counter.Update(env, increment)
		<-ctx.Done()
		return err
	}
	suite := podsimtest.Suite{Target: &podsimtest.Target{Sample: claimSample, Controller: podsimtest.Controller{Run: run}}}
	result := suite.Try(t, suite.Parse(t, "steps: [create, expect: {cel: outside.counter == 1}]"))
	if result.Failure == nil || !strings.Contains(result.Failure.Summary, "never made a request") {
		t.Error(result.Report(""))
	}
}

func TestAnActionChangesTheStateWithoutWakingTheController(t *testing.T) {
	passes, refusal := 0, errors.New("no")
	suite := onEachPass(func(context.Context, podsimtest.Env, client.Client, *corev1.ConfigMap) (time.Duration, error) {
		passes++
		return 0, nil
	})
	count := func(_ context.Context, env podsimtest.Env, _ *podsimtest.Object, _ map[string]string) error {
		if err := counter.Update(env, func(n *int) error { *n = 100; return refusal }); !errors.Is(err, refusal) {
			t.Errorf("a refused update returned %v", err)
		}
		return errors.Join(counter.Update(env, increment), counter.Update(env, func(*int) error { return nil }))
	}
	suite.Target.Actions = map[string]podsimtest.Action{"count": {Run: count}}
	result := suite.Run(t, suite.Parse(t, "steps: [create, wait: 1s, do: count, do: count, expect: {cel: outside.counter == 2}]"))
	if changes := strings.Count(encoded(t, result), `"OutsideState"`); changes != 2 || passes != 1 {
		t.Errorf("there were %d changes and %d passes, want 2 and 1", changes, passes)
	}
}

func TestMisusedOutsideStateIsRefused(t *testing.T) {
	type disk struct{ owner string }
	type account struct {
		Since time.Time
		Disks map[string]*disk
	}
	got := map[string]error{}
	suite := onEachPass(func(_ context.Context, env podsimtest.Env, _ client.Client, _ *corev1.ConfigMap) (time.Duration, error) {
		got["the field owner"] = podsimtest.Outside[account]{Name: "a"}.Update(env, func(a *account) error {
			a.Disks = map[string]*disk{"1": {owner: "me"}}
			return nil
		})
		got["needs a Name"] = podsimtest.Outside[int]{}.Update(env, increment)
		got["not one that podsim gave"] = counter.Update(podsimtest.Env{}, increment)
		err := counter.Update(env, increment)
		_, got["cannot unmarshal"] = podsimtest.Outside[string](counter).Get(env)
		return 0, err
	})
	suite.Run(t, suite.Parse(t, "steps: [create, expect: {cel: size(outside) == 1}]"))
	for want, err := range got {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
