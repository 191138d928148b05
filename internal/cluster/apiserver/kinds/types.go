package kinds

import (
	"maps"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// customTypes tells field management how the lists and maps of a CRD's versions merge. Without
// schemas, it describes gvk as free-form apart from its metadata.
func customTypes(gvk schema.GroupVersionKind, schemas map[string]*structural.Structural) (managedfields.TypeConverter, error) {
	if schemas == nil {
		schemas = map[string]*structural.Structural{gvk.Version: {
			Generic: structural.Generic{Type: "object"}, Extensions: structural.Extensions{XPreserveUnknownFields: true},
		}}
	}
	models := map[string]*spec.Schema{}
	for version, s := range schemas {
		model := s.ToKubeOpenAPI()
		addResourceFields(model)
		describeEmbedded(model)
		model.AddExtension("x-kubernetes-group-version-kind",
			[]any{map[string]any{"group": gvk.Group, "version": version, "kind": gvk.Kind}})
		models[version] = model
	}
	return managedfields.NewTypeConverter(models, false)
}

func describeEmbedded(s *spec.Schema) {
	if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); embedded {
		addResourceFields(s)
	}
	for name, property := range maps.Clone(s.Properties) {
		describeEmbedded(&property)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		describeEmbedded(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		describeEmbedded(s.AdditionalProperties.Schema)
	}
}

func addResourceFields(s *spec.Schema) {
	s.SetProperty("apiVersion", *spec.StringProperty())
	s.SetProperty("kind", *spec.StringProperty())
	s.SetProperty("metadata", *metadataModel())
}

func metadataModel() *spec.Schema {
	owner := objectModel("apiVersion", "kind", "name", "uid").
		SetProperty("controller", *spec.BoolProperty()).SetProperty("blockOwnerDeletion", *spec.BoolProperty())
	owner.AddExtension("x-kubernetes-map-type", "atomic")
	owners := spec.ArrayProperty(owner)
	owners.AddExtension("x-kubernetes-list-type", "map")
	owners.AddExtension("x-kubernetes-list-map-keys", []any{"uid"})
	finalizers := spec.ArrayProperty(spec.StringProperty())
	finalizers.AddExtension("x-kubernetes-list-type", "set")

	return objectModel("name", "generateName", "namespace", "selfLink", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp").
		SetProperty("generation", *spec.Int64Property()).
		SetProperty("deletionGracePeriodSeconds", *spec.Int64Property()).
		SetProperty("labels", *spec.MapProperty(spec.StringProperty())).
		SetProperty("annotations", *spec.MapProperty(spec.StringProperty())).
		SetProperty("ownerReferences", *owners).
		SetProperty("finalizers", *finalizers).
		SetProperty("managedFields", *spec.ArrayProperty(objectModel()))
}

func objectModel(stringFields ...string) *spec.Schema {
	model := new(spec.Schema).Typed("object", "")
	for _, name := range stringFields {
		model.SetProperty(name, *spec.StringProperty())
	}
	return model
}
