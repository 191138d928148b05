package podsimtest_test

import (
	"context"
	"fmt"
	"net/http"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/podsimtest"
)

var repositories = podsimtest.Outside[[]string]{Name: "repositories"}

func fakeGitHub(callee podsimtest.Callee) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /repos/{name}", func(w http.ResponseWriter, r *http.Request) {
		err := repositories.Update(callee.Env, func(names *[]string) error {
			*names = append(*names, r.PathValue("name"))
			return nil
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return mux
}

// makeRepositories is a controller that makes a repository for each ConfigMap.
func makeRepositories(mgr ctrl.Manager, env podsimtest.Env) error {
	github := &http.Client{Transport: env.HTTPTransport(), Timeout: 10 * time.Second}
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(
		func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			if err := mgr.GetClient().Get(ctx, req.NamespacedName, &corev1.ConfigMap{}); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			resp, err := github.Post("https://api.github.com/repos/"+req.Name, "", nil)
			if err != nil {
				return ctrl.Result{}, err
			}
			return ctrl.Result{}, resp.Body.Close()
		}))
}

// A fake GitHub answers in the run's own network. No call leaves the process.
func ExampleHandler() {
	target := &podsimtest.Target{
		Controller: podsimtest.Controller{Manager: makeRepositories},
		Handlers:   []podsimtest.Handler{{Host: "api.github.com", HTTP: fakeGitHub}},
	}
	files := fstest.MapFS{"retries.yaml": {Data: []byte(`
apiVersion: podsim/v1
kind: Scenario
steps:
  - answer: {host: api.github.com, fault: hang, times: 2}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: docs}}
  - expect: {cel: "outside.repositories == ['docs']"}
`)}}
	loaded, err := scenarios.Loader{FS: files, Default: target}.Load("retries.yaml")
	if err != nil {
		panic(err)
	}
	fmt.Println(scenarios.Run(context.Background(), loaded[0], scenarios.RunOptions{}).Verdict)
	// Output: passed
}
