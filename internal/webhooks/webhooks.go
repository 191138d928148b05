package webhooks

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// IsConfiguration reports whether o registers admission webhooks.
func IsConfiguration(o *unstructured.Unstructured) bool {
	return IsConfigurationKind(o.GroupVersionKind().GroupKind())
}

// IsConfigurationKind reports whether objects of a kind do.
func IsConfigurationKind(kind schema.GroupKind) bool {
	return kind.Group == admissionv1.GroupName &&
		(kind.Kind == "MutatingWebhookConfiguration" || kind.Kind == "ValidatingWebhookConfiguration")
}

// ExtensionService returns the name of the Service to which an APIService hands its requests, or "" for any other object.
func ExtensionService(o *unstructured.Unstructured) string {
	if o.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}) {
		return ""
	}
	name, _, _ := unstructured.NestedString(o.Object, "spec", "service", "name")
	return name
}

// Converts reports whether a CRD has a conversion webhook.
func Converts(crd *apiextensionsv1.CustomResourceDefinition) bool {
	c := crd.Spec.Conversion
	return c != nil && c.Webhook != nil && c.Webhook.ClientConfig != nil
}

// Strip returns the manifests without what calls another server. It changes none of those that it is given.
func Strip(
	crds []*apiextensionsv1.CustomResourceDefinition, setup []*unstructured.Unstructured,
) ([]*apiextensionsv1.CustomResourceDefinition, []*unstructured.Unstructured) {
	crds = slices.Clone(crds)
	for i, crd := range crds {
		if Converts(crd) {
			crds[i] = crd.DeepCopy()
			crds[i].Spec.Conversion = nil
		}
	}
	return crds, slices.DeleteFunc(slices.Clone(setup), func(o *unstructured.Unstructured) bool {
		return IsConfiguration(o) || ExtensionService(o) != ""
	})
}
