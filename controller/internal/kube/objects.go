package kube

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// Object is a pointer to the API type T.
type Object[T any] interface {
	*T
	client.Object
}

// Find reads an object, and returns nil if there is none.
func Find[T any, P Object[T]](ctx context.Context, from client.Reader, key client.ObjectKey) (*T, error) {
	obj := new(T)
	if err := from.Get(ctx, key, P(obj)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// Edit patches in what change does to obj. It conflicts unless obj was current.
func Edit(ctx context.Context, c client.Writer, obj client.Object, change func()) error {
	before, _ := obj.DeepCopyObject().(client.Object)
	change()
	return c.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// AddFinalizer puts the finalizer on obj, unless it is there.
func AddFinalizer(ctx context.Context, c client.Writer, obj client.Object, finalizer string) error {
	if controllerutil.ContainsFinalizer(obj, finalizer) {
		return nil
	}
	return Edit(ctx, c, obj, func() { controllerutil.AddFinalizer(obj, finalizer) })
}

// RemoveFinalizer takes the finalizer off obj, and leaves the others alone. The object may be gone.
func RemoveFinalizer(ctx context.Context, c client.Writer, obj client.Object, finalizer string) error {
	if !controllerutil.ContainsFinalizer(obj, finalizer) {
		return nil
	}
	return client.IgnoreNotFound(Edit(ctx, c, obj, func() { controllerutil.RemoveFinalizer(obj, finalizer) }))
}

// Delete deletes obj and never a successor of the same name. The object may be gone.
func Delete(ctx context.Context, c client.Writer, obj client.Object, opts ...client.DeleteOption) error {
	same := client.Preconditions{UID: new(obj.GetUID())}
	return client.IgnoreNotFound(c.Delete(ctx, obj, append(opts, same)...))
}

// ShortName returns name if it fits a DNS label or a label's value, else its beginning and a hash.
func ShortName(name string) string {
	if len(name) <= validation.DNS1123LabelMaxLength {
		return name
	}
	const hashBytes = 5
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x", sum[:hashBytes])
	return strings.TrimRight(name[:validation.DNS1123LabelMaxLength-len(suffix)], ".-") + suffix
}
