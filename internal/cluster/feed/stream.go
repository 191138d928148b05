package feed

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/sim/trace"
)

const retryPause = 200 * time.Millisecond

// A stream follows one resource, across any number of watches.
type stream struct {
	feed     *Feed
	resource schema.GroupVersionResource
	version  string // where the next watch resumes; empty if it has to list first
	known    map[types.NamespacedName]*trace.Object

	// These are guarded by the feed's mutex.
	listed, broken bool
}

func (f *Feed) newStream(resource schema.GroupVersionResource) *stream {
	s := &stream{feed: f, resource: resource}
	f.streams[resource.GroupResource()] = s
	return s
}

// followDefinition starts to follow a custom resource once it is served.
func (f *Feed) followDefinition(crd *apiextensionsv1.CustomResourceDefinition) {
	resource := schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
	if f.streams[resource] != nil || crd.DeletionTimestamp != nil || !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return
	}
	version := ""
	for _, v := range crd.Spec.Versions {
		if v.Served && (v.Storage || version == "") {
			version = v.Name
		}
	}
	if version != "" {
		f.running.Go(f.newStream(resource.WithVersion(version)).follow)
	}
}

func (s *stream) follow() {
	ctx := s.feed.ctx
	for ctx.Err() == nil {
		var err error
		if s.version == "" {
			err = s.list(ctx)
		} else {
			err = s.watch(ctx)
			s.setBroken(true)
		}
		switch {
		case err == nil:
		case apierrors.IsResourceExpired(err) || apierrors.IsGone(err):
			s.version = ""
		case apierrors.IsNotFound(err) && s.known != nil:
			s.retire()
			return
		default:
			select {
			case <-time.After(retryPause):
			case <-ctx.Done():
			}
		}
	}
}

func (s *stream) setBroken(broken bool) {
	f := s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case broken && !s.broken:
		f.broken++
	case !broken && s.broken:
		f.broken--
		for _, a := range f.pending { // What the new watch replays needs a moment to arrive.
			a.at = time.Now()
		}
	}
	s.broken = broken
	f.wake()
}

// retire ends a stream whose resource is no longer served, at least not in this version.
func (s *stream) retire() {
	s.setBroken(false)
	f := s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	resource := s.resource.GroupResource()
	delete(f.streams, resource)
	definition := identity{apiextensionsv1.Resource("customresourcedefinitions"), types.NamespacedName{Name: resource.String()}}
	if crd, ok := f.objects[definition]; ok {
		f.followDefinition(trace.As[apiextensionsv1.CustomResourceDefinition](crd.Object))
	}
}

// list reports how the resource differs from what the stream last knew of it.
func (s *stream) list(ctx context.Context) error {
	list, err := s.feed.client.Resource(s.resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("listing %s: %w", s.resource.GroupResource(), err)
	}
	var arrivals []*arrival
	missing := s.known
	s.known, s.version = map[types.NamespacedName]*trace.Object{}, list.GetResourceVersion()
	for i := range list.Items {
		a := s.arrival(&list.Items[i], false)
		if old := missing[a.object.Key()]; old == nil || parseVersion(old.Meta().ResourceVersion) != a.version {
			arrivals = append(arrivals, a)
		}
		delete(missing, a.object.Key())
	}
	for _, o := range missing {
		arrivals = append(arrivals, &arrival{resource: s.resource, object: o, gone: true, version: parseVersion(s.version), at: time.Now()})
	}
	f := s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if s.listed && len(arrivals) > 0 {
		f.openGap(parseVersion(s.version))
	}
	s.listed = true
	for _, a := range arrivals {
		f.push(a)
	}
	f.wake()
	return nil
}

func (s *stream) watch(ctx context.Context) error {
	w, err := s.feed.client.Resource(s.resource).Watch(ctx, metav1.ListOptions{ResourceVersion: s.version, AllowWatchBookmarks: true})
	if err != nil {
		return err
	}
	defer w.Stop()
	s.setBroken(false)
	began := time.Now()
	for event := range w.ResultChan() {
		if event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		u := event.Object.(*unstructured.Unstructured)
		s.version = u.GetResourceVersion()
		if event.Type == watch.Bookmark {
			continue
		}
		a := s.arrival(u, event.Type == watch.Deleted)
		s.feed.mu.Lock()
		s.feed.push(a)
		s.feed.mu.Unlock()
		s.feed.wake()
	}
	if time.Since(began) < retryPause {
		return fmt.Errorf("the watch of %s ended at once", s.resource.GroupResource())
	}
	return nil
}

func (s *stream) arrival(u *unstructured.Unstructured, gone bool) *arrival {
	o := trace.NewObject(typed(u))
	s.known[o.Key()] = o
	if gone {
		delete(s.known, o.Key())
	}
	return &arrival{resource: s.resource, object: o, gone: gone, version: parseVersion(u.GetResourceVersion()), at: time.Now()}
}

// typed gives a built-in object its Go type.
func typed(u *unstructured.Unstructured) runtime.Object {
	object, err := scheme.Scheme.New(u.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, object) != nil {
		return u
	}
	return object
}
