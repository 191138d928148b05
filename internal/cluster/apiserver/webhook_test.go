package apiserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	reviewv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/cluster/apiserver"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/webhooks"
)

// The differential test has most of what webhooks do. These tests have what it cannot show: time, and the Caller's contract.

// network is a Caller whose webhooks are functions, by path.
type network struct {
	t     *testing.T
	hooks map[string]func(*http.Request, *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse

	mu       sync.Mutex
	awaiting int
	actors   []string
	calls    []string
}

func (n *network) Await(actor string, calls func()) {
	n.locked(func() { n.awaiting, n.actors = n.awaiting+1, append(n.actors, actor) })
	defer n.locked(func() { n.awaiting-- })
	var done sync.WaitGroup
	done.Go(calls)
	done.Wait()
}

func (n *network) locked(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f()
}

func (n *network) Call(callee webhooks.Callee, req *http.Request) (*http.Response, error) {
	var review reviewv1.AdmissionReview
	must(0, json.NewDecoder(req.Body).Decode(&review))
	n.locked(func() {
		if n.calls = append(n.calls, fmt.Sprintf("%s/%s %s", callee.Namespace, callee.Service, req.URL)); n.awaiting == 0 {
			n.t.Errorf("%s was called outside Await", req.URL)
		}
	})
	answer := n.hooks[req.URL.Path](req, review.Request)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	answer.UID, review.Request, review.Response = review.Request.UID, nil, &answer
	recorder := httptest.NewRecorder()
	must(0, json.NewEncoder(recorder).Encode(review))
	return recorder.Result(), nil
}

func hooked(t *testing.T) (*cluster, *network) {
	n := &network{t: t, hooks: map[string]func(*http.Request, *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse{}}
	c := &cluster{server: apiserver.New(apiserver.Options{Seed: 1, Webhooks: n})}
	c.Clientset = kubernetes.NewForConfigOrDie(&rest.Config{Host: "http://memory", Transport: c.server, QPS: -1})
	return c, n
}

// register adds a webhook of the kind "mutating" or "validating", which is served at /NAME.
func (c *cluster) register(t *testing.T, kind, name, operation, resource, more string) {
	t.Helper()
	code, answer := c.send("POST /apis/admissionregistration.k8s.io/v1/"+kind+"webhookconfigurations", fmt.Sprintf(
		`{metadata: {name: %s}, webhooks: [{name: %[1]s.example.com, sideEffects: None, admissionReviewVersions: [v1], %s
		clientConfig: {service: {namespace: system, name: hooks, path: /%[1]s}},
		rules: [{operations: [%[3]s], apiGroups: [""], apiVersions: [v1], resources: [%s]}]}]}`, name, more, operation, resource))
	if code != http.StatusCreated {
		t.Fatal(answer)
	}
}

var allow = reviewv1.AdmissionResponse{Allowed: true}

func TestOnlyAMatchingWriteWaitsForTheNetwork(t *testing.T) {
	c, n := hooked(t)
	n.hooks["/a"] = func(*http.Request, *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse {
		return reviewv1.AdmissionResponse{
			Allowed: true, PatchType: new(reviewv1.PatchTypeJSONPatch),
			Patch: []byte(`[{"op": "add", "path": "/data", "value": {"k": "v"}}]`),
		}
	}
	c.register(t, "mutating", "a", "CREATE", "configmaps", "")
	c.send("POST /api/v1/namespaces/default/secrets", "metadata: {name: a}")
	_, answer := c.send("POST /api/v1/namespaces/default/configmaps", "metadata: {name: a}", clients.ActorHeader, "scheduler")
	c.send("DELETE /api/v1/namespaces/default/configmaps/a", "")
	if !strings.Contains(answer, `"data":{"k":"v"}`) || !slices.Equal(n.actors, []string{"scheduler"}) ||
		!slices.Equal(n.calls, []string{"system/hooks https://hooks.system.svc:443/a?timeout=10s"}) {
		t.Errorf("got %s, after waits by %q for %q", answer, n.actors, n.calls)
	}
}

func TestWithoutANetworkEveryWebhookIsDown(t *testing.T) {
	c := newCluster("")
	c.register(t, "validating", "a", "CREATE", "pods", "")
	_, err := c.CoreV1().Pods("default").Create(ctx, newPod("a"), metav1.CreateOptions{})
	if !apierrors.IsInternalError(err) || !strings.HasSuffix(err.Error(), "connection refused") {
		t.Errorf("got %v", err)
	}
}

func TestValidatingWebhooksRunSideBySideAndTheFirstPromptDenialWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, n := hooked(t)
		for name, delay := range map[string]time.Duration{"a": time.Hour, "b": 2 * time.Second, "c": time.Second} {
			n.hooks["/"+name] = func(req *http.Request, _ *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse {
				select {
				case <-time.After(delay):
				case <-req.Context().Done():
				}
				return reviewv1.AdmissionResponse{Result: &metav1.Status{Message: "said " + name}}
			}
			c.register(t, "validating", name, "CREATE", "pods", "timeoutSeconds: 3,")
		}
		start := time.Now()
		_, err := c.CoreV1().Pods("default").Create(ctx, newPod("a"), metav1.CreateOptions{})
		if took := time.Since(start); took != 3*time.Second || !strings.Contains(fmt.Sprint(err), `"b.example.com" denied`) {
			t.Errorf("after %v: %v", took, err)
		}
	})
}

func TestAWriteThatIsAlwaysOvertakenTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, n := hooked(t)
		pods := c.CoreV1().Pods("default")
		must(pods.Create(ctx, newPod("a"), metav1.CreateOptions{}))
		n.hooks["/a"] = func(*http.Request, *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse {
			time.Sleep(5 * time.Second)
			must(pods.Patch(ctx, "a", types.MergePatchType,
				fmt.Appendf(nil, `{"status": {"message": "%v"}}`, time.Now()), metav1.PatchOptions{}, "status"))
			return allow
		}
		c.register(t, "mutating", "a", "UPDATE", "pods", "failurePolicy: Ignore,")
		_, err := pods.Patch(ctx, "a", types.MergePatchType, []byte(`{"metadata": {"labels": {"a": "b"}}}`), metav1.PatchOptions{})
		if !apierrors.IsTimeout(err) || len(n.calls) != 7 || !strings.HasSuffix(n.calls[6], "timeout=4s") {
			t.Errorf("got %v after %q", err, n.calls)
		}
	})
}

func TestTwoServicesCannotTakeOneAddressDuringAWebhook(t *testing.T) {
	c, n := hooked(t)
	create := func(name, ip string) *corev1.Service {
		return must(c.CoreV1().Services("default").Create(ctx, &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{ClusterIP: ip, Ports: []corev1.ServicePort{{Port: 80}}},
		}, metav1.CreateOptions{}))
	}
	var taken string
	n.hooks["/a"] = func(_ *http.Request, review *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse {
		if taken == "" {
			var service corev1.Service
			must(0, json.Unmarshal(review.Object.Raw, &service))
			taken = service.Spec.ClusterIP
			create("second", taken)
		}
		return allow
	}
	c.register(t, "validating", "a", "CREATE", "services", "")
	if got := create("first", "").Spec.ClusterIP; got == taken || taken == "" {
		t.Errorf("the Services have %q and %q", got, taken)
	}
}

func TestNothingIsCreatedInANamespaceThatWentDuringAWebhook(t *testing.T) {
	c, n := hooked(t)
	c.send("POST /api/v1/namespaces", "metadata: {name: brief}")
	n.hooks["/a"] = func(*http.Request, *reviewv1.AdmissionRequest) reviewv1.AdmissionResponse {
		c.send("DELETE /api/v1/namespaces/brief", "")
		c.send("PUT /api/v1/namespaces/brief/finalize", "metadata: {name: brief}")
		return allow
	}
	c.register(t, "validating", "a", "CREATE", "pods", "")
	if _, err := c.CoreV1().Pods("brief").Create(ctx, newPod("a"), metav1.CreateOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("got %v", err)
	}
}

func TestAWebhookThatAsksForAVersionThatIsNotServedIsRefused(t *testing.T) {
	c := newCluster("")
	c.send("POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations",
		`{metadata: {name: a}, webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], failurePolicy: Ignore,
		clientConfig: {service: {namespace: s, name: s}},
		rules: [{operations: [CREATE], apiGroups: [autoscaling], apiVersions: [v1], resources: ["*"]}]}]}`)
	code, answer := c.send("POST /apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers",
		"{metadata: {name: a}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}")
	if code != apiserver.StatusRefused || !strings.Contains(answer, "autoscaling/v1") {
		t.Errorf("got %d %s", code, answer)
	}
}
