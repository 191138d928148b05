package apiserver_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"

	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

func (c *cluster) createPods(names ...string) {
	for _, name := range names {
		must(c.CoreV1().Pods("default").Create(ctx, newPod(name), metav1.CreateOptions{}))
	}
}

func (c *cluster) annotate(pod string, value int) {
	patch := `{"metadata":{"annotations":{"n":"` + strconv.Itoa(value) + `"}}}`
	must(c.CoreV1().Pods("default").Patch(ctx, pod, types.MergePatchType, []byte(patch), metav1.PatchOptions{}))
}

func (c *cluster) rawWatch(ctx context.Context, query string) io.ReadCloser {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, "http://memory/api/v1/pods?watch=true&"+query, nil))
	return must(c.server.RoundTrip(request)).Body
}

func TestAStreamingListEndsWithItsBookmark(t *testing.T) {
	for _, encoding := range encodings {
		c := newCluster(encoding)
		c.createPods("b", "a")
		w := must(c.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{
			SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
		}))
		c.createPods("c")
		var got []string
		for range 4 {
			event := <-w.ResultChan()
			pod := event.Object.(*corev1.Pod)
			got = append(got, string(event.Type)+" "+pod.Name+pod.Annotations[metav1.InitialEventsAnnotationKey])
		}
		w.Stop()
		if want := []string{"ADDED a", "ADDED b", "BOOKMARK true", "ADDED c"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", encoding, got, want)
		}
	}
}

func TestAMetadataClientCanWatchCustomObjects(t *testing.T) {
	c := newCluster("")
	w := must(metadata.NewForConfigOrDie(c.config).Resource(widgets).Watch(ctx, metav1.ListOptions{}))
	defer w.Stop()
	must(c.dynamic.Resource(widgets).Namespace("default").Create(ctx, newWidget(), metav1.CreateOptions{}))
	if event := <-w.ResultChan(); event.Object.(*metav1.PartialObjectMetadata).Name != "a" {
		t.Errorf("got %v", event)
	}
}

func TestEachReadHoldsOneEventAtMost(t *testing.T) {
	c := newCluster("")
	c.createPods("a", "b")
	body, buffer := c.rawWatch(ctx, ""), make([]byte, 1<<16)
	defer body.Close()
	for range 2 {
		if read := buffer[:must(body.Read(buffer))]; bytes.IndexByte(read, '\n') != len(read)-1 {
			t.Errorf("read %s", read)
		}
	}
}

func TestAWatchEndsOnlyWhenClosedOrCancelled(t *testing.T) {
	for want, end := range map[error]func(io.Closer, context.CancelFunc){
		io.EOF:           func(body io.Closer, _ context.CancelFunc) { _ = body.Close() },
		context.Canceled: func(_ io.Closer, cancel context.CancelFunc) { cancel() },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			body, start := newCluster("").rawWatch(ctx, "timeoutSeconds=5&allowWatchBookmarks=true"), time.Now()
			time.AfterFunc(48*time.Hour, func() { end(body, cancel) })
			if _, err := body.Read(make([]byte, 1)); !errors.Is(err, want) || time.Since(start) != 48*time.Hour {
				t.Errorf("the read ended after %v with %v, want %v", time.Since(start), err, want)
			}
		})
	}
}

func TestOldVersionsExpire(t *testing.T) {
	c := newCluster(runtime.ContentTypeProtobuf)
	pods := c.CoreV1().Pods("default")
	c.createPods("a", "b")
	page := must(pods.List(ctx, metav1.ListOptions{Limit: 1}))
	resume := func() watch.Event {
		w := must(pods.Watch(ctx, metav1.ListOptions{ResourceVersion: page.ResourceVersion}))
		defer w.Stop()
		return <-w.ResultChan()
	}
	for i := range store.Remembered {
		c.annotate("b", i)
	}
	if event := resume(); event.Type != watch.Modified || event.Object.(*corev1.Pod).Annotations["n"] != "0" {
		t.Errorf("a recent watch resumed with %v", event)
	}
	if next := must(pods.List(ctx, metav1.ListOptions{Limit: 1, Continue: page.Continue})); next.Items[0].Annotations != nil {
		t.Errorf("the second page is of a later version: %v", next.Items[0].Annotations)
	}

	for i := range store.Remembered {
		c.annotate("b", i)
	}
	if event := resume(); event.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
		t.Errorf("an old watch resumed with %v", event)
	}
	if _, err := pods.List(ctx, metav1.ListOptions{Limit: 1, Continue: page.Continue}); !apierrors.IsResourceExpired(err) {
		t.Errorf("an old list continued with %v", err)
	}
	err := c.CoreV1().RESTClient().Get().Resource("pods").Param("resourceVersion", "999999").MaxRetries(0).Do(ctx).Error()
	if !apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) {
		t.Errorf("a list from the future gave %v", err)
	}
}
