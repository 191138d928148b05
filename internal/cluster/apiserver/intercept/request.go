package intercept

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// Request is one operation, as webhooks and policies see it.
type Request struct {
	Host
	// Kind is the resource in the request's path. A subresource's objects may be of another kind.
	Kind                         *kinds.Kind
	Subresource, Namespace, Name string
	Operation                    admission.Operation
	// Object is nil for a deletion, and Old for a creation. Neither is changed in place.
	Object, Old runtime.Object
	Options     runtime.Object
	DryRun      bool
	User        user.Info
}

// A VersionError says that a rule asks for an object in a version that this server cannot make.
type VersionError struct{ Kind *kinds.Kind }

func (e *VersionError) Error() string { return "cannot convert to " + e.Kind.String() }

func (r *Request) attributes() admission.Attributes {
	return admission.NewAttributesRecord(r.Object, r.Old, bodyKind(r.Kind, r.Subresource), r.Namespace, r.Name, resourceOf(r.Kind),
		r.Subresource, r.Operation, r.Options, r.DryRun, r.User)
}

func resourceOf(kind *kinds.Kind) schema.GroupVersionResource {
	return kind.GroupVersion().WithResource(kind.Resource)
}

func bodyKind(kind *kinds.Kind, subresource string) schema.GroupVersionKind {
	if subresource == "" {
		return kind.GroupVersionKind
	}
	gvk, _ := kind.Subresource(subresource)
	return gvk
}

// versions are all the versions of a request's resource. It is the little of a runtime.Scheme that admission needs.
type versions struct {
	runtime.ObjectTyper
	runtime.ObjectDefaulter

	host Host
	all  []*kinds.Kind
	// refused is set once a version that the server lacks has been asked for. The library would hide that among other errors.
	refused *VersionError
}

func (r *Request) versions() *versions {
	return &versions{host: r.Host, all: r.Catalog.Versions(r.Kind)}
}

func (v *versions) GetObjectCreater() runtime.ObjectCreater                       { return v }
func (v *versions) GetObjectTyper() runtime.ObjectTyper                           { return v }
func (v *versions) GetObjectDefaulter() runtime.ObjectDefaulter                   { return v }
func (v *versions) GetObjectConvertor() runtime.ObjectConvertor                   { return v }
func (v *versions) GetEquivalentResourceMapper() runtime.EquivalentResourceMapper { return v }

// find is nil for the kinds that are only the bodies of subresources.
func (v *versions) find(gvk schema.GroupVersionKind) *kinds.Kind {
	for _, kind := range v.all {
		if kind.GroupVersionKind == gvk {
			return kind
		}
	}
	return nil
}

// explain returns the refusal that lies behind an outcome, if there is one.
func (v *versions) explain(err error) error {
	if v.refused != nil {
		return v.refused
	}
	return err
}

func (v *versions) EquivalentResourcesFor(_ schema.GroupVersionResource, subresource string) (all []schema.GroupVersionResource) {
	for _, kind := range v.all {
		if subresource == "" || kind.Has(subresource) {
			all = append(all, resourceOf(kind))
		}
	}
	return all
}

func (v *versions) KindFor(resource schema.GroupVersionResource, subresource string) schema.GroupVersionKind {
	for _, kind := range v.all {
		if resourceOf(kind) == resource {
			return bodyKind(kind, subresource)
		}
	}
	return schema.GroupVersionKind{}
}

func (v *versions) New(gvk schema.GroupVersionKind) (runtime.Object, error) {
	kind := v.find(gvk)
	switch {
	case kind == nil:
		return nil, fmt.Errorf("%v is no version of the resource", gvk)
	case kind.Refused != "":
		v.refused = &VersionError{kind}
		return nil, v.refused
	}
	return kind.New(), nil
}

// Convert fills out, which comes from New.
func (v *versions) Convert(in, out, _ any) error {
	into := out.(kinds.Object)
	converted, err := v.host.Convert(in.(kinds.Object), v.find(into.GetObjectKind().GroupVersionKind()))
	if err == nil {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(converted).Elem())
	}
	return err
}

func (v *versions) ConvertToVersion(runtime.Object, runtime.GroupVersioner) (runtime.Object, error) {
	return nil, errors.ErrUnsupported
}

func (v *versions) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}
