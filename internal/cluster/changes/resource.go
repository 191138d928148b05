package changes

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

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/sim/trace"
)

const retryPause = 200 * time.Millisecond

// A resourceWatch follows one resource, across any number of watches.
type resourceWatch struct {
	watcher  *Watcher
	resource schema.GroupVersionResource
	version  string // where the next watch resumes; empty if it has to list first
	known    map[types.NamespacedName]*trace.Object

	// These are guarded by the watcher's mutex.
	listed, broken bool
}

func (c *Watcher) newResourceWatch(resource schema.GroupVersionResource) *resourceWatch {
	s := &resourceWatch{watcher: c, resource: resource}
	c.resources[resource.GroupResource()] = s
	return s
}

// followDefinition starts to follow a custom resource once it is served.
func (c *Watcher) followDefinition(crd *apiextensionsv1.CustomResourceDefinition) {
	resource := schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
	if c.resources[resource] != nil || crd.DeletionTimestamp != nil || !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return
	}
	version := ""
	for _, v := range crd.Spec.Versions {
		if v.Served && (v.Storage || version == "") {
			version = v.Name
		}
	}
	if version != "" {
		c.running.Go(c.newResourceWatch(resource.WithVersion(version)).follow)
	}
}

func (s *resourceWatch) follow() {
	ctx := s.watcher.ctx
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
			s.stopFollowing()
			return
		default:
			select {
			case <-time.After(retryPause):
			case <-ctx.Done():
			}
		}
	}
}

func (s *resourceWatch) setBroken(broken bool) {
	c := s.watcher
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case broken && !s.broken:
		c.broken++
	case !broken && s.broken:
		c.broken--
		for _, a := range c.pending { // What the new watch replays needs a moment to arrive.
			a.at = time.Now()
		}
	}
	s.broken = broken
	c.wake()
}

// stopFollowing ends a resourceWatch whose resource is no longer served, at least not in this version.
func (s *resourceWatch) stopFollowing() {
	s.setBroken(false)
	c := s.watcher
	c.mu.Lock()
	defer c.mu.Unlock()
	resource := s.resource.GroupResource()
	delete(c.resources, resource)
	definition := identity{apiextensionsv1.Resource("customresourcedefinitions"), types.NamespacedName{Name: resource.String()}}
	if crd, ok := c.objects[definition]; ok {
		c.followDefinition(trace.As[apiextensionsv1.CustomResourceDefinition](crd.Object))
	}
}

// list reports how the resource differs from what the resourceWatch last knew of it.
func (s *resourceWatch) list(ctx context.Context) error {
	list, err := s.watcher.client.Resource(s.resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("listing %s: %w", s.resource.GroupResource(), err)
	}
	var arrivals []*arrival
	missing := s.known
	s.known, s.version = map[types.NamespacedName]*trace.Object{}, list.GetResourceVersion()
	for i := range list.Items {
		a := s.arrival(&list.Items[i], false)
		if old := missing[a.object.Key()]; old == nil || upstream.Revision(old.Meta().ResourceVersion) != a.version {
			arrivals = append(arrivals, a)
		}
		delete(missing, a.object.Key())
	}
	for _, o := range missing {
		arrivals = append(arrivals, &arrival{resource: s.resource, object: o, gone: true, version: upstream.Revision(s.version), at: time.Now()})
	}
	c := s.watcher
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.listed && len(arrivals) > 0 {
		c.openGap(upstream.Revision(s.version))
	}
	s.listed = true
	for _, a := range arrivals {
		c.push(a)
	}
	c.wake()
	return nil
}

func (s *resourceWatch) watch(ctx context.Context) error {
	w, err := s.watcher.client.Resource(s.resource).Watch(ctx, metav1.ListOptions{ResourceVersion: s.version, AllowWatchBookmarks: true})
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
		s.watcher.mu.Lock()
		s.watcher.push(a)
		s.watcher.mu.Unlock()
		s.watcher.wake()
	}
	if time.Since(began) < retryPause {
		return fmt.Errorf("the watch of %s ended at once", s.resource.GroupResource())
	}
	return nil
}

func (s *resourceWatch) arrival(u *unstructured.Unstructured, gone bool) *arrival {
	o := trace.NewObject(typed(u))
	s.known[o.Key()] = o
	if gone {
		delete(s.known, o.Key())
	}
	return &arrival{resource: s.resource, object: o, gone: gone, version: upstream.Revision(u.GetResourceVersion()), at: time.Now()}
}

// typed gives a built-in object its Go type.
func typed(u *unstructured.Unstructured) runtime.Object {
	object, err := scheme.Scheme.New(u.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, object) != nil {
		return u
	}
	return object
}
