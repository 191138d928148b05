package validate

import (
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/upstream"
)

func definition(obj *apiextensionsv1.CustomResourceDefinition, old metav1.Object, subresource string) field.ErrorList {
	var crd, before apiextensions.CustomResourceDefinition
	convert := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition
	if err := convert(obj.DeepCopy(), &crd, nil); err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	if old == nil {
		return crdvalidation.ValidateCustomResourceDefinition(context.Background(), &crd)
	}
	if err := convert(old.(*apiextensionsv1.CustomResourceDefinition).DeepCopy(), &before, nil); err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	if subresource == "status" {
		return upstream.ValidateCRDStatusUpdate(&crd, &before)
	}
	return crdvalidation.ValidateCustomResourceDefinitionUpdate(context.Background(), &crd, &before)
}
