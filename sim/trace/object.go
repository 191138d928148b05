package trace

import (
	"encoding/json"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// An Object is one version of an API object. It is immutable and shared: each
// view of it is computed once, and callers must not modify what they are given.
type Object struct {
	value runtime.Object
	// lacksData marks a Secret that was read from a file.
	lacksData bool

	mu     sync.Mutex
	meta   *metav1.ObjectMeta
	fields map[string]any
	typed  runtime.Object // the last conversion made by As
}

// NewObject wraps a typed or unstructured object whose apiVersion and kind are
// set. The caller gives up the right to modify it.
func NewObject(value runtime.Object) *Object {
	return &Object{value: value}
}

// Value returns the object in the form in which it was recorded.
func (o *Object) Value() runtime.Object { return o.value }

// GroupVersionKind returns the object's type.
func (o *Object) GroupVersionKind() schema.GroupVersionKind {
	return o.value.GetObjectKind().GroupVersionKind()
}

// GroupKind returns the object's type without its version.
func (o *Object) GroupKind() schema.GroupKind { return o.GroupVersionKind().GroupKind() }

// Meta returns the object's metadata.
func (o *Object) Meta() *metav1.ObjectMeta {
	if typed, ok := o.value.(metav1.ObjectMetaAccessor); ok {
		return typed.GetObjectMeta().(*metav1.ObjectMeta)
	}
	fields := o.Fields()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.meta == nil {
		o.meta = new(metav1.ObjectMeta)
		metadata, _ := fields["metadata"].(map[string]any)
		o.must(runtime.DefaultUnstructuredConverter.FromUnstructured(metadata, o.meta))
	}
	return o.meta
}

// Key returns the object's namespace and name.
func (o *Object) Key() types.NamespacedName {
	meta := o.Meta()
	return types.NamespacedName{Namespace: meta.Namespace, Name: meta.Name}
}

// Fields returns the object as decoded JSON.
func (o *Object) Fields() map[string]any {
	if u, ok := o.value.(*unstructured.Unstructured); ok {
		return u.Object
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.fields == nil {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o.value)
		o.must(err)
		o.fields = fields
	}
	return o.fields
}

// Pod returns the object as a pod, or nil if it is of another kind.
func (o *Object) Pod() *corev1.Pod {
	pod, _ := o.value.(*corev1.Pod)
	return pod
}

// LacksData reports whether the object is a Secret from a stored trace, which does not tell what data it had.
func (o *Object) LacksData() bool { return o.lacksData }

// String returns Kind/name.
func (o *Object) String() string { return o.GroupVersionKind().Kind + "/" + o.Meta().Name }

// MarshalJSON encodes the object as the API does, except that the data of Secrets is left out, wherever in it they are.
func (o *Object) MarshalJSON() ([]byte, error) {
	encoded, err := json.Marshal(o.Fields())
	if err != nil {
		return nil, err
	}
	return withoutSecrets(encoded)
}

// As returns o as the Go type of its kind, and nil for a nil o. It panics if o
// does not fit T.
func As[T any, P interface {
	*T
	runtime.Object
}](o *Object) P {
	if o == nil {
		return nil
	}
	if typed, ok := o.value.(P); ok {
		return typed
	}
	fields := o.Fields()
	o.mu.Lock()
	defer o.mu.Unlock()
	typed, ok := o.typed.(P)
	if !ok {
		typed = new(T)
		o.must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, typed))
		o.typed = typed
	}
	return typed
}

// must panics on a failed conversion: whatever an API server stored converts.
func (o *Object) must(err error) {
	if err != nil {
		panic(fmt.Sprintf("trace: converting a %s: %v", o.GroupVersionKind().Kind, err))
	}
}

// A Condition is what the conditions of every kind have in common.
type Condition struct{ Type, Status, Reason, Message string }

// Conditions returns status.conditions.
func (o *Object) Conditions() []Condition {
	status, _ := o.Fields()["status"].(map[string]any)
	items, _ := status["conditions"].([]any)
	conditions := make([]Condition, len(items))
	for i, item := range items {
		fields, _ := item.(map[string]any)
		text := func(name string) string { s, _ := fields[name].(string); return s }
		conditions[i] = Condition{text("type"), text("status"), text("reason"), text("message")}
	}
	return conditions
}

// IsChatter reports whether the object is an Event or a Lease, which go on
// changing in a cluster that is at rest.
func (o *Object) IsChatter() bool {
	switch kind := o.GroupKind(); kind.Group {
	case "", "events.k8s.io":
		return kind.Kind == "Event"
	case "coordination.k8s.io":
		return kind.Kind == "Lease"
	}
	return false
}
