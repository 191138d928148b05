package ownership

import (
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// Writer is a field manager writing through one endpoint.
type Writer struct {
	Kind        *kinds.Kind
	Subresource string
	Manager     string
}

// A Converter returns a copy of a custom object in another version.
type Converter func(obj kinds.Object, to *kinds.Kind) (kinds.Object, error)

// Update returns obj with the managed fields that replacing live with it leaves.
func (w Writer) Update(live, obj kinds.Object, convert Converter) (kinds.Object, error) {
	manager, err := w.fieldManager(convert)
	if err != nil {
		return nil, err
	}
	updated, err := manager.Update(live, obj, w.Manager)
	if err != nil {
		// The object doesn't fit its schema, which validation will say more clearly.
		obj.SetManagedFields(live.GetManagedFields())
		return obj, nil //nolint:nilerr // See above.
	}
	obj = updated.(kinds.Object)
	if w.Subresource == "scale" {
		err = w.disownReplicas(live, obj)
	}
	return obj, err
}

// disownReplicas leaves the replicas to nobody in two cases. A Scale leaves the field out when it is zero.
// And a Scale is given only the owners of that field, so without one its writes are not tracked.
func (w Writer) disownReplicas(live, obj kinds.Object) error {
	fields, err := kinds.ToMap(obj)
	if replicas, _, _ := unstructured.NestedInt64(fields, w.Kind.Scale.Spec...); replicas == 0 || !w.ReplicasAreOwned(live) {
		obj.SetManagedFields(slices.DeleteFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
			return e.Manager == w.Manager && e.Subresource == w.Subresource && e.Operation == metav1.ManagedFieldsOperationUpdate
		}))
	}
	return err
}

// ReplicasAreOwned reports whether the object's managed fields name an owner of its replicas.
func (w Writer) ReplicasAreOwned(obj kinds.Object) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), w.ownsReplicas)
}

func (w Writer) ownsReplicas(entry metav1.ManagedFieldsEntry) bool {
	var path fieldpath.Path
	for _, name := range w.Kind.Scale.Spec {
		path = append(path, fieldpath.PathElement{FieldName: &name})
	}
	owned := fieldpath.NewSet()
	return entry.FieldsV1 != nil && owned.FromJSON(strings.NewReader(entry.FieldsV1.String())) == nil && owned.Has(path)
}

// Apply merges a configuration into a copy of live, which has its managed fields.
func (w Writer) Apply(live kinds.Object, configuration map[string]any, force bool, convert Converter) (kinds.Object, error) {
	manager, err := w.fieldManager(convert)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(kinds.Copy(live), &unstructured.Unstructured{Object: configuration}, w.Manager, force)
	if err != nil {
		return nil, err
	}
	return merged.(kinds.Object), nil
}

func (w Writer) fieldManager(convert Converter) (*managedfields.FieldManager, error) {
	types, err := w.Kind.Types()
	if err != nil {
		return nil, err
	}
	build := managedfields.NewDefaultFieldManager
	if w.Kind.Is(kinds.Custom) {
		build = managedfields.NewDefaultCRDFieldManager
	}
	s := scheme{w.Kind, convert}
	return build(types, s, s, s, w.Kind.GroupVersionKind, w.Kind.GroupVersion(), w.Subresource,
		map[fieldpath.APIVersion]fieldpath.Filter{fieldpath.APIVersion(w.Kind.GroupVersion().String()): w.ownable()})
}

// ownable leaves out the fields that the endpoint resets, which nobody comes to own through it.
func (w Writer) ownable() fieldpath.Filter {
	path := fieldpath.MakePathOrDie
	reset := fieldpath.NewSet()
	switch w.Subresource {
	case "resize", "ephemeralcontainers":
	case "status", "approval":
		reset.Insert(path("spec"))
		switch {
		case w.Kind == kinds.Pod:
			reset.Insert(path("metadata", "deletionTimestamp"))
			reset.Insert(path("metadata", "ownerReferences"))
		case w.Kind.Kind == "Deployment":
			reset.Insert(path("metadata", "labels"))
		}
	default:
		if w.Kind.Has("status") {
			reset.Insert(path("status"))
		}
	}
	return fieldpath.NewExcludeSetFilter(reset)
}

// scheme is the little of a runtime.Scheme that a field manager needs.
type scheme struct {
	kind    *kinds.Kind
	convert Converter
}

func (s scheme) New(schema.GroupVersionKind) (runtime.Object, error) { return s.kind.New(), nil }

// Default is called if an apply changes something. The server defaults a built-in object afterwards in any case. A custom
// one may lack the defaults of a version in which it is not stored, and an apply that changes nothing must not add them.
func (s scheme) Default(obj runtime.Object) {
	if s.kind.Is(kinds.Custom) {
		s.kind.Default(obj.(kinds.Object))
	}
}

func (s scheme) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	have := in.GetObjectKind().GroupVersionKind()
	want, _ := target.KindForGroupVersionKinds([]schema.GroupVersionKind{have})
	u, isUnstructured := in.(*unstructured.Unstructured)
	switch {
	case s.kind.Is(kinds.Custom) && want == have:
		return in, nil
	case s.kind.Is(kinds.Custom):
		if to := s.kind.Sibling(want.Version); to != nil {
			converted, err := s.convert(u, to)
			if err == nil {
				to.Prune(converted)
			}
			return converted, err
		}
	case want == s.kind.GroupVersionKind && isUnstructured:
		obj, _, err := s.kind.FromMap(u.Object)
		return obj, err
	case want == s.kind.GroupVersionKind:
		return in, nil
	}
	// The field manager answers this error by dropping the entries of that version.
	return nil, runtime.NewNotRegisteredErrForKind("podsim", want)
}

func (s scheme) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (s scheme) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}

// KeepTimes gives obj the managed fields of live if only their times differ, and reports whether it
// did. Such a difference alone is not a change.
func KeepTimes(obj, live kinds.Object) bool {
	fields, before := obj.GetManagedFields(), live.GetManagedFields()
	if len(fields) != len(before) {
		return false
	}
	for _, entry := range fields {
		if !containsEntry(before, entry) {
			return false
		}
	}
	obj.SetManagedFields(before)
	return true
}

func containsEntry(entries []metav1.ManagedFieldsEntry, e metav1.ManagedFieldsEntry) bool {
	for _, o := range entries {
		if o.Manager == e.Manager && o.Operation == e.Operation && o.Subresource == e.Subresource && o.APIVersion == e.APIVersion {
			return o.FieldsV1.String() == e.FieldsV1.String()
		}
	}
	return false
}
