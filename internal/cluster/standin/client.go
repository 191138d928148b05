package standin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/sim/trace"
)

// client is one stand-in's access to the cluster.
type client struct {
	*world
	plane     *ControlPlane
	actor     string // who the trace says made a write
	component string // who an Event says reported it
	clientset kubernetes.Interface
	untyped   dynamic.Interface
}

func (c *client) api() kubernetes.Interface {
	if c.clientset == nil {
		c.clientset = c.plane.clients.Typed(c.actor)
	}
	return c.clientset
}

// unmodelled ends the run as skipped.
func (c *client) unmodelled(format string, args ...any) {
	c.plane.clients.Unmodelled(fmt.Sprintf("the %s stand-in does not model %s", c.actor, fmt.Sprintf(format, args...)))
}

func (c *client) resource(kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	mapping, err := c.plane.clients.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	if c.untyped == nil {
		c.untyped = c.plane.clients.Dynamic(c.actor)
	}
	if mapping.Scope.Name() != meta.RESTScopeNameNamespace {
		namespace = ""
	}
	return c.untyped.Resource(mapping.Resource).Namespace(namespace), nil
}

// keep takes the answer to a write into the cache, so that a stand-in sees its own work
// and does not repeat it.
func (c *client) keep(written object, err error) error {
	if err != nil {
		return err
	}
	if u, ok := written.(*unstructured.Unstructured); ok {
		c.plane.apply(view(trace.NewObject(u)), false)
	} else {
		c.plane.apply(entry{kindOf(written), written}, false)
	}
	return nil
}

// delete deletes o, and not a later object with its name. That it is already gone is no error.
func (c *client) delete(ctx context.Context, o object, options metav1.DeleteOptions) error {
	resource, err := c.resource(c.kindOfStored(o), o.GetNamespace())
	if err != nil {
		return err
	}
	if options.Preconditions == nil {
		options.Preconditions = &metav1.Preconditions{}
	}
	options.Preconditions.UID = ptr.To(o.GetUID())
	if err := resource.Delete(ctx, o.GetName(), options); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	c.deleted[o.GetUID()] = true
	return nil
}

func (c *client) kindOfStored(o object) schema.GroupVersionKind {
	if e, ok := c.byUID[o.GetUID()]; ok {
		return e.kind
	}
	return kindOf(o)
}

// metadataPatch replaces the lists that it sets, on one version of an object.
type metadataPatch struct {
	ResourceVersion string                   `json:"resourceVersion"`
	Finalizers      *[]string                `json:"finalizers,omitempty"`
	OwnerReferences *[]metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

func (c *client) patchMetadata(ctx context.Context, o object, patch metadataPatch) error {
	resource, err := c.resource(c.kindOfStored(o), o.GetNamespace())
	if err != nil {
		return err
	}
	patch.ResourceVersion = o.GetResourceVersion()
	body, err := json.Marshal(map[string]metadataPatch{"metadata": patch})
	if err != nil {
		return err
	}
	written, err := resource.Patch(ctx, o.GetName(), types.MergePatchType, body, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return c.keep(written, err)
}

func (c *client) removeFinalizer(ctx context.Context, o object, finalizer string) error {
	if !slices.Contains(o.GetFinalizers(), finalizer) {
		return nil
	}
	rest := filter(o.GetFinalizers(), func(f string) bool { return f != finalizer })
	return c.patchMetadata(ctx, o, metadataPatch{Finalizers: &rest})
}

func (c *client) setOwners(ctx context.Context, o object, owners []metav1.OwnerReference) error {
	return c.patchMetadata(ctx, o, metadataPatch{OwnerReferences: &owners})
}

func (c *client) disown(ctx context.Context, o object, owner types.UID) error {
	return c.setOwners(ctx, o, filter(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID != owner }))
}

// filter returns the items that keep accepts, in a new slice.
func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// firstOf returns up to n items, and none if n is negative.
func firstOf[T any](items []T, n int) []T { return items[:max(min(n, len(items)), 0)] }

func count[T any](items []T, counts func(T) bool) int32 {
	var n int32
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
