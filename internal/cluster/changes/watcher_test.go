package changes

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/podsim/podsim/sim/trace"
)

// A kind is one resource of a server whose watches the test feeds and breaks by hand.
type kind struct {
	dynamic.NamespaceableResourceInterface
	name string

	mu        sync.Mutex
	items     []unstructured.Unstructured
	version   int
	down      bool
	watcher   *watch.RaceFreeFakeWatcher
	resumedAt string
}

type server map[string]*kind

func (s server) Resource(r schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return s[r.Resource]
}

func (k *kind) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	list := &unstructured.UnstructuredList{Items: k.items}
	list.SetResourceVersion(strconv.Itoa(k.version))
	return list, nil
}

func (k *kind) Watch(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.down {
		return nil, io.ErrUnexpectedEOF
	}
	k.watcher, k.resumedAt = watch.NewRaceFreeFake(), o.ResourceVersion
	context.AfterFunc(ctx, k.watcher.Stop)
	return k.watcher, nil
}

func (k *kind) change(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	do()
}

// object makes a version of an object whose UID is its name, such as "a1", and whose name is the first letter.
func (k *kind) object(uid string, version int) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: k.name})
	u.SetName(uid[:1])
	u.SetNamespace("ns")
	u.SetUID(types.UID(uid))
	u.SetResourceVersion(strconv.Itoa(version))
	return u
}

func (k *kind) send(t watch.EventType, uid string, version int) {
	k.change(func() { k.watcher.Action(t, k.object(uid, version)) })
	synctest.Wait()
}

type rig struct {
	*testing.T
	watcher       *Watcher
	secrets, pods *kind
	seen          []string
}

func inRig(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, secrets: &kind{name: "Secret", version: 10}, pods: &kind{name: "Pod", version: 10}}
		var err error
		r.watcher, err = start(t.Context(), server{"secrets": r.secrets, "pods": r.pods}, []schema.GroupVersionResource{{Resource: "secrets"}, {Resource: "pods"}})
		if err != nil {
			t.Fatal(err)
		}
		defer r.watcher.Stop()
		r.watcher.Subscribe(func(c trace.Change) {
			line := string(c.Type)
			if c.Object != nil {
				line += fmt.Sprintf(" %s@%s", c.Object.Meta().UID, c.Object.Meta().ResourceVersion)
			}
			if c.Object != nil && c.Actor != unknownActor {
				line += " by " + c.Actor
			}
			r.seen = append(r.seen, line)
		})
		time.Sleep(time.Second)
		test(r)
	})
}

// after lets time pass, and checks what has been reported since the last check.
func (r *rig) after(d time.Duration, want ...string) {
	r.Helper()
	time.Sleep(d)
	synctest.Wait()
	r.watcher.mu.Lock()
	defer r.watcher.mu.Unlock()
	if !slices.Equal(r.seen, want) {
		r.Errorf("got %q, want %q", r.seen, want)
	}
	r.seen = nil
}

type answering func() string

func (a answering) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(a()))}, nil
}

// write makes a request that is answered after a while.
func (r *rig) write(actor, method, path string, takes time.Duration, answer string) {
	req, _ := http.NewRequestWithContext(r.Context(), method, "https://server.invalid/api/v1/namespaces/ns/"+path, nil)
	req.Header.Set(trace.ActorHeader, actor)
	go func() {
		resp, _ := r.watcher.Attribute(answering(func() string { time.Sleep(takes); return answer })).RoundTrip(req)
		_ = resp.Body.Close()
	}()
	synctest.Wait()
}

func TestKindsAreOrderedByVersion(t *testing.T) {
	inRig(t, func(r *rig) {
		r.secrets.send(watch.Added, "s", 12)
		r.after(unknownVersionWait / 2)
		r.pods.send(watch.Added, "p", 11)
		r.after(0, "ADDED p@11", "ADDED s@12")

		r.pods.send(watch.Modified, "p", 14) // No watch will show 13.
		r.after(2*unknownVersionWait, "MODIFIED p@14")
	})
}

func TestAWriteThatIsKnownIsWaitedFor(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write("controller", http.MethodPost, "pods", 0, `{"metadata":{"name":"p","resourceVersion":"11"}}`)
		r.secrets.send(watch.Added, "s", 12)
		r.after(10 * unknownVersionWait)
		r.pods.send(watch.Added, "p", 11)
		r.after(0, "ADDED p@11 by controller", "ADDED s@12")
	})
}

func TestAuthors(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write("slow", http.MethodPost, "secrets", 3*time.Second, `{"metadata":{"name":"s","resourceVersion":"11"}}`)
		r.secrets.send(watch.Added, "s", 11)
		r.after(4*time.Second, "ADDED s@11 by slow")

		r.write("idle", http.MethodPut, "secrets/s", 0, `{"metadata":{"name":"s","resourceVersion":"11"}}`)
		r.secrets.send(watch.Modified, "s", 12)
		r.after(0, "MODIFIED s@12")

		r.write("collector", http.MethodDelete, "secrets/s", 0, `{"kind":"Status","metadata":{}}`)
		r.secrets.send(watch.Deleted, "s", 13)
		r.after(0, "DELETED s@13 by collector")
	})
}

func TestABrokenWatchResumesWithoutLoss(t *testing.T) {
	inRig(t, func(r *rig) {
		r.pods.send(watch.Added, "p", 11)
		r.pods.change(func() { r.pods.down = true; r.pods.watcher.Stop() })
		r.secrets.send(watch.Added, "s", 13)
		r.after(5*time.Second, "ADDED p@11")

		r.pods.change(func() { r.pods.down = false })
		r.after(retryPause)
		if r.pods.resumedAt != "11" {
			r.Errorf("it resumed at %s, want 11", r.pods.resumedAt)
		}
		r.pods.send(watch.Modified, "p", 12)
		r.after(0, "MODIFIED p@12", "ADDED s@13")
	})
}

func TestLostVersionsAreDeclared(t *testing.T) {
	inRig(t, func(r *rig) {
		for i, uid := range []string{"a1", "b1", "c1", "d1"} {
			r.pods.send(watch.Added, uid, 11+i)
		}
		r.after(0, "ADDED a1@11", "ADDED b1@12", "ADDED c1@13", "ADDED d1@14")
		r.secrets.send(watch.Added, "s", 19)
		r.pods.change(func() {
			r.pods.items = []unstructured.Unstructured{*r.pods.object("a1", 11), *r.pods.object("b1", 17), *r.pods.object("c2", 20)}
			r.pods.version = 22
			r.pods.watcher.Error(&apierrors.NewResourceExpired("too old").ErrStatus)
		})
		r.after(time.Second, "GAP", "MODIFIED b1@17", "ADDED s@19", "DELETED c1@13", "ADDED c2@20", "DELETED d1@14", "RESYNCED")
		r.pods.send(watch.Modified, "a1", 23)
		r.after(0, "MODIFIED a1@23")
	})
}
