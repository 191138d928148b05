package apiserver_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/cluster/apiserver"
	"github.com/podsim/podsim/sim/trace"
)

var (
	ctx       = context.Background()
	widgets   = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
	encodings = []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func widgetsFile() []byte { return must(os.ReadFile("testdata/widgets.yaml")) }

func widgetDefinition() *apiextensionsv1.CustomResourceDefinition {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return must(crd, yaml.UnmarshalStrict(widgetsFile(), crd))
}

var schemas = sync.OnceValue(func() *apiserver.Schemas {
	return must(apiserver.Compile([]*apiextensionsv1.CustomResourceDefinition{widgetDefinition()}))
})

// cluster is a server with clients, and the changes that it has reported.
type cluster struct {
	*kubernetes.Clientset
	server  *apiserver.Server
	config  *rest.Config
	dynamic *dynamic.DynamicClient
	changes []trace.Change
}

func newCluster(encoding string) *cluster {
	c := &cluster{}
	c.server = apiserver.New(apiserver.Options{
		Schemas: schemas(), Seed: 1, OnChange: func(change trace.Change) { c.changes = append(c.changes, change) },
	})
	c.config = &rest.Config{Host: "http://memory", Transport: c.server, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: encoding}}
	c.Clientset, c.dynamic = kubernetes.NewForConfigOrDie(c.config), dynamic.NewForConfigOrDie(c.config)
	return c
}

func newPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": "web"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
	}
}

func newWidget() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}, "spec": map[string]any{"color": "red"},
	}}
}

func TestAnInformerFollowsAPodsLifeInVirtualTime(t *testing.T) {
	for _, encoding := range encodings {
		synctest.Test(t, func(t *testing.T) {
			c := newCluster(encoding)
			var seen []string
			_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
				ListerWatcher: cache.NewListWatchFromClient(c.CoreV1().RESTClient(), "pods", "", fields.Everything()), ObjectType: &corev1.Pod{},
				Handler: cache.ResourceEventHandlerFuncs{
					AddFunc:    func(obj any) { seen = append(seen, "add "+string(obj.(*corev1.Pod).Status.Phase)) },
					UpdateFunc: func(_, obj any) { seen = append(seen, "update "+string(obj.(*corev1.Pod).Status.Phase)) },
					DeleteFunc: func(any) { seen = append(seen, "delete") },
				},
			})
			go informer.RunWithContext(t.Context())
			pods := c.CoreV1().Pods("default")
			pod := must(pods.Create(ctx, newPod("a"), metav1.CreateOptions{}))
			time.Sleep(time.Hour)
			if !informer.HasSynced() {
				t.Fatal("the informer never synced")
			}

			check(t, pods.Bind(ctx, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Target: corev1.ObjectReference{Name: "n"}}, metav1.CreateOptions{}))
			if _, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
				t.Fatalf("a stale update gave %v", err)
			}
			must(pods.Patch(ctx, "a", types.StrategicMergePatchType, []byte(`{"status":{"phase":"Running"}}`), metav1.PatchOptions{}, "status"))
			check(t, pods.EvictV1(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: "a", Namespace: "default"}}))
			if left := time.Until(must(pods.Get(ctx, "a", metav1.GetOptions{})).DeletionTimestamp.Time); left != 30*time.Second {
				t.Errorf("the grace period ends in %v", left)
			}
			check(t, pods.Delete(ctx, "a", *metav1.NewDeleteOptions(0)))
			synctest.Wait()

			want := []string{"add Pending", "update Pending", "update Running", "update Running", "update Running", "update Running", "delete"}
			if !slices.Equal(seen, want) || len(c.changes) != len(want) {
				t.Errorf("%s: saw %q and %d changes, want %q", encoding, seen, len(c.changes), want)
			}
		})
	}
}

func TestCustomObjectsAreDefaultedPrunedAndValidated(t *testing.T) {
	client := newCluster("").dynamic.Resource(widgets).Namespace("default")
	widget := newWidget()
	widget.Object["spec"].(map[string]any)["unknown"] = true
	spec := must(client.Create(ctx, widget, metav1.CreateOptions{})).Object["spec"].(map[string]any)
	if spec["replicas"] != int64(1) || spec["unknown"] != nil {
		t.Errorf("stored spec %v", spec)
	}
	if _, err := client.Patch(ctx, "a", types.MergePatchType, []byte(`{"spec":{"replicas":9}}`), metav1.PatchOptions{}); !apierrors.IsInvalid(err) {
		t.Errorf("breaking a CEL rule gave %v", err)
	}
	if _, err := client.Apply(ctx, "a", newWidget(), metav1.ApplyOptions{FieldManager: "m"}); err != nil {
		t.Error(err)
	}
}

func TestASeedReplaysByteForByte(t *testing.T) {
	run := func(seed uint64) (answers string) {
		synctest.Test(t, func(*testing.T) {
			c := &cluster{server: apiserver.New(apiserver.Options{Seed: seed})}
			for _, step := range [][2]string{
				{"pods", "{metadata: {generateName: a-}, spec: {containers: [{name: a, image: a}]}}"},
				{"services", "{metadata: {name: a}, spec: {type: NodePort, ports: [{port: 80}]}}"},
				{"configmaps", `{metadata: {name: a, labels: {"a a": a, "b b": b, "c c": c, "d d": d}}}`},
			} {
				_, answer := c.send("POST /api/v1/namespaces/default/"+step[0], step[1])
				answers += answer
			}
		})
		return answers
	}
	first := run(1)
	for range 10 {
		if again := run(1); again != first {
			t.Fatalf("one seed gave\n%s\nand\n%s", first, again)
		}
	}
	if run(2) == first {
		t.Error("the seed decides nothing")
	}
}

func TestChangesNameTheirActorAndTheVersionBefore(t *testing.T) {
	c := newCluster("")
	c.send("POST /api/v1/namespaces", "metadata: {name: a}", trace.ActorHeader, "user")
	c.send("DELETE /api/v1/namespaces/a", "", trace.ActorHeader, "controller")
	c.send("PUT /api/v1/namespaces/a/finalize?dryRun=All", "metadata: {name: a}")
	c.send("PUT /api/v1/namespaces/a/finalize", "metadata: {name: a}", trace.ActorHeader, "cleaner")
	var got []string
	var previous *trace.Object
	for _, change := range c.changes {
		if got = append(got, string(change.Type)+" "+change.Actor); change.Previous != previous {
			t.Errorf("%s follows %v", change.Type, change.Previous)
		}
		previous = change.Object
	}
	if want := []string{"ADDED user", "MODIFIED controller", "DELETED cleaner"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOwnershipOutlastsAHistoryTooLongToKeep(t *testing.T) {
	for _, writers := range []int{1, 2} {
		client := newCluster("").dynamic.Resource(widgets).Namespace("default")
		must(client.Create(ctx, newWidget(), metav1.CreateOptions{FieldManager: "creator"}))
		for i := range 300 {
			patch := fmt.Appendf(nil, `{"spec":{"note":"%d"}}`, i)
			must(client.Patch(ctx, "a", types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fmt.Sprint("writer", i%writers)}))
		}
		competitor := newWidget()
		competitor.Object["spec"] = map[string]any{"color": "blue", "note": "mine"}
		_, err := client.Apply(ctx, "a", competitor, metav1.ApplyOptions{FieldManager: "competitor"})
		if !apierrors.IsConflict(err) || !strings.Contains(err.Error(), "creator") || !strings.Contains(err.Error(), fmt.Sprint("writer", writers-1)) {
			t.Errorf("with %d writers: %v", writers, err)
		}
	}
}
