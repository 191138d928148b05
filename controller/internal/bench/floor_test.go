package bench_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/controller/workspace"
	"github.com/podsim/podsim/sim/trace"
)

var mapper = testrestmapper.TestOnlyStaticRESTMapper(scheme)

func bareManager() (manager.Manager, error) {
	return manager.New(&rest.Config{Host: "http://floor.invalid", Transport: echo{}, QPS: -1}, manager.Options{
		Scheme: scheme, Logger: logr.Discard(), Metrics: metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: new(true)},
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },
	})
}

var idleManager = sync.OnceValue(func() manager.Manager {
	mgr, err := bareManager()
	if err != nil {
		panic(err)
	}
	return mgr
})

// onTheFloor is the least that any harness could cost: a manager starts in a bubble with a controller
// that does nothing, writes the objects to a server that stores nothing, rests, and stops.
func onTheFloor(b *testing.B, writes []*trace.Object, rest time.Duration) {
	var err error
	synctest.Test(new(testing.T), func(t *testing.T) { err = runFloor(t.Context(), writes, rest) })
	check(b, err)
}

func runFloor(ctx context.Context, writes []*trace.Object, rest time.Duration) error {
	mgr, err := bareManager()
	if err != nil {
		return err
	}
	nothing := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })
	if err := ctrl.NewControllerManagedBy(mgr).For(&workspace.Workspace{}).Owns(&corev1.Pod{}).Complete(nothing); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var failure error
	go func() {
		defer stop()
		time.Sleep(time.Second)
		for i := 0; i < len(writes) && failure == nil; i++ {
			object, _ := writes[i].Value().DeepCopyObject().(client.Object)
			if writes[i].GroupKind().Kind == workspace.Kind {
				object = trace.As[workspace.Workspace](writes[i]).DeepCopy()
			}
			failure = mgr.GetClient().Update(ctx, object)
		}
		time.Sleep(rest)
	}()
	if err := mgr.Start(ctx); err != nil {
		return err
	}
	return failure
}

// echo answers a write with its own body, and a watch with an empty list and then silence.
type echo struct{}

func (echo) RoundTrip(req *http.Request) (*http.Response, error) {
	resp := &http.Response{StatusCode: http.StatusOK, Request: req, Header: http.Header{"Content-Type": {"application/json"}}}
	if req.Method != http.MethodGet {
		body, err := io.ReadAll(req.Body)
		resp.Header["Content-Type"], resp.Body = req.Header["Content-Type"], io.NopCloser(bytes.NewReader(body))
		return resp, err
	}
	version, kind := "podsim.test/v1", workspace.Kind
	if strings.HasSuffix(req.URL.Path, "/pods") {
		version, kind = "v1", "Pod"
	}
	var writer *io.PipeWriter
	resp.Body, writer = io.Pipe()
	go fmt.Fprintf(writer, `{"type":"BOOKMARK","object":{"apiVersion":%q,"kind":%q,`+
		`"metadata":{"resourceVersion":"1","annotations":{"k8s.io/initial-events-end":"true"}}}}`+"\n", version, kind)
	context.AfterFunc(req.Context(), func() { writer.Close() })
	return resp, nil
}
