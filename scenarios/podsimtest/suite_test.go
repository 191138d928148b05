package podsimtest_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/scenarios/podsimtest"
)

func reaper(controller podsimtest.Controller) podsimtest.Suite {
	return podsimtest.Suite{Target: &podsimtest.Target{Controller: controller, Sample: podsimtest.MustSample("testdata/pod.yaml")}}
}

func TestAManager(t *testing.T) {
	reaper(podsimtest.Controller{Manager: reapWithManager}).RunFiles(t, "testdata")
}

func TestPlainInformers(t *testing.T) {
	reaper(podsimtest.Controller{Run: reapWithInformers}).RunFiles(t, "testdata")
}

func TestTheManagersOwnCacheOptionsApply(t *testing.T) {
	suite := reaper(podsimtest.Controller{Manager: reapWithManager, ManagerOptions: func() manager.Options {
		chosen := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{"reap": "true"})}
		return manager.Options{Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.Pod{}: chosen}}}
	}})
	suite.Run(t, suite.Parse(t, `
		steps:
			- create: {}
			- oomKill: {}
			- expect: {phase: Failed, for: 1m}
			- patch: {merge: {metadata: {labels: {reap: true}}}}
			- expect: {absent: true}
	`))
}

// An index makes the manager itself wait for the cache, before any controller starts.
func TestAManagerWithAnIndexCanEndWhileItStarts(t *testing.T) {
	suite := reaper(podsimtest.Controller{Manager: func(mgr manager.Manager, env podsimtest.Env) error {
		byName := func(o client.Object) []string { return []string{o.GetName()} }
		err := mgr.GetFieldIndexer().IndexField(env.Context, &corev1.Pod{}, "name", byName)
		return errors.Join(err, reapWithManager(mgr, env))
	}})
	suite.Run(t, suite.Parse(t, `
		steps:
			- create: {}
			- api: {verb: list, resource: pods, times: 100}
			- controller: restart
			- wait: 5s
			- controller: restart
			- wait: 5s
			- controller: crash
			- clear: {}
			- oomKill: {}
			- expect: {absent: true}
	`))
}

// A failingT keeps what a test would fail with.
type failingT struct {
	podsimtest.T
	message string
}

func (f *failingT) Fatalf(format string, args ...any) {
	f.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func failureOf(t podsimtest.T, test func(podsimtest.T)) string {
	f := &failingT{T: t}
	var running sync.WaitGroup
	running.Go(func() { test(f) })
	running.Wait()
	return f.message
}

func TestAFailureSaysHowToReplayIt(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PODSIM_SEED", "42")
	t.Setenv("PODSIM_HTML", folder)
	suite := reaper(podsimtest.Controller{})
	t.Run("no (reaper)", func(t *testing.T) {
		message := failureOf(t, func(t podsimtest.T) { suite.Run(t, suite.Parse(t, "steps:\n- create\n- expect: {absent: true}")) })
		const filter = `-run '^TestAFailureSaysHowToReplayIt$/^no_\(reaper\)$'`
		for _, want := range []string{"inline.yaml:3: step 2", "PODSIM_SEED=42 go test -C ", filter} {
			if !strings.Contains(message, want) {
				t.Errorf("%q is not in:\n%s", want, message)
			}
		}
	})
	if pages, _ := filepath.Glob(folder + "/*/*.html"); len(pages) != 2 {
		t.Errorf("the HTML report is %v", pages)
	}
}

func TestBadInlineYAMLFailsTheTest(t *testing.T) {
	message := failureOf(t, func(t podsimtest.T) { reaper(podsimtest.Controller{}).Parse(t, "\n\tsteps: [craete]") })
	if want := `inline.yaml:2: unknown verb "craete"`; !strings.Contains(message, want) {
		t.Errorf("got %q, want %q", message, want)
	}
}
