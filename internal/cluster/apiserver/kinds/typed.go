package kinds

import (
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/cluster/apiserver/defaults"
	"github.com/podsim/podsim/internal/cluster/apiserver/validate"
	"github.com/podsim/podsim/internal/release"
)

// typedRules are the rules of a built-in kind. What all kinds share is done here by reflection on
// their Spec and Status fields; what is particular to one is in prepare.go.
type typedRules struct {
	kind                   *Kind
	goType                 reflect.Type
	metadata, spec, status []int
	// desired indexes the fields whose change makes a new generation.
	desired []int
}

func newTypedRules(kind *Kind, goType reflect.Type) *typedRules {
	r := &typedRules{kind: kind, goType: goType}
	for f := range goType.Fields() {
		switch {
		case f.Name == "ObjectMeta":
			r.metadata = f.Index
		case f.Name == "Status":
			r.status = f.Index
		case !f.Anonymous:
			r.desired = append(r.desired, f.Index[0])
		}
		if f.Name == "Spec" {
			r.spec = f.Index
		}
	}
	return r
}

func part(obj Object, index ...int) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByIndex(index)
}

func (r *typedRules) New() Object {
	obj := reflect.New(r.goType).Interface().(Object)
	obj.GetObjectKind().SetGroupVersionKind(r.kind.GroupVersionKind)
	return obj
}

func (r *typedRules) Default(obj Object) { defaults.Apply(obj) }

func (r *typedRules) Convert(obj Object) Object {
	obj = Copy(obj)
	if reflect.TypeOf(obj).Elem() != r.goType {
		obj = otherEventVersion(obj)
		obj.GetObjectKind().SetGroupVersionKind(r.kind.GroupVersionKind)
	}
	return obj
}

func (r *typedRules) PrepareCreate(obj Object) {
	if r.status != nil && !r.kind.Is(KeepsInitialStatus) {
		part(obj, r.status...).SetZero()
	}
	if r.kind.Is(Generation) {
		obj.SetGeneration(1)
	}
	prepareCreate(obj)
}

func (r *typedRules) PrepareUpdate(obj, old Object, subresource string) {
	if subresource == "status" || subresource == "approval" {
		part(obj, r.spec...).Set(part(old, r.spec...))
		prepareStatus(obj, old, subresource)
		return
	}
	prepareUpdate(obj, old, subresource)
	if r.status != nil {
		part(obj, r.status...).Set(part(old, r.status...))
	}
	followSpec(obj)
	if r.kind.Is(Generation) && r.desiredChanged(obj, old) {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
}

func (r *typedRules) desiredChanged(obj, old Object) bool {
	for _, i := range r.desired {
		if !validate.Equal(part(obj, i).Addr().Interface(), part(old, i).Addr().Interface()) {
			return r.kind != PriorityClass
		}
	}
	return desiredMetadataChanged(obj, old)
}

func (r *typedRules) Validate(obj, old Object, subresource string, on release.Release) field.ErrorList {
	return validate.Builtin(obj, old, r.kind.Is(Namespaced), subresource, on)
}

func (r *typedRules) Field(obj Object, name string) (string, bool) { return builtinField(obj, name) }

var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(scheme.Scheme)
})

func (r *typedRules) Types() (managedfields.TypeConverter, error) {
	if r.kind.Group == apiextensionsv1.GroupName {
		// Every list in a CRD's spec is atomic, which is what a deduced schema assumes.
		return customTypes(r.kind.GroupVersionKind, nil)
	}
	return builtinTypes(), nil
}
