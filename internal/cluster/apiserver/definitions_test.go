package apiserver_test

import (
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/apiserver"
)

func TestACRDsWholeLife(t *testing.T) {
	c := newCluster("")
	definitions := extensions.NewForConfigOrDie(c.config).CustomResourceDefinitions()
	gadgets := c.dynamic.Resource(widgets.GroupVersion().WithResource("gadgets")).Namespace("default")
	kind := schema.GroupKind{Group: widgets.Group, Kind: "Gadget"}
	crd := widgetDefinition()
	crd.Name, crd.Spec.Names = "gadgets.example.com", apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: "gadgets"}

	crd.Spec.Versions = crd.Spec.Versions[:1]
	must(definitions.Create(ctx, crd, metav1.CreateOptions{}))
	if crd = must(definitions.Get(ctx, crd.Name, metav1.GetOptions{})); !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		t.Fatalf("not established: %v", crd.Status)
	}
	must(c.server.Mapper().RESTMapping(kind))
	if _, err := newCluster("").server.Mapper().RESTMapping(kind); !meta.IsNoMatchError(err) {
		t.Errorf("another server with the same schemas knows the kind: %v", err)
	}
	gadget := newWidget()
	gadget.SetKind(kind.Kind)
	gadget.SetFinalizers([]string{"example.com/hold"})
	must(gadgets.Create(ctx, gadget, metav1.CreateOptions{}))

	must(definitions.Patch(ctx, crd.Name, types.JSONPatchType, []byte(`[{"op": "add",
		"path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/added",
		"value": {"type": "string", "default": "new"}}]`), metav1.PatchOptions{}))
	if spec := must(gadgets.Get(ctx, "a", metav1.GetOptions{})).Object["spec"].(map[string]any); spec["added"] != "new" {
		t.Errorf("a stored object lacks the new default: %v", spec)
	}

	check(t, definitions.Delete(ctx, crd.Name, metav1.DeleteOptions{}))
	gadget.SetName("b")
	if _, err := gadgets.Create(ctx, gadget, metav1.CreateOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("creating under a deleted CRD gave %v", err)
	}
	must(gadgets.Patch(ctx, "a", types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{}))
	if _, err := definitions.Get(ctx, crd.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the CRD outlived its last object: %v", err)
	}
	if _, err := gadgets.List(ctx, metav1.ListOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the resource outlived its CRD: %v", err)
	}
}

func TestACRDCanBeApplied(t *testing.T) {
	definitions := extensions.NewForConfigOrDie(newCluster("").config).CustomResourceDefinitions()
	apply := func() string {
		return must(definitions.Patch(ctx, "widgets.example.com", types.ApplyYAMLPatchType, widgetsFile(),
			metav1.PatchOptions{FieldManager: "installer"})).ResourceVersion
	}
	if first, second := apply(), apply(); first != second {
		t.Errorf("applying again made version %s of %s", second, first)
	}
}

func TestCompileNamesWhatIsWrong(t *testing.T) {
	crd := widgetDefinition()
	crd.Spec.Versions[0].Schema.OpenAPIV3Schema.XValidations = apiextensionsv1.ValidationRules{{Rule: "self.nothing"}}
	_, err := apiserver.Compile([]*apiextensionsv1.CustomResourceDefinition{crd})
	if err == nil || !strings.Contains(err.Error(), crd.Name) || !strings.Contains(err.Error(), "nothing") {
		t.Errorf("got %v", err)
	}
}
