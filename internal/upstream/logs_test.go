package upstream

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache/informertest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// client-go logs its feature gates once in a process, so the manager runs in a new one.
func TestAManagerLogsTheTextsThatAreKnown(t *testing.T) {
	const inChild = "PODSIM_TEST_MANAGER_LOGS"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(child.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	lines := logsOfAPanickingManager(t)
	for _, message := range routineMessages {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, `"msg"="`+message) }) {
			t.Errorf("%q is not among %q", message, lines)
		}
	}
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"msg"="`+panicMessage+`"`) })
	if i < 0 {
		t.Fatalf("no panic is among %q", lines)
	}
	for _, key := range append([]string{panicValueKey, panicStackKey}, reconcileKeys...) {
		if !strings.Contains(lines[i], `"`+key+`"=`) {
			t.Errorf("the key %s is not in %s", key, lines[i])
		}
	}
}

// logsOfAPanickingManager starts and stops a manager with no server behind it, whose one reconcile panics.
func logsOfAPanickingManager(t *testing.T) (lines []string) {
	var mu sync.Mutex
	logger := funcr.New(func(_, line string) {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, line)
	}, funcr.Options{Verbosity: 1})
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
	synctest.Test(t, func(t *testing.T) {
		mgr, err := manager.New(&rest.Config{Host: "http://podsim.invalid", Transport: http.NewFileTransport(http.Dir(t.TempDir()))},
			manager.Options{
				Logger: logger, Metrics: metricsserver.Options{BindAddress: "0"},
				NewCache: func(*rest.Config, cache.Options) (cache.Cache, error) { return &informertest.FakeInformers{}, nil },
				MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) {
					return testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme), nil
				},
			})
		if err != nil {
			t.Fatal(err)
		}
		oneRequest := source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			q.Add(reconcile.Request{})
			return nil
		})
		panics := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { panic("sample") })
		if err := builder.ControllerManagedBy(mgr).For(&corev1.Pod{}).WatchesRawSource(oneRequest).Complete(panics); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := mgr.Start(ctx); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute) // for the manager's goroutines to end
	})
	return lines
}
