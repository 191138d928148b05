package upstream

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// This file calls the functions whose signatures differ between the supported releases of the Kubernetes libraries.

// ValidateEmbeddedObjects checks the metadata of the objects that a custom object embeds.
func ValidateEmbeddedObjects(fields map[string]any, s *schema.Structural) field.ErrorList {
	switch validate := any(objectmeta.Validate).(type) {
	case func(*field.Path, any, *schema.Structural, bool) field.ErrorList: // v0.36
		return validate(nil, fields, s, false)
	case func(context.Context, *field.Path, any, *schema.Structural, bool) field.ErrorList: // v0.37
		return validate(context.Background(), nil, fields, s, false)
	default:
		panic(unknownSignature("objectmeta.Validate", reflect.TypeOf(validate)))
	}
}

// ValidateCRDStatusUpdate checks a write to the status of a CRD.
func ValidateCRDStatusUpdate(crd, old *apiextensions.CustomResourceDefinition) field.ErrorList {
	type definition = *apiextensions.CustomResourceDefinition
	switch validate := any(crdvalidation.ValidateUpdateCustomResourceDefinitionStatus).(type) {
	case func(definition, definition) field.ErrorList: // v0.36
		return validate(crd, old)
	case func(context.Context, definition, definition) field.ErrorList: // v0.37
		return validate(context.Background(), crd, old)
	default:
		panic(unknownSignature("ValidateUpdateCustomResourceDefinitionStatus", reflect.TypeOf(validate)))
	}
}

// WithEventRecorder returns m with get in place of its GetEventRecorder. From controller-runtime v0.25 on, the
// recorders that get returns must also have AnnotatedEventf.
func WithEventRecorder(m manager.Manager, get func(name string) events.EventRecorder) manager.Manager {
	return replaceRecorder(manager.Manager.GetEventRecorder, m, get)
}

// replaceRecorder infers R, the result of GetEventRecorder, which has no name that v0.24 and v0.25 share.
func replaceRecorder[R any](
	_ func(manager.Manager, string) R, m manager.Manager, get func(string) events.EventRecorder,
) *recorderManager[R] {
	return &recorderManager[R]{Manager: m, get: get}
}

type recorderManager[R any] struct {
	manager.Manager
	get func(name string) events.EventRecorder
}

func (m *recorderManager[R]) GetEventRecorder(name string) R {
	recorder, ok := m.get(name).(R)
	if !ok {
		panic(unknownSignature("Manager.GetEventRecorder", reflect.TypeFor[func(string) R]()))
	}
	return recorder
}

func unknownSignature(function string, signature reflect.Type) string {
	return fmt.Sprintf("podsim does not support this release of the Kubernetes libraries, in which %s is a %s: "+
		"see the versions in podsim's README", function, signature)
}
