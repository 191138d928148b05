package definition

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/webhooks"
)

// A CRD is a valid one, with its defaults.
type CRD struct {
	*apiextensionsv1.CustomResourceDefinition
	served []*kinds.Kind
}

// Compile validates a CRD. Its errors begin with the CRD's place.
func Compile(o manifest.Object) (*CRD, error) {
	if o.GroupVersionKind() != kinds.Definition.GroupVersionKind {
		return nil, o.Errorf("the CRD %q is of %s; Kubernetes serves only %s",
			o.GetName(), o.GetAPIVersion(), kinds.Definition.GroupVersion())
	}
	crd := new(apiextensionsv1.CustomResourceDefinition)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(withoutConversion(o), crd); err != nil {
		return nil, o.Errorf("the CRD %q is invalid: %v", o.GetName(), err)
	}
	crd.Namespace, crd.ManagedFields = "", nil
	kinds.Definition.Default(crd)
	kinds.Definition.PrepareCreate(crd)
	if problems := kinds.Definition.Validate(crd, nil, "", release.Default); len(problems) > 0 {
		return nil, o.Errorf("the CRD %q is invalid: %v", o.GetName(), problems.ToAggregate())
	}
	served, err := kinds.Define(crd)
	if err != nil {
		return nil, o.Errorf("the CRD %q is invalid: %v", o.GetName(), err)
	}
	return &CRD{crd, served}, nil
}

// withoutConversion leaves out a conversion webhook, which a run strips or replaces. Its caBundle is often a placeholder.
func withoutConversion(o manifest.Object) map[string]any {
	if len(webhooks.Callees(o.Unstructured)) == 0 {
		return o.Object
	}
	fields := o.DeepCopy().Object
	delete(fields["spec"].(map[string]any), "conversion")
	return fields
}

// GroupKind returns the kind that it defines.
func (c *CRD) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: c.Spec.Group, Kind: c.Spec.Names.Kind}
}

// Problems returns why an object of its kind could not be created, with unknown fields refused. Each names a field.
func (c *CRD) Problems(object manifest.Fields) []string {
	apiVersion := manifest.Text(object, "apiVersion")
	at := slices.IndexFunc(c.served, func(k *kinds.Kind) bool { return k.GroupVersion().String() == apiVersion })
	if at < 0 {
		return []string{fmt.Sprintf("apiVersion: the CRD does not serve %q", apiVersion)}
	}
	kind := c.served[at]
	decoded, unknown, err := kind.FromJSON([]byte(manifest.JSON(object)))
	if err != nil {
		return []string{err.Error()}
	}
	var problems []string
	for _, err := range unknown {
		problems = append(problems, err.Error())
	}
	if decoded.SetNamespace(""); kind.Is(kinds.Namespaced) {
		decoded.SetNamespace(metav1.NamespaceDefault)
	}
	if decoded.GetName() == "" {
		decoded.SetName(decoded.GetGenerateName() + "x")
	}
	kind.Default(decoded)
	kind.PrepareCreate(decoded)
	found := kind.Validate(decoded, nil, "", release.Default)
	for _, err := range found {
		switch {
		case err.Field != "<nil>" && err.Field != "":
			problems = append(problems, err.Error())
		case !strings.HasPrefix(err.Detail, "some validation rules were not checked"):
			problems = append(problems, err.Detail)
		}
	}
	slices.Sort(problems)
	return problems
}
